import type { Scope } from '../../config/scope.ts';
import { instructionsAbove } from '../../kinds/instructions/above.ts';
import { surveyUnadopted } from '../../kinds/skills/candidates.ts';
import { ejectedNote, isEjected } from '../../operations/ejected.ts';
import { packagesOf } from '../../operations/packages.ts';
import { profilesInUse } from '../../operations/profile.ts';
import type { Survey } from '../../plan/survey.ts';
import { measureBudgets } from '../../status/budget.ts';
import { type Count, countLoaded, describeOthers } from '../../status/counts.ts';
import { type Inherited, inheritedSkills } from '../../status/inherited.ts';
import { itemRows } from '../../status/items.ts';
import { type Row, readTable, tableProblems } from '../../status/table.ts';
import { reconcile } from '../../sync/reconcile.ts';
import { groupBy } from '../../system/group.ts';
import { portablePath } from '../../system/paths.ts';
import { plural, someOf } from '../../system/words.ts';
import { budgetsJson, overflowLines } from '../budget.ts';
import { changeLines, changesOf, heading } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { daemonStatus } from '../daemon.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { machineNotices } from '../machine-notices.ts';
import { type PackageReport, withPackages } from '../packages.ts';
import { orBriefly } from '../screen.ts';
import { itemLines, rowsJson, tableLines } from '../table.ts';
import { type Line, styled, WIDTH, wrap } from '../text.ts';

const FEW_TOOLS = 3;
const FEW_ROWS = 8;
const MOST_NAMED = 30;

function toolLines({ tools, site }: Survey, counts: Record<string, Count>): Line[] {
  const width = Math.max(...tools.map(({ tool }) => tool.label.length));
  return tools.flatMap(({ tool, mode, standing }) => {
    const label = `  ${tool.label.padEnd(width)}  `;
    const count = counts[tool.id];
    if (!count)
      return tool.readsStore(site) ? [styled('dim', `${label}not managed; it still reads the store by itself`)] : [];
    const how = standing === 'store' ? 'its folder is the store' : mode === 'native' ? 'native' : `by ${mode}`;
    const [line, others] = [`${label}loads ${count.loads}, ${how}`, describeOthers(count)];
    if (!others) return [line];
    return line.length + others.length + 3 <= WIDTH
      ? [`${line} (${others})`]
      : [line, ...wrap(`(${others})`, ' '.repeat(label.length))];
  });
}

/** Many tools share a line where room is short. */
function foldedToolLines(survey: Survey, counts: Record<string, Count>): Line[] {
  const lines = toolLines(survey, counts);
  const loads = survey.tools.flatMap(({ tool }) => (counts[tool.id] ? `${tool.label} ${counts[tool.id]?.loads}` : []));
  return loads.length > FEW_TOOLS ? orBriefly(lines, wrap(`Loaded: ${loads.join(', ')}`, '    ', '  ')) : lines;
}

/** Names the profile and the skills that it leaves on, which a table of many skills would only count. */
function profileLines(name: string, tools: readonly string[], rows: readonly Row[]): Line[] {
  const isOn = ({ cells }: Row): boolean => [...cells].some(([{ id }, { loads }]) => loads && tools.includes(id));
  const on = rows.filter(isOn).map(({ skill }) => skill.id);
  const inUse = wrap(`The profile "${name}" is in use for ${tools.join(', ')}.`, '');
  if (on.length === 0 || rows.length <= FEW_ROWS) return inUse;
  const naming = (most: number): Line[] => wrap(`On: ${someOf(on, most)}`, '      ', '  ');
  const counts = Array.from({ length: Math.min(on.length, MOST_NAMED) }, (_, index) => index + 1).reverse();
  return [...inUse, { isUrgent: true, needs: 6, whole: () => naming(Infinity), forms: () => counts.map(naming) }];
}

function inheritedLines(scope: Scope, skills: readonly Inherited[]): Line[] {
  const byTools = groupBy(skills, ({ tools }) => (tools.length > 0 ? `on in ${tools.join(', ')}` : 'off'));
  const files = instructionsAbove(scope).map((path) => portablePath(scope.root, path));
  const told = [...byTools].map(([where, group]) => `${someOf(group.map(({ id }) => id))}: ${where}`);
  if (files.length > 0) told.push(`instructions in ${files.join(', ')}`);
  return told.length > 0 ? ['', 'Inherited from the folders above:', ...told.flatMap((text) => wrap(text, '  '))] : [];
}

/** The table would only say what a sync changes if the user comes back. */
function ejectedLines({ scope, store }: Survey): Line[] {
  const { message, fix } = ejectedNote(scope);
  return [heading(scope, `${plural(store.skills.length, 'skill')} in ${store.path}`), ...wrap(`${message} ${fix}`, '')];
}

async function statusOf(invocation: Invocation<{ all?: boolean }>, scope: Scope): Promise<PackageReport> {
  const { host, options, inPackage } = invocation;
  const outcome = await reconcile(host, scope, { ...requestOf(invocation), dryRun: true });
  const { survey, caches } = outcome;
  const changes = changesOf(outcome.changes);
  const table = await readTable(outcome);
  const { unadopted, adoptable: names, problems: disagreements } = surveyUnadopted(survey, caches.trees);

  const { rows } = table;
  const counts = Object.fromEntries(table.views.map((view) => [view.tool.id, countLoaded(view, rows)]));
  const profiles = profilesInUse(survey);
  const budgets = await measureBudgets(outcome, table);
  caches.save();
  const lines: Line[] = [heading(scope, `${plural(survey.store.skills.length, 'skill')} in ${survey.store.path}`)];
  if (rows.length > 0) lines.push(...foldedToolLines(survey, counts));
  if (!inPackage) lines.push(...overflowLines(budgets));
  for (const [name, tools] of profiles) lines.push(...profileLines(name, tools, rows));
  if (rows.length > 0) lines.push('', ...tableLines(rows));
  const items = itemRows(outcome);
  if (items.length > 0) lines.push('', ...itemLines(items));
  const inherited = inheritedSkills(scope, table.views);
  if (!inPackage) lines.push(...inheritedLines(scope, inherited));
  if (changes.length > 0) lines.push('', '`skills-sync sync` would:', ...changeLines(scope, changes, host.home));
  const init = `\`skills-sync init${scope.kind === 'user' ? ' --global' : ''}\``;
  const isSetUp = survey.layers.shared.exists;
  if (names.length > 0) {
    const share = isSetUp || rows.length > 0 ? '`skills-sync adopt`' : init;
    lines.push('', ...wrap(`Only in a tool's own folder: ${someOf(names)}. Share with ${share}.`, ''));
  } else if (rows.length + unadopted.length === 0)
    lines.push(isSetUp ? 'Add one with `skills-sync new <name>`.' : `Start with ${init}.`);
  const ejected = isEjected(survey);
  const daemon = daemonStatus(host, scope);
  return {
    scope,
    json: {
      store: survey.store.path,
      ejected,
      tools: counts,
      listings: budgetsJson(budgets),
      profiles: Object.fromEntries(profiles),
      skills: options.json && rowsJson(rows),
      dotfiles: items,
      inherited,
      unadopted: unadopted.flat().map(({ id, path, setup }) => ({ id, path, tool: setup.tool.id })),
      pending: changes,
      daemon: daemon.json,
    },
    lines: ejected ? ejectedLines(survey) : lines,
    closing: ['', ...daemon.lines],
    skills: survey.store.skills.length,
    isQuiet: changes.length + unadopted.length === 0,
    problems: [
      ...(inPackage ? [] : daemon.problems),
      ...outcome.problems,
      ...(await machineNotices(survey)),
      ...table.views.flatMap(({ problems }) => problems),
      ...disagreements,
      ...survey.notes,
      ...tableProblems(table, outcome.problems),
    ],
    unsettled: changes.length > 0 && !ejected,
  };
}

export async function run(invocation: Invocation<{ all?: boolean }>): Promise<Report> {
  const scope = scopeOf(invocation);
  const { closing = [], ...root } = await statusOf(invocation, scope);
  const packages = await packagesOf(invocation.host, scope);
  if (packages.length > 0) root.lines.push('');
  const report = await withPackages(invocation, { ...root, scope }, packages, statusOf);
  return { ...report, lines: [...report.lines, ...closing], isWhole: invocation.options.all };
}
