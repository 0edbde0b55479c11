import { dirname, join } from 'node:path';
import type { Mode } from '../../config/schema.ts';
import { userScope } from '../../config/scope.ts';
import { Repositories } from '../../git/ignore-rules.ts';
import { ADOPTABLE, type Adoptable, SKILLS_ALONE, shareable, Takeover, type Tally } from '../../kinds/adoption.ts';
import { adopting } from '../../kinds/skills/adopt.ts';
import { surveyUnadopted } from '../../kinds/skills/candidates.ts';
import { configuring, creatingStore, droppingShortcuts } from '../../operations/init.ts';
import type { Survey } from '../../plan/survey.ts';
import { type DotfilesRun, keepingDotfiles, linkingDotfiles } from '../../remote/dotfiles.ts';
import { lookAfter, reconcile } from '../../sync/reconcile.ts';
import type { Outcome } from '../../sync/request.ts';
import { isInside, portablePath, realPath } from '../../system/paths.ts';
import { hasErrors } from '../../system/problem.ts';
import { plural, someOf } from '../../system/words.ts';
import { BUILT_IN_IDS } from '../../tools/index.ts';
import { adoptInPackages } from '../adopt-packages.ts';
import { checkTools } from '../arguments.ts';
import { changeLines, changesOf, heading, outcomeReport } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { askingFirst } from '../consent.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { problemLines, tidyProblems } from '../problems.ts';
import { STDOUT } from '../streams.ts';
import { chooseKinds, NOTHING_CHANGED, takeoverReport } from '../takeover.ts';
import { confirm, print } from '../terminal.ts';
import { type Line, shortenHome, wrap } from '../text.ts';

/** Promises clones only what git will carry. */
function aboutClones({ scope, store, site, tools }: Survey): string {
  const roots = tools.filter(({ enabled, mode, standing }) => enabled && mode !== 'native' && standing === 'own');
  const ids = [...store.byId.keys()];
  const spots = [
    { path: realPath(scope.configFile.path) },
    ...[store.real, ...roots.map(({ root }) => root)].map((path) => ({ path, isFolder: true })),
    ...roots.flatMap(({ root }) => ids.map((id) => ({ path: join(root, id) }))),
  ].filter(({ path }) => isInside(path, scope.root));
  const repository = new Repositories(site.host).at(scope.root);
  const ignored = [...(repository?.rulesFor(spots) ?? [])].flatMap(([path, { ignores }]) => (ignores ? path : []));
  const tops = ignored.filter((path) => !ignored.includes(dirname(path))).map((path) => portablePath(scope.root, path));
  if (tops.length === 0) return 'Commit the new files: every clone then has the same skills.';
  return `Commit the new files. Git ignores ${someOf(tops)}, so a clone gets nothing new there.`;
}

/** Where there are only skills, there is room for every change. */
async function confirmsPlan({ changes, problems, survey: { scope, site, store } }: Outcome): Promise<boolean> {
  if (changes.length === 0) return true;
  print(site.host, STDOUT, [
    heading(scope, `found ${plural(store.skills.length, 'skill')}. This is the plan:`),
    ...changeLines(scope, changesOf(changes), site.host.home),
    ...problemLines(tidyProblems(problems), site.host.home),
  ]);
  return confirm('Go ahead? `skills-sync undo` takes all of it back.');
}

function nextSteps({ survey, changes, problems }: Outcome, waiting: string[], hasPackages: boolean): Line[] {
  const { scope, store, site } = survey;
  const sentences: string[] = [];
  if (waiting.length > 0)
    sentences.push(
      `Nothing was moved, as there was nobody to ask. \`skills-sync adopt\` would take ${plural(waiting.length, 'skill')} into the store: ${someOf(waiting, 10)}.`,
    );
  else if (store.skills.length === 0 && !hasPackages && !hasErrors(problems))
    sentences.push(
      `No skills yet. Put a folder with a SKILL.md into ${shortenHome(store.path, site.host.home)} and run \`skills-sync sync\`, or start one with \`skills-sync new <name>\`.`,
    );
  else if (changes.length > 0)
    sentences.push('See what each tool loads with `skills-sync status`; take this back with `skills-sync undo`.');
  if (scope.checkout && changes.length > 0) sentences.push(aboutClones(survey));
  return sentences.flatMap((sentence) => wrap(sentence, ''));
}

type InitInvocation = Invocation<{ tool?: string[]; mode?: Mode; store?: string; from?: string }>;

/** The remote's config comes before this machine's choices, but for the store, which the skills arrive in. */
async function initFrom(invocation: InitInvocation, url: string): Promise<Report> {
  const { host, options } = invocation;
  const { tool: tools, mode, store, yes } = options;
  await checkTools(host, userScope(host), tools, BUILT_IN_IDS);
  const { exchangeReport } = await import('../remote.ts');
  const report = await exchangeReport(invocation, {
    action: 'join',
    url,
    steps: store === undefined ? [] : [configuring({ store })],
    laterSteps: [
      configuring({ tools, mode }),
      creatingStore,
      ...(yes ? [adopting({ skills: [], cautious: true })] : []),
    ],
  });
  const next = 'From now on, send changes with `skills-sync push` and fetch them with `pull`.';
  return { ...report, replaces: true, closing: options.dryRun ? [] : [...(report.closing ?? []), next] };
}

export async function run(invocation: InitInvocation): Promise<Report> {
  const { host, options, interactive } = invocation;
  const { from } = options;
  if (from !== undefined) return askingFirst(invocation, (inner) => initFrom(inner, from));
  const scope = scopeOf(invocation, 'new');
  await checkTools(host, scope, options.tool, BUILT_IN_IDS);
  const mayMove = interactive || options.yes || options.dryRun;
  const asks = interactive && !options.yes && !options.dryRun;
  const apply = async (kinds: readonly Adoptable[], dryRun = options.dryRun): Promise<[Outcome, Tally[]]> => {
    const takeover = new Takeover(kinds, { names: [], cautious: true });
    const dotfiles: DotfilesRun = {};
    const steps = [
      ...(options.store === undefined ? keepingDotfiles(kinds, dotfiles) : []),
      configuring({ ...options, tools: options.tool }),
      ...(options.mode === 'copy' ? [droppingShortcuts] : []),
      creatingStore,
      ...takeover.steps,
      ...(asks ? [] : linkingDotfiles(kinds, dotfiles)),
    ];
    const outcome = await reconcile(host, scope, { ...requestOf(invocation), steps, dryRun });
    return [outcome, takeover.tally(outcome)];
  };

  const [rehearsal, found = []] = asks ? await apply(ADOPTABLE, true) : [];
  const hasChoice = found.some(({ kind, taken }) => !SKILLS_ALONE.includes(kind) && taken.length > 0);
  const chosen = rehearsal && hasChoice ? await chooseKinds(rehearsal, found) : mayMove ? SKILLS_ALONE : [];
  if (!chosen || (asks && !hasChoice && !(await confirmsPlan((await apply(chosen, true))[0]))))
    return { scope, ...NOTHING_CHANGED };

  const [outcome, tallies] = await apply(chosen);
  const declined = found.filter(({ kind }) => !chosen.includes(kind));
  const own = hasChoice
    ? takeoverReport(invocation, outcome, tallies, declined)
    : outcomeReport(outcome, options.dryRun);
  // Only the root's items were on offer, and it may have had none. On a terminal, the packages get their own question.
  const kinds = asks ? ADOPTABLE.filter((kind) => !declined.some((one) => one.kind === kind)) : chosen;
  const report = await adoptInPackages(invocation, scope, own, { kinds, wish: { names: [], cautious: true }, asks });
  const left = mayMove ? { adoptable: [], problems: [] } : surveyUnadopted(outcome.survey, outcome.caches.trees);
  const waiting = left.adoptable;
  return {
    ...report,
    afterwards: asks ? async () => (await import('../offer-service.ts')).offerService(invocation) : undefined,
    json: { ...report.json, adoptable: waiting },
    problems: [
      ...report.problems,
      ...left.problems,
      ...(hasChoice ? [] : await shareable((await lookAfter(outcome)).survey)),
    ],
    closing: options.dryRun
      ? []
      : [...nextSteps(outcome, waiting, 'packages' in report.json), ...(report.closing ?? [])],
  };
}
