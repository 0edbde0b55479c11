import { isInBounds } from '../../config/scope.ts';
import { surveyUnadopted } from '../../kinds/skills/candidates.ts';
import { unknownSkill } from '../../operations/owner.ts';
import { narrowActions } from '../../plan/action.ts';
import { clashProblem, readLastExchange } from '../../remote/memory.ts';
import { compareTrees, diffLines, type FileDifference } from '../../status/differences.ts';
import { reconcile } from '../../sync/reconcile.ts';
import type { Outcome } from '../../sync/request.ts';
import { readText } from '../../system/files.ts';
import { realPath } from '../../system/paths.ts';
import { commandFor, plural } from '../../system/words.ts';
import { ownerOf } from '../arguments.ts';
import { changeLines, changesOf, heading } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { patchLines } from '../patch.ts';
import { firstOf, orBriefly } from '../screen.ts';
import { type Line, wrap } from '../text.ts';

interface Comparison {
  skill: string;
  tool: string;
  /** The store's version, or another tool's. */
  against?: string;
  path: string;
  files: FileDifference[];
}

function comparisons({ survey, plan, caches }: Outcome, matches: (id?: string) => boolean): Comparison[] {
  const mirrors = plan.decided.all.flatMap(({ place: { mirror, found }, decision }) => {
    const differs =
      found.kind === 'content' ? found.manifest !== found.fresh : decision.problem?.code === 'foreign-link';
    const path =
      differs && matches(mirror.subject) && (decision.problem || decision.action) ? realPath(mirror.path) : undefined;
    if (path === undefined || !isInBounds(survey.scope, path)) return [];
    const { subject: skill, tool, source, text } = mirror;
    const files: FileDifference[] =
      text === undefined
        ? compareTrees(source?.real, path, source?.omit)
        : [{ path: '', change: 'changed', lines: diffLines(text, readText(path) ?? '') }];
    return [{ skill, tool, against: source?.real, path, files }];
  });
  const betweenTools = surveyUnadopted(survey, caches.trees).unadopted.flatMap(([first, ...others]) =>
    others
      .filter(({ id }) => matches(id))
      .map(({ id, setup, real }) => ({
        skill: id,
        tool: setup.tool.id,
        against: first?.real,
        path: real,
        files: compareTrees(first?.real, real),
      })),
  );
  return [...mirrors, ...betweenTools].filter(({ files }) => files.length > 0);
}

/** Stands in for patches that would fill more than a screen. */
function overviewLines(differences: readonly Comparison[]): Line[] {
  return [
    ...firstOf(differences, (shown) =>
      shown.map(({ path, files }) => `  ${path}: ${plural(files.length, 'file differs', 'files differ')}`),
    ),
    `See the lines of one with ${commandFor('diff', differences[0]?.skill ?? '')}, or of all with --verbose.`,
  ];
}

export async function run(invocation: Invocation<{ at?: string }>): Promise<Report> {
  if (invocation.options.at !== undefined) return (await import('../version-diff.ts')).diffWithVersion(invocation);
  const { host, args } = invocation;
  const [name] = args;
  const scope = name === undefined ? scopeOf(invocation) : await ownerOf(invocation, name);
  const outcome = await reconcile(host, scope, { ...requestOf(invocation), dryRun: true });
  const matches = (id?: string): boolean => name === undefined || id === name;
  const differences = comparisons(outcome, matches);
  const changes = changesOf(narrowActions(outcome.changes, ({ subject }) => matches(subject)));
  const clashes = scope.kind === 'user' ? readLastExchange(host).clashes.filter(({ id }) => matches(id)) : [];
  const pinProblems = name === undefined ? [] : (await import('../../sources/health.ts')).pinHealth(outcome.survey);
  const updates = pinProblems.filter(({ code, skill }) => code === 'update-clash' && matches(skill));
  const problems = [
    ...updates,
    ...clashes.map(clashProblem),
    ...outcome.problems.filter(({ skill }) => skill === undefined || matches(skill)),
  ];
  // A server's values are never shown, so its conflict has no patch.
  const unsettled =
    differences.length + changes.length + clashes.length > 0 || problems.some(({ code }) => code === 'server-differs');
  const known = [
    ...outcome.survey.store.byId.keys(),
    ...outcome.survey.places.map(({ mirror }) => mirror.subject),
    ...outcome.survey.items.map(({ id }) => id),
  ];
  if (name !== undefined && !unsettled && !known.includes(name)) throw unknownSkill(name, known);
  const patches = differences.flatMap(({ against, path, files }) => patchLines(against, path, files));
  return {
    scope,
    json: { differences, pending: changes },
    lines: [
      heading(scope, unsettled ? 'not in sync.' : `no differences${updates.length > 0 ? ' among the tools' : ''}.`),
      ...(name === undefined ? orBriefly(patches, overviewLines(differences)) : patches),
      ...firstOf(
        clashes.filter(({ draft }) => draft),
        (shown) =>
          shown.flatMap(({ id, draft }) => [
            `Both sides of the clash of ${id} are marked in the files of:`,
            `  ${draft}`,
          ]),
      ),
      ...(changes.length > 0 ? ['', '`skills-sync sync` would:', ...changeLines(scope, changes, host.home)] : []),
    ],
    problems,
    closing:
      name === undefined || unsettled
        ? []
        : wrap(
            `This compares the tools' copies with the store. For an earlier version, add --at and a number from ${commandFor('versions', name)}.`,
            '',
          ),
    unsettled,
  };
}
