import { type Budget, measureBudgets, percentOf } from '../../status/budget.ts';
import { readTable } from '../../status/table.ts';
import { look } from '../../sync/reconcile.ts';
import { plural, someOf } from '../../system/words.ts';
import { readUsage, type SkillUsage, type ToolUsage, totalUses, unusedSkills } from '../../usage/usage.ts';
import { daysOf } from '../arguments.ts';
import { budgetsJson, meterLines } from '../budget.ts';
import { heading } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { scopeOf } from '../invocation.ts';
import { fit, type Line, localTime, styled, WIDTH, widthOf, wrap } from '../text.ts';

const MOST_ROWS = 8;
const COLUMN = 9;
const LAST = 'last used';

const isoTime = (time: number): string => new Date(time).toISOString();

function usedLines(used: readonly SkillUsage[], tools: readonly ToolUsage[]): Line[] {
  const longest = used.reduce((most, { id }) => Math.max(most, widthOf(id)), 5);
  const width = Math.max(5, Math.min(longest, WIDTH - 14 - COLUMN * tools.length));
  const line = (name: string, cells: string[], last: string): string =>
    `  ${fit(name, width)}${cells.map((cell) => cell.padStart(COLUMN)).join('')}  ${last}`;
  const rows = used.map(({ id, uses, lastUsed = 0 }) => {
    const cells = tools.map(({ tool, isEstimate }) => `${isEstimate && uses[tool.id] ? '~' : ''}${uses[tool.id]}`);
    return line(id, cells, localTime(isoTime(lastUsed)).slice(0, 10));
  });
  return [
    styled(
      'dim',
      line(
        'skill',
        tools.map(({ tool }) => tool.id),
        LAST,
      ),
    ),
    ...rows,
  ];
}

function unusedCost({ costs }: Budget, unused: readonly SkillUsage[]): number {
  const folders = new Set(unused.flatMap((skill) => [...skill.folders]));
  return costs.reduce((sum, { listing, cost }) => sum + (folders.has(listing.real) ? cost : 0), 0);
}

function caveats(tools: readonly ToolUsage[]): string {
  const labels = (keep: (one: ToolUsage) => boolean): string =>
    someOf(tools.filter(keep).map(({ tool }) => tool.label));
  const [unknown, guessed] = [
    labels(({ isKnown }) => !isKnown),
    labels(({ isKnown, isEstimate }) => isKnown && isEstimate),
  ];
  const skipped = tools.reduce((sum, one) => sum + one.skipped, 0);
  return [
    unknown && `There are no records of ${unknown}, so the uses there are unknown.`,
    guessed && `The counts of ${guessed} are estimates: any reading of a skill counts.`,
    skipped > 0 && `Skipped ${plural(skipped, 'cut-off or unknown record')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export async function run(invocation: Invocation<{ days?: string }>): Promise<Report> {
  const { host, options } = invocation;
  const scope = scopeOf(invocation);
  const days = daysOf('--days', options.days);
  const planned = await look(host, scope);
  const table = await readTable(planned);
  const usage = await readUsage(planned.survey, table, days);
  const budgets = await measureBudgets(planned, table);
  planned.caches.save();

  const known = usage.tools.filter(({ isKnown }) => isKnown);
  const used = usage.skills.filter((skill) => totalUses(skill) > 0).sort((a, b) => totalUses(b) - totalUses(a));
  const unused = unusedSkills(usage);
  const shown = options.verbose ? used : used.slice(0, MOST_ROWS);
  const period = days === undefined ? '' : ` in the last ${plural(days, 'day')}`;
  const all = plural(usage.skills.length, 'skill');
  const lines: Line[] = [
    heading(scope, known.length === 0 ? `the use of ${all} is unknown.` : `${used.length} of ${all} used${period}.`),
    ...(shown.length > 0 ? usedLines(shown, known) : []),
  ];
  if (shown.length < used.length)
    lines.push(styled('dim', `  ${used.length - shown.length} more; --verbose lists them.`));
  if (unused.length > 0) {
    const names = someOf(
      unused.map(({ id }) => id),
      options.verbose ? Infinity : 3,
    );
    const share = (budget: Budget): string =>
      known.some(({ tool }) => tool === budget.tool)
        ? `, of which unused skills take ${percentOf(unusedCost(budget, unused), budget.room)}%`
        : '';
    lines.push('', ...wrap(`Unused: ${names}. How full each listing is:`, ''), ...meterLines(budgets, share));
    const create = `\`skills-sync profile create lean --used-in ${days ?? 30} --only-used\``;
    if (used.some(({ inStore }) => inStore))
      lines.push(...wrap(`Keep only the used ones with ${create}, then \`skills-sync profile use lean\`.`, ''));
  }
  const tools = usage.tools.map(({ tool, isKnown, isEstimate, skipped }) => {
    const budget = budgets.find((one) => one.tool === tool);
    const unusedPercent = budget && isKnown ? percentOf(unusedCost(budget, unused), budget.room) : undefined;
    return [tool.id, { known: isKnown, estimate: isEstimate, skipped, unusedPercent }];
  });
  return {
    scope,
    json: {
      days,
      skills: usage.skills.map(({ id, path, uses, lastUsed }) => ({
        id,
        path,
        uses,
        lastUsed: lastUsed ? isoTime(lastUsed) : null,
      })),
      unused: unused.map(({ id }) => id),
      tools: Object.fromEntries(tools),
      listings: budgetsJson(budgets),
    },
    lines,
    problems: [],
    closing: caveats(usage.tools) ? wrap(caveats(usage.tools), '').map((text) => styled('dim', text)) : [],
  };
}
