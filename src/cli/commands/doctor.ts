import { type Scope, userScope } from '../../config/scope.ts';
import type { Diagnosis, Remedy } from '../../doctor/diagnosis.ts';
import { type Examination, examine } from '../../doctor/examine.ts';
import type { ProbeVerdict } from '../../doctor/probe.ts';
import { type Consent, distinctRemedies, remedyKey, repairSteps } from '../../doctor/treat.ts';
import { isEjected } from '../../operations/ejected.ts';
import { packagesOf } from '../../operations/packages.ts';
import { type Action } from '../../plan/action.ts';
import { chezmoiProblems } from '../../remote/chezmoi.ts';
import { serviceHealth } from '../../service/health.ts';
import { pinHealth } from '../../sources/health.ts';
import { reconcile } from '../../sync/reconcile.ts';
import { type Problem, toProblem } from '../../system/problem.ts';
import { plural } from '../../system/words.ts';
import { undoCommand } from '../arguments.ts';
import { changeLines, changesOf, heading } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { machineNotices } from '../machine-notices.ts';
import { type PackageSummary, packageLines, seenFromProject, seenFromRoot } from '../packages.ts';
import { tally, tidyProblems } from '../problems.ts';
import { firstOf, orBriefly } from '../screen.ts';
import { STDOUT } from '../streams.ts';
import { confirm, print, showProgress } from '../terminal.ts';
import { type Line, styled, wrap } from '../text.ts';
import { textChangeLines } from '../text-changes.ts';

type DoctorInvocation = Invocation<{ fix?: boolean; probe?: boolean }>;

/** What `--fix` did, or would do. */
interface Mending {
  changes: Action[];
  run?: number;
  failures: Problem[];
  /** The diffs of the skills' files that it edited. */
  edited: Line[];
  /** The problems that it was not allowed or able to mend. */
  unmended: Diagnosis[];
}

interface Visit {
  examination: Examination;
  mending?: Mending;
  probes?: ProbeVerdict[];
}

async function examineScope(invocation: Invocation, scope: Scope): Promise<Examination> {
  const dryRun = await reconcile(invocation.host, scope, { ...requestOf(invocation), dryRun: true });
  // Saved in two goes, since saving all beside a large table would be the peak of memory.
  dryRun.caches.save();
  const examination = await examine(dryRun);
  dryRun.caches.save();
  return examination;
}

const askingRemedies = (diagnoses: Diagnosis[]): ReturnType<typeof distinctRemedies> =>
  distinctRemedies(diagnoses).filter(({ asks }) => asks);

const proposalTitle = ({ asks, path }: Remedy & { path: string }): Line => [styled('bold', `${asks}:`), ` ${path}`];

function proposalLines(remedy: Remedy & { path: string }): Line[] {
  return [proposalTitle(remedy), ...textChangeLines(remedy.texts ?? [])];
}

async function askConsent(invocation: Invocation, diagnoses: Diagnosis[]): Promise<Consent> {
  const { host, options } = invocation;
  if (options.yes || options.dryRun) return () => options.yes === true;
  const allowed = new Set<string>();
  for (const remedy of invocation.interactive ? askingRemedies(diagnoses) : []) {
    print(host, STDOUT, proposalLines(remedy));
    if (await confirm('Do that?', false)) allowed.add(remedyKey(remedy));
  }
  return (remedy) => allowed.has(remedyKey(remedy));
}

async function mend(invocation: Invocation, scope: Scope, diagnoses: Diagnosis[]): Promise<Mending> {
  const { host, options } = invocation;
  const consent = await askConsent(invocation, diagnoses);
  const applied = new Map<string, Remedy>();
  const needsSteps = distinctRemedies(diagnoses).length > 0;
  const steps = needsSteps
    ? repairSteps(options.dryRun === true, consent, (remedy) => applied.set(remedyKey(remedy), remedy))
    : [];
  const { changes, problems, plan, run } = await reconcile(host, scope, { ...requestOf(invocation), steps });
  const done = [...applied.values()].filter(({ actions }) => actions.every((action) => changes.includes(action)));
  return {
    changes,
    run,
    failures: problems.filter((problem) => problem.severity === 'error' && !plan.problems.includes(problem)),
    edited: textChangeLines(done.flatMap(({ texts = [] }) => texts)),
    unmended: diagnoses.filter(({ remedy }) => !remedy || (remedy.asks && !consent(remedy))),
  };
}

/** The finished visit; or, where repairs will outdate it, just the diagnoses, so that its survey is not kept. */
async function firstLook(invocation: DoctorInvocation, scope: Scope): Promise<Visit | Diagnosis[]> {
  const { fix, dryRun } = invocation.options;
  const examination = await examineScope(invocation, scope);
  const { diagnoses } = examination;
  if (!fix || !diagnoses.some(({ remedy, code }) => remedy || code === 'state-corrupt')) return { examination };
  if (!dryRun) return diagnoses;
  const mending = await mend(invocation, scope, diagnoses);
  return { mending, examination: { ...examination, diagnoses: mending.unmended } };
}

async function visit(invocation: DoctorInvocation, scope: Scope): Promise<Visit> {
  const { host, options } = invocation;
  const first = await firstLook(invocation, scope);
  const result = Array.isArray(first)
    ? { mending: await mend(invocation, scope, first), examination: await examineScope(invocation, scope) }
    : first;
  if (!options.probe) return result;
  const { compareWithTool } = await import('../../doctor/probe.ts');
  showProgress(() => 'Asking the tools…');
  return {
    ...result,
    probes: await Promise.all(result.examination.tools.map(({ view }) => compareWithTool(host, scope, view))),
  };
}

function toolsOf({
  examination,
  probes,
}: Visit): { tool: string; label: string; loads: number; listing?: { used: number; room: number }; probe?: string }[] {
  return examination.tools.map(({ view: { tool, listings }, budget }, index) => ({
    tool: tool.id,
    label: tool.label,
    loads: listings.filter(({ loads }) => loads).length,
    listing: budget && { used: budget.used, room: budget.room },
    probe: probes?.[index]?.result,
  }));
}

function visitLines(invocation: Invocation, result: Visit): Line[] {
  const { scope, store, site } = result.examination.survey;
  const tools = toolsOf(result);
  const width = Math.max(...tools.map(({ label }) => label.length));
  const { examination, mending } = result;
  const { yes, dryRun } = invocation.options;
  const changes = mending?.changes ?? [];
  const proposals = askingRemedies(examination.diagnoses);
  const wasAsked = invocation.interactive && !yes && !dryRun;
  return [
    heading(scope, `${plural(store.skills.length, 'skill')} in ${store.path}`),
    ...tools.map(({ label, loads, listing, probe }) => {
      const share = listing?.used
        ? `, ${Math.ceil((100 * listing.used) / Math.max(1, listing.room))}% of its listing`
        : '';
      return `  ${label.padEnd(width)}  loads ${loads}${share}${probe ? `; probe: ${probe}` : ''}`;
    }),
    ...(changes.length > 0
      ? [
          dryRun ? 'Would mend:' : `Mended (${undoCommand(invocation, scope)} takes this back):`,
          ...changeLines(scope, changesOf(changes), site.host.home),
        ]
      : []),
    ...(mending && !wasAsked
      ? orBriefly(
          [...mending.edited, ...proposals.flatMap(proposalLines)],
          [
            ...firstOf(proposals, (shown) => shown.map(proposalTitle)),
            styled('dim', "With --verbose, the edits to skills' files are shown line by line."),
          ],
        )
      : []),
  ];
}

/** A problem as it is shown: with the command that mends it. */
function advised({ remedy, ...problem }: Diagnosis): Problem {
  if (!remedy?.actions.length) return problem;
  return { ...problem, fix: `${problem.fix} Or run \`skills-sync doctor --fix${remedy.asks ? ' --yes' : ''}\`.` };
}

function problemsOf({ examination, mending, probes = [] }: Visit): Problem[] {
  return [
    ...(mending?.failures ?? []),
    ...examination.diagnoses.map(advised),
    ...probes.flatMap((probe) => probe.problems),
    ...pinHealth(examination.survey),
  ];
}

export async function run(invocation: DoctorInvocation): Promise<Report> {
  const { host, options } = invocation;
  const scope = scopeOf(invocation);
  // The user scope goes first, since what a tool loads in a project depends on it.
  const scopes = scope.kind === 'project' && !options.project ? [userScope(host), scope] : [scope];
  const visits: Visit[] = [];
  for (const each of scopes) visits.push(await visit(invocation, each));
  const lines = visits.flatMap((result) => visitLines(invocation, result));
  const inPackages: Problem[] = [];
  // Starting every tool in every package would take minutes.
  const inPackage = { ...invocation, options: { ...options, probe: false }, inPackage: true };
  const packages: PackageSummary[] = [];
  for (const each of await packagesOf(host, scope, { dryRun: options.dryRun })) {
    const result = await visit(inPackage, each).catch((error) => void inPackages.push(toProblem(error, each.root)));
    if (result) {
      visits.push(result);
      inPackages.push(...problemsOf(result).map((problem) => seenFromRoot(host, each, problem)));
    }
    const skills = result?.examination.survey.store.skills.length ?? 0;
    packages.push({ scope: each, skills, lines: result?.mending ? visitLines(invocation, result) : [] });
  }

  const diagnoses = visits.flatMap(({ examination }) => examination.diagnoses);
  const notices = (
    await Promise.all(visits.map(({ examination }) => machineNotices(examination.survey, { reportsMissingPins: true })))
  ).flat();
  const problems = tidyProblems([
    ...inPackages,
    ...visits
      .slice(0, scopes.length)
      .flatMap((one, index) =>
        problemsOf(one).map((problem) => (scopes[index] === scope ? problem : seenFromProject(problem))),
      ),
    ...visits.flatMap(({ examination: { survey } }) => (isEjected(survey) ? [] : chezmoiProblems(survey))),
    ...notices,
    ...serviceHealth(host),
  ]);
  const waiting = options.fix ? askingRemedies(diagnoses).length : 0;
  const summary = `Found ${tally(problems)}.${waiting > 0 ? ` ${plural(waiting, 'repair needs', 'repairs need')} your consent; give it with --yes.` : ''}`;
  return {
    scope,
    json: {
      scopes: visits.map((result) => {
        const {
          scope: { kind, root },
          store,
        } = result.examination.survey;
        return {
          scope: kind,
          root,
          store: store.path,
          skills: store.skills.length,
          tools: toolsOf(result),
          run: result.mending?.run,
        };
      }),
      dryRun: options.dryRun === true,
      changes: visits.flatMap(({ mending }) => changesOf(mending?.changes ?? [])),
    },
    lines: [...wrap(summary, ''), ...lines, ...packageLines(scope, packages)],
    problems,
    problemsAreResult: true,
  };
}
