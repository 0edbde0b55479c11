import { basename } from 'node:path';
import { rehearse } from '../apply/guard.ts';
import type { Transaction } from '../apply/transaction.ts';
import { standardStore } from '../config/layers.ts';
import type { Scope } from '../config/scope.ts';
import { otherItems } from '../kinds/index.ts';
import { Caches, WORTH_CACHING } from '../observe/caches.ts';
import { readIgnored } from '../observe/ignored.ts';
import type { Preview } from '../observe/preview.ts';
import type { Proposal, Proposer } from '../observe/proposal.ts';
import { loadSwitchedSetup } from '../observe/setup.ts';
import type { Action } from '../plan/action.ts';
import { placements } from '../plan/placements.ts';
import { makePlan, type Plan } from '../plan/plan.ts';
import { planRecord } from '../plan/record.ts';
import type { Setup, State, Survey } from '../plan/survey.ts';
import { isRecent, isUndisturbed, type Mark, readMark } from '../state/mark.ts';
import { type LoadedState, loadState, notePlaced, scopeFolder } from '../state/state.ts';
import { SKILL_FILE } from '../store/scan.ts';
import type { Store } from '../store/store.ts';
import type { Host } from '../system/host.ts';
import { saveMemoryFor } from '../system/memory.ts';
import { isInside, realPath } from '../system/paths.ts';
import { hasErrors, type Problem } from '../system/problem.ts';
import { rememberRoot } from '../trees/root-listing.ts';
import { Versioning } from '../versions/versioning.ts';
import { bookkeeping, isOutdated } from './bookkeeping.ts';
import type { Outcome, Planned, Request, Reusable } from './request.ts';
import { observe } from './survey.ts';

/** Another run wrote while this one planned without the lock. */
class StalePlan extends Error {}

class Reconciliation {
  private readonly caches: Caches;
  private readonly mark: Mark | undefined;
  private readonly loaded: LoadedState;
  private readonly versioning: Versioning;
  private changes: Action[] = [];
  private problems: Problem[] = [];
  private preview?: Preview;
  private setup?: Setup;
  /** The survey of the current `setup`, if one has been taken. */
  private surveyed?: Survey;
  private unchangedStore?: Store;
  private hasMoved = false;
  private readonly followed = new Set<string>();
  transaction?: Transaction;

  constructor(
    private readonly host: Host,
    private readonly scope: Scope,
    private readonly request: Request,
  ) {
    this.mark = readMark(host);
    this.loaded = loadState(host, scope);
    saveMemoryFor(this.loaded.state.skills.length);
    this.caches = new Caches(host, scope);
    this.versioning = new Versioning(host, scope);
  }

  private get state(): State {
    return this.transaction?.state ?? this.loaded.state;
  }

  private async currentSetup(): Promise<Setup> {
    this.setup ??= await loadSwitchedSetup(this.caches, this.host, this.scope, this.preview, this.unchangedStore);
    return this.setup;
  }

  private async survey(): Promise<Survey> {
    const { caches, preview } = this;
    const changed = new Set(this.changes.map(({ subject }) => subject));
    const { prune } = this.request;
    return (this.surveyed = await observe(await this.currentSetup(), this.state, { caches, preview, changed, prune }));
  }

  /** The lock is taken only once there is something to write. */
  private async lock(): Promise<Transaction> {
    if (this.transaction) return this.transaction;
    const { command, origin, batch } = this.request;
    const { Transaction } = await import('../apply/transaction.ts');
    this.transaction = await Transaction.open(this.host, this.scope, { command, origin, batch }, this.loaded);
    if (!isUndisturbed(this.host, this.mark)) throw new StalePlan();
    return this.transaction;
  }

  /** Returns whether every action succeeded. */
  private async perform(actions: Action[], failureTakes: 'subject' | 'place', atomic?: boolean): Promise<boolean> {
    if (actions.length === 0) return true;
    if (!this.request.dryRun) {
      await this.lock();
      const survey = async (): Promise<Survey> => this.surveyed ?? this.survey();
      await this.versioning.before(
        actions,
        () => this.currentSetup(),
        (ids) => otherItems(ids, survey),
      );
    }
    const sparesStore = ({ op, path }: Action): boolean => op === 'edit' && basename(path) !== SKILL_FILE;
    this.unchangedStore = actions.every(sparesStore) ? this.setup?.store : undefined;
    this.setup = this.surveyed = undefined;
    const { done, problems } = this.request.dryRun
      ? await rehearse(this.host, this.scope, actions, failureTakes)
      : await (await this.lock()).apply(actions, this.caches, failureTakes, this.request.progress, atomic);
    this.changes = this.changes.concat(done);
    this.problems = this.problems.concat(problems);
    return !hasErrors(problems);
  }

  private async propose(proposer: Proposer): Promise<Proposal> {
    try {
      return await proposer({ setup: await this.currentSetup(), caches: this.caches, survey: () => this.survey() });
    } catch (error) {
      // The earlier steps are complete, so the history must not show their run as killed.
      if (this.changes.length > 0) this.transaction?.commit();
      throw error;
    }
  }

  private async step(proposer: Proposer): Promise<boolean> {
    const { actions = [], problems = [], atomic, independent = false } = await this.propose(proposer);
    this.problems = this.problems.concat(problems);
    const before = this.changes.length;
    const succeeded = await this.perform(actions, 'subject', atomic);
    if (this.request.dryRun && this.changes.length > before) {
      this.preview ??= new (await import('../observe/preview.ts')).Preview();
      this.preview.assume(this.changes.slice(before));
    }
    return succeeded || independent;
  }

  private async checkConfig(): Promise<void> {
    const { prune, mendsConfig } = this.request;
    // A killed `undo` may have taken the config away.
    if (!this.state.hadLargeConfig || prune || mendsConfig || this.mark?.finished === false) return;
    if (Object.keys((await this.currentSetup()).layers.shared.config).length === 0)
      (await import('./emptied-config.ts')).refuseEmptiedConfig(this.host, this.scope);
  }

  private async followRenames(): Promise<void> {
    // Versions outlive `eject`, and what they say of names is outdated then.
    if (this.loaded.status === 'missing') return;
    const before = await this.currentSetup();
    const renames = (await this.versioning.renamedUnderSwitches(before)).filter(({ from }) => !this.followed.has(from));
    if (renames.length === 0) return;
    for (const { from } of renames) this.followed.add(from);
    const { carrySwitches, switchedOnByRename } = await import('./renamed-switches.ts');
    await this.step(({ setup }) => ({ actions: carrySwitches(setup, renames, this.request.origin === 'command') }));
    this.problems.push(...switchedOnByRename(before, await this.currentSetup(), renames));
  }

  private async converge(mayRepeat: boolean): Promise<Outcome> {
    const survey = await this.survey();
    const plan = makePlan(survey);
    const admitted = (await this.request.admit?.(plan.actions, survey)) ?? plan.actions;
    // The mirrors are planned again once the moves are made, so that one which fails leaves them working.
    const moves = admitted.filter(({ op }) => op === 'move');
    if (moves.length > 0 && !this.hasMoved) {
      this.hasMoved = true;
      const problems = plan.problems.filter(({ code }) => code === 'breaks-own-file');
      await this.step(() => ({ actions: moves, problems }));
      const outcome = await this.converge(mayRepeat);
      // After a dry run, the items are still where they were.
      return this.request.dryRun ? { ...outcome, survey, plan } : outcome;
    }
    const actions = moves.length > 0 ? admitted.filter(({ op }) => op !== 'move') : admitted;
    const carried = actions.filter((action) => action.op === 'put' && action.adoptsEdit);
    // An edit carried into the store makes the other copies stale, so the rest is planned again.
    if (carried.length > 0 && mayRepeat && !this.request.dryRun) {
      await this.perform(carried, 'place');
      return this.converge(false);
    }
    const earlier = this.changes.length;
    const complete = (await this.perform(actions, 'place')) && actions.length === plan.actions.length;
    const done = this.changes.slice(earlier);
    // The daemon updates an existing record only along with its own changes, because a changed file can block a
    // checkout.
    const mayRecord = this.request.origin === 'command' || (survey.record?.text && this.changes.length > 0);
    if (mayRecord) {
      survey.record?.addDigests();
      await this.perform(planRecord(survey, plan, done), 'place');
    }
    const run = this.request.dryRun ? undefined : await this.finish(survey, plan, complete);
    const moved = done.some(({ op }) => op === 'move');
    const ofVersions = await this.keepVersions(moved && !this.request.dryRun ? await this.survey() : survey, run);
    return {
      changes: this.changes,
      problems: [...this.problems, ...plan.problems, ...ofVersions],
      run,
      reusable: { store: survey.store, state: this.state, caches: this.caches },
      survey,
      plan,
      caches: this.caches,
    };
  }

  private get isSecondRun(): boolean {
    return !this.transaction && isRecent(this.mark);
  }

  private keepVersions(survey: Survey, run: number | undefined): Promise<Problem[]> {
    const { dryRun, prune, removes, isQuiet } = this.request;
    const { trees } = this.caches;
    const facts = { confirmed: prune || removes, isQuiet, run, trees, isSecondRun: this.isSecondRun };
    return dryRun ? this.versioning.look(survey, facts) : this.versioning.after(survey, facts);
  }

  private async finish(survey: Survey, plan: Plan, complete: boolean): Promise<number | undefined> {
    const next = bookkeeping(survey, plan, complete && !this.request.remembersLost?.());
    const inUse = this.loaded.status !== 'missing' || survey.store.exists || survey.layers.shared.exists;
    const outdated = inUse && isOutdated(this.state, next);
    const placed = [...placements(survey, plan.decided)];
    const bookkeepingDue =
      outdated || placed.length + plan.records.size + plan.claims.claim.length + plan.claims.release.length > 0;
    let run: number | undefined;
    if (this.transaction || bookkeepingDue || !isUndisturbed(this.host, this.mark)) {
      const transaction = await this.lock();
      Object.assign(transaction.state, next);
      for (const [path, manifest] of plan.records) {
        if (manifest === undefined) delete transaction.state.copies[path];
        else transaction.state.copies[path] = manifest;
      }
      for (const [path, record] of placed) notePlaced(transaction.state, path, record);
      transaction.claims.change(plan.claims);
      run = transaction.commit();
    }
    // We changed git's ignore file, so refresh the cached answer now. Otherwise the next run would have to write.
    if (this.changes.some(({ path }) => path === survey.exclude?.file.path)) readIgnored(survey, this.caches);
    if (this.changes.length > 0) for (const renew of survey.cacheRenewals) renew();
    // Caching a root changes its times, which the daemon would take for a reason to watch it afresh.
    for (const { path: root } of this.request.origin === 'command' ? survey.roots : []) {
      const touches = (action: Action): boolean =>
        isInside(action.path, root) || (action.op === 'move' && isInside(action.from, root));
      if (this.changes.some(touches)) rememberRoot(root, this.caches.roots);
    }
    // Don't write just to update the cache: a second run should change nothing.
    this.caches.save(this.isSecondRun ? WORTH_CACHING : 1);
    return run;
  }

  async run(): Promise<Outcome> {
    if (this.loaded.status === 'corrupt') {
      const message =
        'The record of what skills-sync wrote is damaged. Copies that differ from the store count as conflicts until it is rebuilt.';
      this.problems.push({
        code: 'state-corrupt',
        severity: 'warning',
        path: scopeFolder(this.host, this.scope),
        message,
        fix: '`skills-sync sync` rebuilds it.',
      });
    }
    await this.checkConfig();
    await this.followRenames();
    if ((await this.currentSetup()).store.skills.some(({ offIn }) => offIn)) {
      const { keepParkedOff } = await import('../kinds/skills/parked.ts');
      await this.step(({ setup }) => keepParkedOff(setup, this.state));
    }
    for (const proposer of this.request.steps ?? []) if (!(await this.step(proposer))) break;
    // A pull renames too, and brings no personal switch along.
    if (this.changes.some(({ op }) => op === 'move')) await this.followRenames();
    const { store, layers } = await this.currentSetup();
    if (layers.shared.config.store !== undefined && realPath(standardStore(this.scope)) !== store.real) {
      const { proposeStoreLink } = await import('./store-link.ts');
      await this.step(async ({ setup, survey }) => {
        const { actions = [], problems } = proposeStoreLink(setup, this.state);
        const admitted = (await this.request.admit?.(actions, await survey())) ?? actions;
        // If any move is held back, there is no room for the link, so do none of it.
        return { actions: admitted.length === actions.length ? actions : [], problems };
      });
    }
    return this.converge(true);
  }
}

/** Observes and plans, and changes nothing. */
export async function look(
  host: Host,
  scope: Scope,
  reusable?: Reusable,
  only?: ReadonlySet<string>,
): Promise<Planned> {
  const caches = reusable?.caches ?? new Caches(host, scope);
  const setup = await loadSwitchedSetup(caches, host, scope, undefined, reusable?.store);
  const survey = await observe(setup, reusable?.state ?? loadState(host, scope).state, { caches, only });
  return { survey, plan: makePlan(survey), caches };
}

/** How things stand after a run, whose own survey is from before its mirrors were written. */
export async function lookAfter(outcome: Outcome, only?: ReadonlySet<string>): Promise<Planned> {
  const { site, scope } = outcome.survey;
  return outcome.run === undefined ? outcome : look(site.host, scope, outcome.reusable, only);
}

/**
 * The one way in: applies a command's own steps, then brings mirrors and switches in line with the config, all as one
 * undoable run. With nothing to do it writes nothing and takes no lock.
 */
export async function reconcile(host: Host, scope: Scope, request: Request): Promise<Outcome> {
  const first = new Reconciliation(host, scope, request);
  try {
    return await first.run().catch((error) => {
      if (!(error instanceof StalePlan)) throw error;
      const second = new Reconciliation(host, scope, request);
      second.transaction = first.transaction;
      return second.run();
    });
  } finally {
    first.transaction?.close();
  }
}
