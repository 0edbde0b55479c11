import { adopting } from '../../operations/adopt.ts';
import { reconcile } from '../../sync/reconcile.ts';
import { checkTools } from '../arguments.ts';
import { outcomeReport } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';

export async function run(invocation: Invocation<{ from?: string }>): Promise<Report> {
  const { host, args, options } = invocation;
  const scope = scopeOf(invocation, 'new');
  await checkTools(host, scope, [options.from]);
  const steps = [adopting({ skills: args, from: options.from })];
  return outcomeReport(await reconcile(host, scope, { ...requestOf(invocation), steps }), options.dryRun);
}
