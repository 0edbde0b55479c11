import { join } from 'node:path';
import { creating } from '../../kinds/skills/create.ts';
import { readTable, tableProblems } from '../../status/table.ts';
import { SKILL_FILE } from '../../store/scan.ts';
import { lookAfter, reconcile } from '../../sync/reconcile.ts';
import { outcomeReport } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { leftOutOfProfile } from '../left-off.ts';
import { rowsJson, tableLines } from '../table.ts';

export async function run(invocation: Invocation<{ description?: string }>): Promise<Report> {
  const { host, args, options } = invocation;
  const [name = ''] = args;
  const scope = scopeOf(invocation);
  const outcome = await reconcile(host, scope, {
    ...requestOf(invocation),
    steps: [creating(name, options.description)],
  });
  const report = outcomeReport(outcome, options.dryRun);
  if (options.dryRun || !outcome.survey.store.byId.has(name)) return report;
  const only = new Set([name]);
  const table = await readTable(await lookAfter(outcome, only), only);
  const file = join(outcome.survey.store.path, name, SKILL_FILE);
  return {
    ...report,
    json: { ...report.json, file, skills: rowsJson(table.rows) },
    lines: [...report.lines, '', ...tableLines(table.rows)],
    problems: [...report.problems, ...tableProblems(table)],
    closing: ['', ...leftOutOfProfile(outcome.survey, [name]), `Now write it: ${file}`],
  };
}
