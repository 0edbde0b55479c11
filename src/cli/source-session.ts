import { recoverKilledRun } from '../apply/transaction.ts';
import type { Scope } from '../config/scope.ts';
import { applyChanges } from '../sources/apply.ts';
import type { Change } from '../sources/change.ts';
import type { PassedOver } from '../sources/choose.ts';
import { clashProblem } from '../sources/clashes.ts';
import { withNeedsMet } from '../sources/needed-skills.ts';
import { type Scratch, withScratch } from '../sources/scratch.ts';
import { openSession, type Session } from '../sources/session.ts';
import { type Budget, measureBudgets } from '../status/budget.ts';
import { readTable } from '../status/table.ts';
import { reconcile } from '../sync/reconcile.ts';
import { hasErrors, type Problem } from '../system/problem.ts';
import { plural } from '../system/words.ts';
import { budgetsJson, overflowLines } from './budget.ts';
import { heading, outcomeReport } from './changes.ts';
import type { Invocation, Report } from './command.ts';
import { requestOf } from './invocation.ts';
import { leftOutOfProfile } from './left-off.ts';
import { problemLines } from './problems.ts';
import { changeJson, reviewFold } from './source-review.ts';
import { passedOverLines } from './source-summary.ts';
import { isTerminal, STDERR, STDOUT } from './streams.ts';
import { confirm, print, showEverything, showProgress } from './terminal.ts';
import { fit, styled, WIDTH } from './text.ts';

const LOG_EVERY_MS = 2000;

/** A log gets a line ever more rarely. A terminal gets a lasting line before git may ask for a password below it. */
export function progressOf({ host }: Invocation): Scratch['progress'] {
  const onTerminal = isTerminal(STDERR);
  const start = Date.now();
  let loggedAt = start;
  return (text, beforePrompt) => {
    if (onTerminal && !beforePrompt) return showProgress(() => fit(text, WIDTH - 1).trimEnd());
    if (!onTerminal && Date.now() - loggedAt < LOG_EVERY_MS + 2 * (loggedAt - start)) return;
    loggedAt = Date.now();
    print(host, STDERR, [styled('dim', text)]);
  };
}

export async function inSession<T>(
  invocation: Invocation,
  scope: Scope,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { host, interactive, options } = invocation;
  if (!options.dryRun) await recoverKilledRun(host, scope, requestOf(invocation));
  const setting = { host, interactive, progress: progressOf(invocation) };
  return withScratch(setting, async (scratch) => work(await openSession(scratch, scope)));
}

function heldBackIfRisky(change: Change): Change {
  const { skill, review, to, put } = change;
  const count = review?.findings.filter(({ level }) => level === 'high').length ?? 0;
  if (count === 0) return change;
  const problem: Problem = {
    code: 'high-risk',
    severity: 'error',
    path: to?.pin.source ?? put?.path ?? '',
    skill,
    message: `"${skill}" brings ${plural(count, 'high-severity finding')}, so it was not taken.`,
    fix: 'Read what was found. If you trust it, run the command again with --allow-risk.',
  };
  return { ...change, state: 'refused', put: undefined, draft: undefined, problems: [...change.problems, problem] };
}

export interface Conclusion {
  allowRisk?: boolean;
  /** Show every line of each diff. */
  full?: boolean;
  verbose?: boolean;
  /** What `add` found in the source and did not choose. */
  passedOver?: PassedOver[];
}

/** A run's own survey is from before its mirrors were written. */
async function budgetsNow(invocation: Invocation, scope: Scope): Promise<Budget[]> {
  const planned = await reconcile(invocation.host, scope, { ...requestOf(invocation), dryRun: true });
  return measureBudgets(planned, await readTable(planned));
}

/** Shows what was found, asks on a terminal, and applies what may be applied. */
export async function conclude(
  invocation: Invocation,
  session: Session,
  planned: Change[],
  { allowRisk, full, verbose, passedOver }: Conclusion,
): Promise<Report> {
  const { host, interactive, options } = invocation;
  const { scope, store } = session;
  const allowed = allowRisk ? planned : planned.map(heldBackIfRisky);
  const changes = withNeedsMet(session, allowed);
  const problems = changes.flatMap((change) => change.problems);
  const isWhole = Boolean(full || verbose || options.json);
  const review = [reviewFold(changes, host.home, isWhole), ...passedOverLines(passedOver ?? [], isWhole)];
  const accepted = changes.filter(({ state }) => state !== 'refused');
  const json = { skills: changes.map(changeJson), passedOver };
  const stopped = { scope, json: { ...json, changes: [] }, lines: [heading(scope, 'nothing changed.')], problems };
  const reviewed = (report: Report): Report => ({ ...report, lines: [...report.lines, ...review], isWhole });

  if (accepted.length === 0 && hasErrors(problems)) return reviewed(stopped);
  const puts = accepted.filter(({ put }) => put).length;
  const asks = interactive && !options.yes && !options.dryRun && puts > 0;
  if (asks) {
    if (isWhole) showEverything();
    print(host, STDOUT, [...review, ...problemLines(problems, host.home)]);
    if (!(await confirm(`Put ${plural(puts, 'skill')} into the store?`))) return { ...stopped, unsettled: true };
  }

  const outcome = await applyChanges(session, accepted, requestOf(invocation));
  const clashes = accepted.flatMap(({ skill, draft }) =>
    draft ? [clashProblem(draft, store.byId.get(skill)?.path ?? store.path, !options.dryRun)] : [],
  );
  const report = outcomeReport(
    { ...outcome, problems: [...problems, ...clashes, ...outcome.problems] },
    options.dryRun,
  );
  const arrivals = accepted.flatMap(({ skill, state }) => (state === 'new' ? skill : []));
  const budgets = arrivals.length > 0 && !options.dryRun ? await budgetsNow(invocation, scope) : undefined;
  const listings = budgets && budgetsJson(budgets);
  const closing = [...leftOutOfProfile(outcome.survey, arrivals), ...overflowLines(budgets ?? [])];
  const result = { ...report, json: { ...report.json, ...json, listings }, closing };
  return asks ? result : reviewed(result);
}
