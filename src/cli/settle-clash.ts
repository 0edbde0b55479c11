import type { Scope } from '../config/scope.ts';
import { draftsOf } from '../sources/clashes.ts';
import { settleClash } from '../sources/settle.ts';
import { Failure } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import type { Invocation, Report } from './command.ts';
import { conclude, inSession } from './source-session.ts';

export const CLASH_SIDES = ['store', 'upstream', 'merged'] as const;

/** The part of `resolve` that is about a clash with upstream. Undefined if it is about a mirror. */
export async function settle(
  invocation: Invocation,
  scope: Scope,
  skill: string,
  side: string,
): Promise<Report | undefined> {
  const keep = CLASH_SIDES.find((known) => known === side);
  if (!keep || (keep === 'store' && draftsOf(invocation.host, scope, skill).length === 0)) return undefined;
  return inSession(invocation, scope, async (session) => {
    const change = await settleClash(session, skill, keep);
    // The choice of a side is the answer; nothing more is asked.
    if (change) return conclude({ ...invocation, interactive: false }, session, [change], {});
    if (keep === 'store') return undefined;
    const fix = `${commandFor('update', skill)} looks for changes upstream.`;
    throw new Failure({ code: 'no-clash', message: `"${skill}" has no open clash with upstream.`, fix });
  });
}
