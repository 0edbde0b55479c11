import { planInstall } from '../../sources/install.ts';
import type { Invocation, Report } from '../command.ts';
import { scopeOf } from '../invocation.ts';
import { type Conclusion, conclude, inSession } from '../source-session.ts';

export async function run(invocation: Invocation<Conclusion & { allowOutside?: boolean }>): Promise<Report> {
  const { options } = invocation;
  const scope = scopeOf(invocation);
  // Your own lock holds only what you have accepted before. A project's is someone else's word.
  const allowRisk = options.allowRisk || scope.kind === 'user';
  return inSession(invocation, scope, async (session) => {
    const changes = await planInstall(session, options.allowOutside);
    const report = await conclude(invocation, session, changes, { ...options, allowRisk });
    return changes.length > 0 ? report : { ...report, closing: [`No skill is pinned in ${session.lock.file.path}.`] };
  });
}
