import { type Scope, userScope } from '../../config/scope.ts';
import type { Diagnosis, Remedy } from '../../doctor/diagnosis.ts';
import { type Examination, examine } from '../../doctor/examine.ts';
import type { ProbeVerdict } from '../../doctor/probe.ts';
import { type Consent, distinctRemedies, remedyKey, treatment } from '../../doctor/treat.ts';
import { serviceHealth } from '../../service/health.ts';
import { pinHealth } from '../../sources/health.ts';
import { reconcile } from '../../sync/reconcile.ts';
import type { Outcome } from '../../sync/request.ts';
import type { Problem } from '../../system/problem.ts';
import { plural } from '../../system/words.ts';
import { undoCommand } from '../arguments.ts';
import { changeLines, changesOf, heading } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { tally, tidyProblems } from '../problems.ts';
import { confirm, print, STDOUT, showProgress } from '../terminal.ts';
import { type Line, styled, wrap } from '../text.ts';
import { textChangeLines } from '../text-changes.ts';

type DoctorInvocation = Invocation<{ fix?: boolean; probe?: boolean }>;

interface Visit {
  examination: Examination;
  /** What `--fix` did, and the diffs and questions to show for it. */
  outcome?: Outcome;
  shown: Line[];
  probes?: ProbeVerdict[];
}

async function examineScope(invocation: Invocation, scope: Scope): Promise<Examination> {
  const dryRun = await reconcile(invocation.host, scope, { ...requestOf(invocation), dryRun: true });
  const examination = await examine(dryRun);
  dryRun.caches.save();
  return examination;
}

const askingRemedies = (diagnoses: Diagnosis[]): ReturnType<typeof distinctRemedies> =>
  distinctRemedies(diagnoses).filter(({ asks }) => asks);

function proposalLines({ asks, path, texts = [] }: Remedy & { path: string }): Line[] {
  return [[styled('bold', `${asks}:`), ` ${path}`], ...textChangeLines(texts)];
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

async function mend(invocation: Invocation, before: Examination): Promise<Visit> {
  const { host, options } = invocation;
  const { scope } = before.survey;
  const consent = await askConsent(invocation, before.diagnoses);
  const applied = new Map<string, Remedy>();
  const needsSteps = distinctRemedies(before.diagnoses).length > 0;
  const steps = needsSteps
    ? treatment(options.dryRun === true, consent, (remedy) => applied.set(remedyKey(remedy), remedy))
    : [];
  const outcome = await reconcile(host, scope, { ...requestOf(invocation), steps });

  const unmended = before.diagnoses.filter(({ remedy }) => !remedy || (remedy.asks && !consent(remedy)));
  const examination = options.dryRun ? { ...before, diagnoses: unmended } : await examineScope(invocation, scope);
  const wasAsked = invocation.interactive && !options.yes && !options.dryRun;
  const done = [...applied.values()].filter(({ actions }) =>
    actions.every((action) => outcome.changes.includes(action)),
  );
  const shown = [
    ...textChangeLines(done.flatMap(({ texts = [] }) => texts)),
    ...askingRemedies(examination.diagnoses).flatMap(proposalLines),
  ];
  return { examination, outcome, shown: wasAsked ? [] : shown };
}

async function visit(invocation: DoctorInvocation, scope: Scope): Promise<Visit> {
  const { host, options } = invocation;
  const before = await examineScope(invocation, scope);
  const mends = options.fix && before.diagnoses.some(({ remedy, code }) => remedy || code === 'state-corrupt');
  const result = mends ? await mend(invocation, before) : { examination: before, shown: [] };
  if (!options.probe) return result;
  const { compareWithClient } = await import('../../doctor/probe.ts');
  showProgress(() => 'Asking the clients…');
  return {
    ...result,
    probes: await Promise.all(result.examination.clients.map(({ view }) => compareWithClient(host, scope, view))),
  };
}

function clientsOf({
  examination,
  probes,
}: Visit): { tool: string; label: string; loads: number; listing?: { used: number; room: number }; probe?: string }[] {
  return examination.clients.map(({ view: { tool, listings }, budget }, index) => ({
    tool: tool.id,
    label: tool.label,
    loads: listings.filter(({ loads }) => loads).length,
    listing: budget && { used: budget.used, room: budget.room },
    probe: probes?.[index]?.result,
  }));
}

function visitLines(invocation: Invocation, result: Visit): Line[] {
  const { scope, store, site } = result.examination.survey;
  const clients = clientsOf(result);
  const width = Math.max(...clients.map(({ label }) => label.length));
  const changes = result.outcome?.changes ?? [];
  return [
    heading(scope, `${plural(store.skills.length, 'skill')} in ${store.path}`),
    ...clients.map(({ label, loads, listing, probe }) => {
      const share = listing?.used
        ? `, ${Math.ceil((100 * listing.used) / Math.max(1, listing.room))}% of its listing`
        : '';
      return `  ${label.padEnd(width)}  loads ${loads}${share}${probe ? `; probe: ${probe}` : ''}`;
    }),
    ...(changes.length > 0
      ? [
          invocation.options.dryRun ? 'Would mend:' : `Mended (${undoCommand(invocation, scope)} takes this back):`,
          ...changeLines(scope, changesOf(changes), site.host.home),
        ]
      : []),
    ...result.shown,
  ];
}

/** A problem as it is shown: with the command that mends it. */
function advised({ remedy, ...problem }: Diagnosis): Problem {
  if (!remedy?.actions.length) return problem;
  return { ...problem, fix: `${problem.fix} Or run \`skills-sync doctor --fix${remedy.asks ? ' --yes' : ''}\`.` };
}

export async function run(invocation: DoctorInvocation): Promise<Report> {
  const { host, options } = invocation;
  const scope = scopeOf(invocation);
  // The user scope goes first, since what a client loads in a project depends on it.
  const scopes = scope.kind === 'project' && !options.project ? [userScope(host), scope] : [scope];
  const visits: Visit[] = [];
  for (const each of scopes) visits.push(await visit(invocation, each));

  const diagnoses = visits.flatMap(({ examination }) => examination.diagnoses);
  const failures = visits.flatMap(
    ({ outcome }) =>
      outcome?.problems.filter((problem) => problem.severity === 'error' && !outcome.plan.problems.includes(problem)) ??
      [],
  );
  const problems = tidyProblems([
    ...failures,
    ...diagnoses.map(advised),
    ...visits.flatMap(({ probes = [] }) => probes.flatMap((probe) => probe.problems)),
    ...visits.flatMap(({ examination }) => pinHealth(examination.survey)),
    ...serviceHealth(host),
  ]);
  const waiting = options.fix ? askingRemedies(diagnoses).length : 0;
  const summary = `Found ${tally(problems)}.${waiting > 0 ? ` Not made without your consent: ${plural(waiting, 'repair')}; give it with --yes.` : ''}`;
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
          tools: clientsOf(result),
          run: result.outcome?.run,
        };
      }),
      dryRun: options.dryRun === true,
      changes: visits.flatMap(({ outcome }) => changesOf(outcome?.changes ?? [])),
    },
    lines: visits.flatMap((result) => visitLines(invocation, result)),
    problems,
    problemsAreResult: true,
    closing: wrap(summary, ''),
  };
}
