import { join } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { findCheckout } from '../git/checkout.ts';
import { stageOverStubs } from '../git/committed-links.ts';
import { Caches } from '../observe/caches.ts';
import type { Action } from '../plan/action.ts';
import type { State } from '../plan/survey.ts';
import { ClaimBook } from '../state/claims.ts';
import { readJournal, type Step } from '../state/journal.ts';
import { type Mark, markFile, readMark, writeMark } from '../state/mark.ts';
import {
  expireRuns,
  type Run,
  type RunLabel,
  runFile,
  runFolder,
  runIds,
  summarise,
  UNDO,
  upgradeRuns,
  writeRun,
} from '../state/runs.ts';
import { type LoadedState, loadState, noteStep, saveState, scopeFolder } from '../state/state.ts';
import { removeQuietly } from '../system/files.ts';
import { type Host, stateFolder } from '../system/host.ts';
import { acquireLock, lockHolder } from '../system/lock.ts';
import { realPath } from '../system/paths.ts';
import { Failure, hasErrors } from '../system/problem.ts';
import { type Applied, type ApplyHooks, applyActions, applyStaged } from './apply.ts';
import { guardActions } from './guard.ts';
import { withJunctions } from './links.ts';
import { withPackagesInherited } from './packages.ts';
import { strandedShell } from './stranded-shell.ts';
import { Workbench } from './workbench.ts';

const STEPS_PER_PROGRESS = 16;
const LOCK_PATIENCE_MS = 120_000;

export const lockFolder = (host: Host): string => join(stateFolder(host), 'lock');

export type Progress = (done: number, total: number) => void;

/**
 * For a command that reads the store before it plans: first puts back what a killed run left out of place.
 * Returns the subjects that this run had begun on.
 */
export async function recoverKilledRun(host: Host, scope: Scope, label: RunLabel): Promise<string[]> {
  const mark = readMark(host);
  if (mark?.finished !== false) return [];
  (await Transaction.open(host, scope, label)).close();
  return readJournal(mark.run).steps.flatMap(({ subject }) => subject ?? []);
}

const isNewMirror = (step: Step): boolean =>
  step.op === 'put' && step.before.kind === 'absent' && step.recordAfter !== undefined;

function changedPaths(step: Step): string | string[] {
  if (step.op === 'move') return [step.from, step.path];
  return step.op === 'edit' ? realPath(step.path) : step.path;
}

interface Started {
  run: Run;
  mark: Mark;
  bench: Workbench;
}

/** The right to write: holds the lock, and gathers all that is applied into one undoable run. */
export class Transaction {
  readonly state: State;
  readonly claims: ClaimBook;
  private readonly steps: Step[] = [];
  private started?: Started;
  private ignored?: ReadonlyMap<string, string[]>;

  private constructor(
    private readonly host: Host,
    private readonly scope: Mark['scope'],
    private readonly label: RunLabel,
    private readonly release: () => void,
    earlier?: LoadedState,
  ) {
    this.state = loadState(host, scope, earlier).state;
    this.claims = new ClaimBook(host);
  }

  /** Waits for the lock, and recovers from a killed run. Always `close` the result. It takes over `earlier` if that still holds. */
  static async open(host: Host, scope: Scope, label: RunLabel, earlier?: LoadedState): Promise<Transaction> {
    const lock = lockFolder(host);
    const release = await acquireLock(lock, LOCK_PATIENCE_MS);
    if (!release) {
      const message = `Another skills-sync (process ${lockHolder(lock)}) has been writing for two minutes.`;
      throw new Failure({
        code: 'locked',
        path: lock,
        message,
        fix: 'Wait for it, or end it, and run the command again.',
      });
    }
    try {
      const mark = readMark(host);
      if (mark && !mark.finished) await Transaction.recover(host, mark);
      return new Transaction(host, scope, label, release, earlier);
    } catch (error) {
      release();
      throw error;
    }
  }

  private static async recover(host: Host, mark: Mark): Promise<void> {
    await (await import('./recover.ts')).recover(host, mark);
    const { scope, takeBack } = mark;
    if (takeBack === undefined) return writeMark(host, { ...mark, finished: true });
    const { dropMadeFolders, planUndo } = await import('./reverse.ts');
    const folder = runFolder(scopeFolder(host, scope), takeBack);
    const transaction = new Transaction(host, scope, UNDO, () => {});
    transaction.start(takeBack);
    await transaction.apply(planUndo(host, folder).actions, new Caches(host, scope), 'subject');
    dropMadeFolders(folder);
    transaction.commit(takeBack);
  }

  private start(takeBack?: number): Started {
    if (this.started) return this.started;
    const { kind, root } = this.scope;
    const own = scopeFolder(this.host, this.scope);
    const id = (runIds(own)[0] ?? 0) + 1;
    const folder = runFolder(own, id);
    const time = new Date().toISOString();
    const run: Run = { id, time, ...this.label, status: 'running', counts: {}, saved: [] };
    const { home = this.host.home } = readMark(this.host) ?? {};
    const mark: Mark = { run: folder, time, scope: { kind, root }, finished: false, home };
    writeMark(this.host, { ...mark, takeBack });
    writeRun(folder, run);
    const bench = new Workbench(folder, kind === 'project' ? root : undefined, [runFile(folder), markFile(this.host)]);
    this.started = { run, mark, bench: bench };
    return this.started;
  }

  /** Takes the actions that the guard allows, once git ignores what it has to. */
  async apply(
    actions: readonly Action[],
    caches: Caches,
    failureTakes: ApplyHooks['failureTakes'],
    progress?: Progress,
    atomic?: boolean,
  ): Promise<Applied> {
    const guarded = await guardActions(
      this.host,
      this.scope,
      withPackagesInherited(withJunctions(this.scope, actions)),
      failureTakes,
      caches,
    );
    caches.whollyShared.clear();
    this.ignored = guarded.ignored;
    const first = await this.take(guarded.excludes, caches, failureTakes);
    const due = hasErrors(first.problems) ? [] : guarded.actions;
    const { done, problems } = await this.take(due, caches, failureTakes, progress, atomic);
    const all = [...guarded.problems, ...first.problems, ...problems, ...strandedShell(this.host, done)];
    return { done: first.done.concat(done), problems: all };
  }

  private async take(
    actions: readonly Action[],
    caches: Caches,
    failureTakes: ApplyHooks['failureTakes'],
    progress?: Progress,
    atomic?: boolean,
  ): Promise<Applied> {
    if (actions.length === 0) return { done: [], problems: [] };
    if (!this.started) await upgradeRuns(scopeFolder(this.host, this.scope));
    const before = this.steps.length;
    const { run, mark, bench } = this.start();
    const hooks: ApplyHooks = {
      caches,
      failureTakes,
      recordOf: (path) => this.state.copies[path],
      ignoredIn: (path) => this.ignored?.get(path),
      // Claimed before the edit and released after it, so that a kill never leaves an entry of ours unclaimed.
      onEdit: ({ claims }, made) => this.claims.change(made ? { ...claims } : { claim: claims?.claim }),
      onStep: (step) => {
        noteStep(this.state, step);
        if (!isNewMirror(step)) caches.trees.dropListings();
        this.steps.push(step);
        if (this.steps.length % STEPS_PER_PROGRESS === 0) progress?.(this.steps.length - before, actions.length);
      },
    };
    const applied = await (atomic
      ? applyStaged(bench, actions, hooks, () => writeMark(this.host, { ...mark, takeBack: run.id }, true))
      : applyActions(bench, actions, hooks));
    if (atomic) writeMark(this.host, mark, true);
    this.stageOverStubs(this.steps.slice(before));
    caches.trees.dropListings();
    caches.trees.forget(this.steps.slice(before).flatMap(changedPaths));
    return applied;
  }

  private stageOverStubs(steps: readonly Step[]): void {
    const checkout = this.scope.kind === 'project' ? findCheckout(this.scope.root) : undefined;
    if (!checkout) return;
    const written = steps.flatMap((step) => (step.op === 'put' && step.after.kind === 'content' ? step.path : []));
    stageOverStubs(this.host, checkout, written);
  }

  /** Saves the state, and returns the run's id if it changed anything or `undoes` another. */
  commit(undoes?: number): number | undefined {
    saveState(this.host, this.state, this.started?.bench.isDurable);
    if (undoes !== undefined) this.start();
    if (!this.started) return undefined;
    const { run, mark, bench } = this.started;
    bench.close();
    if (bench.needsRecovery) return run.id;
    const isEmpty = this.steps.length + bench.rescued.length === 0 && undoes === undefined;
    const summary = summarise(mark.run, this.steps);
    summary.saved.push(...bench.rescued);
    if (isEmpty) removeQuietly(mark.run);
    else writeRun(mark.run, { ...run, ...summary, status: 'done', undoes }, bench.isDurable);
    writeMark(this.host, { ...mark, finished: true }, bench.isDurable);
    expireRuns(scopeFolder(this.host, this.scope), Date.now());
    return isEmpty ? undefined : run.id;
  }

  /** Without a commit, the next writer treats the run as killed. */
  close(): void {
    this.started?.bench.close();
    this.release();
  }
}
