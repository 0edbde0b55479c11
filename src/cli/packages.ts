import type { Scope } from '../config/scope.ts';
import { shellWord } from '../platform/quoting.ts';
import { rememberProject } from '../sync/renames.ts';
import type { Host } from '../system/host.ts';
import { portablePath } from '../system/paths.ts';
import { hasErrors, type Problem, toProblem } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import { heading } from './changes.ts';
import type { Invocation, Report } from './command.ts';
import { type Line, styled, wrap } from './text.ts';

/** The packages' own lines are shown for no more packages than this. */
const MOST_TOLD = 4;

export interface PackageSummary {
  scope: Scope;
  skills: number;
  /** Empty if there is nothing to tell. */
  lines: Line[];
}

export interface PackageReport extends Report {
  skills: number;
  /** Nothing was done, and nothing is due. */
  isQuiet: boolean;
}

/** One line for all packages. `news` says what happened to those that have lines, in case these are too many. */
export function packageLines(root: Scope, packages: readonly PackageSummary[], news = 'Changed'): Line[] {
  if (packages.length === 0) return [];
  const names = (some: readonly PackageSummary[]): string =>
    someOf(
      some.map(({ scope }) => portablePath(root.root, scope.root)),
      3,
    );
  const skills = plural(
    packages.reduce((sum, { skills }) => sum + skills, 0),
    'skill',
  );
  const told = packages.filter(({ lines }) => lines.length > 0);
  const lines = told.flatMap((one) => one.lines);
  const brief = wrap(`${news}: ${names(told)} (see --verbose).`, '  ');
  return [
    [styled('bold', `${plural(packages.length, 'package')}:`), ` ${skills} in ${names(packages)}.`],
    ...(told.length > 0
      ? [{ whole: () => lines, forms: () => (told.length <= MOST_TOLD ? [lines, brief] : [brief]) }]
      : []),
  ];
}

/** A package's problem, with commands that work when pasted where this one was started. */
export function seenFromRoot(host: Host, { root }: Scope, problem: Problem): Problem {
  const flag = `-C ${shellWord(portablePath(host.cwd, root))}`;
  return { ...problem, fix: problem.fix.replace(/`skills-sync (?![^`]*--global)/g, (start) => `${start}${flag} `) };
}

/** A problem of the user scope, with commands that work when pasted in a project. */
export function seenFromProject(problem: Problem): Problem {
  const fix = problem.fix.replace(/`skills-sync (?!service|[^`]*--(?:global|project))[a-z]+/g, '$& --global');
  return { ...problem, fix };
}

/** The invocation for a package. Whether someone is there is costly to find out, so that is still left until asked. */
function intoPackage<Options>(invocation: Invocation<Options>): Invocation<Options> {
  return Object.defineProperties(
    { inPackage: true },
    Object.getOwnPropertyDescriptors(invocation),
  ) as Invocation<Options>;
}

export function failedReport(scope: Scope, error: unknown): PackageReport {
  const problems = [toProblem(error, scope.root)];
  return { scope, json: {}, lines: [heading(scope, 'not synced.')], problems, skills: 0, isQuiet: false };
}

/** Does a command's work in each package, and adds the results to the root's report. One failure stops no other. */
export async function withPackages<Options>(
  invocation: Invocation<Options>,
  root: Report & { scope: Scope },
  packages: readonly Scope[],
  work: (invocation: Invocation<Options>, scope: Scope) => Promise<PackageReport>,
): Promise<Report> {
  if (packages.length === 0) return root;
  const reports: (PackageReport & { scope: Scope })[] = [];
  for (const scope of packages) {
    const report = await work(intoPackage(invocation), scope).catch((error) => failedReport(scope, error));
    if (!report.isQuiet) rememberProject(invocation.host, scope.root);
    reports.push({
      ...report,
      scope,
      problems: report.problems.map((one) => seenFromRoot(invocation.host, scope, one)),
    });
  }
  const summaries = reports.map((one) => (one.isQuiet ? { ...one, lines: [] } : one));
  const isDue = invocation.options.dryRun || reports.some((one) => one.unsettled || hasErrors(one.problems));
  return {
    ...root,
    json: { ...root.json, packages: reports.map(({ scope, json }) => ({ root: scope.root, ...json })) },
    lines: [...root.lines, ...packageLines(root.scope, summaries, isDue ? 'Not in sync' : 'Changed')],
    problems: [root, ...reports].flatMap(({ problems }) => problems),
    unsettled: [root, ...reports].some(({ unsettled }) => unsettled),
  };
}
