import type { Scope } from '../config/scope.ts';
import { groupByOwner } from '../operations/owner.ts';
import { UsageFailure } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { TOOLS } from '../tools/index.ts';
import type { Invocation } from './command.ts';
import { scopeOf } from './invocation.ts';

/** Refuses a tool id that does not exist. */
export function checkTools(ids: readonly (string | undefined)[] = [], alsoAllowed: string[] = []): void {
  const known = [...alsoAllowed, ...TOOLS.map(({ id }) => id)];
  const unknown = ids.find((id) => id !== undefined && !known.includes(id));
  if (unknown === undefined) return;
  throw new UsageFailure({
    code: 'unknown-tool',
    message: `There is no tool "${unknown}".`,
    fix: `${didYouMean(unknown, known)}Use one of ${known.join(', ')}.`,
  });
}

/** Each scope with the named skills that it owns, unless a flag picks the scope. */
export async function ownersOf(invocation: Invocation, names: string[]): Promise<[Scope, string[]][]> {
  const { host, options } = invocation;
  const scope = scopeOf(invocation);
  return options.global || options.project ? [[scope, names]] : groupByOwner(host, scope, names);
}

export async function ownerOf(invocation: Invocation, name: string): Promise<Scope> {
  return (await ownersOf(invocation, [name]))[0]?.[0] ?? scopeOf(invocation);
}
