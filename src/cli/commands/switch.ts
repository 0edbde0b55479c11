import { type Switched, switchSkills, type Wish } from '../../operations/switch.ts';
import { UsageFailure } from '../../system/problem.ts';
import { checkTools, ownersOf } from '../arguments.ts';
import { joinReports, outcomeReport } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf } from '../invocation.ts';
import { rowsJson, tableLines } from '../table.ts';
import { type Line, styled, wrap } from '../text.ts';

type SwitchInvocation = Invocation<{ tool?: string[]; local?: boolean }>;

const MOST_ROWS = 10;

/** Where the off does not reach, and which tools were asked for but are not ours to switch. */
function limitLines({ survey }: Switched, { on, tools }: Wish): Line[] {
  const asked = survey.tools.filter(({ tool }) => !on && (tools?.includes(tool.id) ?? true));
  const limits = asked.flatMap(({ tool, enabled }) => {
    if (enabled) return tool.switch?.limits(survey.site) ?? [];
    return tool.readsStore(survey.site)
      ? `${tool.label} is not managed here, and still reads the store by itself.`
      : [];
  });
  return limits.flatMap((limit) => wrap(limit, '')).map((line) => styled('dim', line));
}

function unmanagedProblems({ survey }: Switched, { tools = [] }: Wish): Report['problems'] {
  return survey.tools
    .filter(({ tool, enabled }) => !enabled && tools.includes(tool.id))
    .map(({ tool }) => ({
      code: 'cannot-switch',
      severity: 'error',
      path: survey.layers.shared.file.path,
      tools: [tool.id],
      message: `${tool.label} is not managed in this scope, so the choice is noted but has no effect.`,
      fix: `Set enabled = true under [tools.${tool.id}], then run \`skills-sync sync\`.`,
    }));
}

async function run(invocation: SwitchInvocation, on: boolean): Promise<Report> {
  const { host, args, options } = invocation;
  const { tool: tools, local, dryRun } = options;
  if (local && options.global)
    throw new UsageFailure({
      code: 'bad-option',
      message: '--local is for projects, so it excludes --global.',
      fix: 'Give one of them.',
    });
  const reports: Report[] = [];
  const owners = await ownersOf({ ...invocation, options: { ...options, project: options.project || local } }, args);
  for (const [scope] of owners) await checkTools(host, scope, tools);
  for (const [scope, keys] of owners) {
    const wish = { on, keys, tools, local };
    const switched = await switchSkills(host, scope, wish, requestOf(invocation));
    const report = outcomeReport(switched, dryRun);
    const { rows } = switched;
    reports.push({
      ...report,
      json: { ...report.json, skills: rowsJson(rows) },
      lines: [...report.lines, ...(rows.length > 0 && rows.length <= MOST_ROWS ? ['', ...tableLines(rows)] : [])],
      problems: [...report.problems, ...unmanagedProblems(switched, wish)],
      closing: limitLines(switched, wish),
    });
  }
  return reports.length === 1 && reports[0] ? reports[0] : joinReports(reports);
}

export const enable = (invocation: SwitchInvocation): Promise<Report> => run(invocation, true);
export const disable = (invocation: SwitchInvocation): Promise<Report> => run(invocation, false);
