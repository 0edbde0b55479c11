import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { recoverKilledRun } from '../apply/transaction.ts';
import { userScope } from '../config/scope.ts';
import { setKey } from '../formats/entries.ts';
import type { Proposer } from '../observe/proposal.ts';
import { type Action, editFile, partsOf } from '../plan/action.ts';
import { rename } from '../platform/rename.ts';
import { type Files, writeContent } from '../sources/content.ts';
import type { GitCall } from '../sources/git.ts';
import type { Scratch } from '../sources/scratch.ts';
import type { Spec } from '../sources/spec.ts';
import { look, reconcile } from '../sync/reconcile.ts';
import type { Outcome, Planned, Request } from '../sync/request.ts';
import { isGone, makePrivateFolder } from '../system/files.ts';
import { groupBy } from '../system/group.ts';
import { acquireLock } from '../system/lock.ts';
import { Failure, type Problem, toProblem } from '../system/problem.ts';
import { someOf } from '../system/words.ts';
import { Shelf } from '../versions/shelf.ts';
import { Base } from './base.ts';
import { receiveConfig, sendConfig } from './config.ts';
import { forgetMissing, refuseEmptiedRemote, refuseEmptiedStore } from './emptied.ts';
import {
  clashProblem,
  type LastExchange,
  type OpenClash,
  readLastExchange,
  remotePath,
  writeLastExchange,
} from './memory.ts';
import { clashingPins, receivePins, sendPins } from './pins.ts';
import { Receiver } from './receive.ts';
import { Repository, type Tip } from './repository.ts';
import { Incoming, Outgoing, type Round } from './round.ts';
import { sendParcels } from './send.ts';

const PUSH_ATTEMPTS = 8;
const LOCK_PATIENCE_MS = 150_000;

export interface ExchangeOptions extends Pick<Round, 'choice' | 'allowsOutsidePaths'> {
  remote: Spec;
  request: Request;
  /** `join` is `init --from`: a pull that also fetches the items that this machine had and lost. */
  action: 'pull' | 'push' | 'join';
  /** Steps to take after the pull, in the same run. The request's own steps come before the pull. */
  laterSteps?: Proposer[];
  /** Writes the remote's address into the config. */
  savesUrl?: boolean;
  /** Called before a pull changes any file, and again once it has finished. */
  onWriting?(isFinished: boolean): void;
  /** Whether what these files and folders hold may be sent yet. */
  maySend?: (places: readonly string[]) => boolean;
  watch?: GitCall['watch'];
}

export interface Exchanged extends Pick<Outgoing, 'sent' | 'staying'> {
  outcome: Outcome;
}

export function stayingProblems({ staying }: Exchanged, path: string): Problem[] {
  return [...groupBy(staying, ({ reason }) => reason)].map(([reason, files]) => ({
    code: 'stays-home',
    severity: 'note',
    path,
    message: `Not pushed, because ${reason}: ${someOf(
      files.map((file) => file.path),
      10,
    )}.`,
    fix: 'If your other machines need it, put it there by hand.',
  }));
}

function writeDraft(draft: string, files: Files): void {
  if (!isGone(draft)) return;
  makePrivateFolder(dirname(draft));
  rmSync(`${draft}.new`, { recursive: true, force: true });
  writeContent(`${draft}.new`, files);
  rename(`${draft}.new`, draft);
}

class Exchange {
  private readonly repository: Repository;
  private readonly base: Base;
  private last: LastExchange;
  private files: Round['files'] = new Map();

  constructor(
    private readonly scratch: Scratch,
    private readonly options: ExchangeOptions,
  ) {
    const { host } = scratch;
    const folder = options.request.dryRun && !options.choice ? scratch.newFolder() : remotePath(host, 'repository');
    this.repository = new Repository(scratch, folder, options.remote, options.watch);
    this.base = new Base(host, options.request.dryRun);
    this.last = readLastExchange(host);
  }

  private note(news: Partial<LastExchange>): void {
    this.last = { ...this.last, ...news };
    if (!this.options.request.dryRun) writeLastExchange(this.scratch.host, this.last);
  }

  private round({ survey, caches }: Pick<Planned, 'survey' | 'caches'>): Round {
    const { scratch, repository, files, base, options } = this;
    return {
      scratch,
      repository,
      files,
      base,
      survey,
      trees: caches.trees,
      choice: options.choice,
      allowsOutsidePaths: options.allowsOutsidePaths,
      isUnattended: options.request.origin === 'daemon',
    };
  }

  /** A clash is settled against what the last exchange saw, without the network. */
  private async fetch(): Promise<Tip> {
    const { repository, base, options, last } = this;
    const tip = (options.choice && last.tip) || (await repository.fetch());
    const { source: path } = options.remote;
    if (!tip.commit && options.action !== 'push') {
      const fix = 'Run `skills-sync push` on a machine that has your items.';
      throw new Failure({ code: 'remote-emptied', path, message: 'The remote is empty, so nothing was pulled.', fix });
    }
    this.files = await repository.list(tip);
    const { sending } = last;
    const hasArrived = sending !== undefined && (await repository.descendsFrom(tip, sending.commit));
    // The remote is new or was rewritten. Forget the base, or every item that it lacks would count as removed.
    if (!last.tip?.commit || !(await repository.descendsFrom(tip, last.tip.commit))) base.forget();
    base.write(hasArrived ? sending.agreements : []);
    this.note({ tip, sending: undefined });
    if (!options.request.prune) refuseEmptiedRemote({ base, files: this.files, repository });
    return tip;
  }

  private readonly checkStore: Proposer = async ({ survey, caches }) => {
    const { action, request } = this.options;
    if (action === 'pull' || request.prune) return {};
    (action === 'join' ? forgetMissing : refuseEmptiedStore)(this.round({ survey: await survey(), caches }));
    return {};
  };

  private readonly saveUrl: Proposer = ({ setup: { layers } }) => {
    const { savesUrl, remote } = this.options;
    const layer = layers.local?.config.remote?.url === undefined ? layers.shared : layers.local;
    if (!savesUrl || layer.config.remote?.url === remote.source) return {};
    return { actions: [editFile(layer.file, 'set remote', [setKey(['remote', 'url'], remote.source)])] };
  };

  private async planIncoming(round: Round): Promise<Incoming> {
    const incoming = new Incoming();
    const orReport = (error: unknown): undefined =>
      void incoming.problems.push(toProblem(error, this.options.remote.source));
    const waiting = await clashingPins(round, incoming).catch(orReport);
    const left = new Set(waiting);
    await new Receiver(round, incoming).plan(left);
    if (waiting) await receivePins(round, incoming, left);
    await receiveConfig(round, incoming).catch(orReport);
    return incoming;
  }

  private async pull(): Promise<Outcome> {
    const { scratch, base, options } = this;
    const { dryRun } = options.request;
    let incoming = new Incoming();
    let isWriting = false;
    const earlier: Problem[] = [];
    const receiving =
      (isFirst: boolean): Proposer =>
      async ({ survey, caches }) => {
        if (!isFirst && (dryRun || !incoming.needsAnotherLook)) return {};
        base.reload();
        // The next look cannot tell again what this one has taken away.
        earlier.push(...incoming.problems.filter(({ code }) => code === 'stays-home'));
        incoming = await this.planIncoming(this.round({ survey: await survey(), caches }));
        const subjects = new Set(incoming.actions.flatMap(partsOf).map(({ subject }) => subject));
        base.write(incoming.agreements.filter(({ subject }) => !subjects.has(subject)));
        isWriting ||= incoming.actions.length > 0;
        if (isWriting) options.onWriting?.(false);
        const actions: Action[] = [...incoming.actions, ...base.actions(incoming.agreements)];
        return { actions, atomic: true };
      };
    const steps = [
      this.checkStore,
      ...(options.request.steps ?? []),
      receiving(true),
      receiving(false),
      receiving(false),
      this.saveUrl,
      ...(options.laterSteps ?? []),
    ];
    const outcome = await reconcile(scratch.host, userScope(scratch.host), {
      ...options.request,
      prune: false,
      mendsConfig: options.action === 'join',
      steps,
    }).finally(() => isWriting && options.onWriting?.(true));
    base.reload();
    for (const { draft, files } of dryRun ? [] : incoming.clashes) if (draft && files) writeDraft(draft, files);
    const clashes = incoming.clashes.map(({ id, path, cause, draft }) => ({ id, path, cause, draft }));
    const hasFailed = ({ id }: OpenClash): boolean =>
      [...incoming.problems, ...outcome.problems].some(({ skill, severity }) => skill === id && severity === 'error');
    const unsettled = this.last.clashes.filter((old) => hasFailed(old) && !clashes.some(({ id }) => id === old.id));
    this.note({ clashes: [...clashes, ...unsettled] });
    const own = new Map([...earlier, ...incoming.problems].map((problem) => [problem.path + problem.message, problem]));
    return { ...outcome, problems: [...own.values(), ...clashes.map(clashProblem), ...outcome.problems] };
  }

  private async planOutgoing(problems: Problem[]): Promise<Outgoing> {
    const { host } = this.scratch;
    const round = this.round(await look(host, userScope(host)));
    const outgoing = new Outgoing();
    const orReport = (error: unknown): void => {
      const problem = toProblem(error, this.options.remote.source);
      if (!problems.some(({ message }) => message === problem.message)) outgoing.problems.push(problem);
    };
    // Nobody may have noticed the loss yet, so the daemon does not pass it on.
    const lost = round.isUnattended ? new Shelf(host, userScope(host)).lost : [];
    const waiting = await sendParcels(
      round,
      outgoing,
      [...this.last.clashes, ...lost].map(({ id }) => id),
    );
    await sendPins(round, outgoing, waiting).catch(orReport);
    await sendConfig(round, outgoing).catch(orReport);
    return outgoing;
  }

  private async send(tip: Tip, { files, agreements, sent }: Outgoing): Promise<boolean> {
    const phrases = ['add', 'update', 'remove'].flatMap((verb) => {
      const ids = [...new Set(sent.flatMap(({ id, change }) => (change === verb ? id : [])))];
      return ids.length > 0 ? `${verb} ${someOf(ids, 3)}` : [];
    });
    const message = phrases.join('; ').replace(/^./, (letter) => letter.toUpperCase());
    const commit = await this.repository.commit(tip, message, files);
    this.note({ sending: { commit, agreements } });
    if (!(await this.repository.push(tip, commit))) return false;
    this.base.reload();
    this.base.write(agreements);
    this.note({ tip: { ...tip, commit }, sending: undefined });
    return true;
  }

  async run(): Promise<Exchanged> {
    const { action, request, remote, maySend } = this.options;
    const changes: Action[] = [];
    for (let attempt = 1; attempt <= PUSH_ATTEMPTS; attempt++) {
      const tip = await this.fetch();
      const pulled = await this.pull();
      changes.push(...pulled.changes);
      const outcome = { ...pulled, changes };
      if (action !== 'push') return { outcome, sent: [], staying: [] };
      const outgoing = await this.planOutgoing(outcome.problems);
      outcome.problems.push(...outgoing.problems);
      const { sent, staying } = outgoing;
      if (sent.length === 0 || maySend?.(outgoing.places) === false) return { outcome, sent: [], staying };
      if (request.dryRun || (await this.send(tip, outgoing))) return { outcome, sent, staying };
      await setTimeout(Math.random() * 50 * attempt);
    }
    const message = `It moved on before each of ${PUSH_ATTEMPTS} tries to push.`;
    throw new Failure({
      code: 'remote-unreachable',
      path: remote.source,
      message,
      fix: 'Run `skills-sync push` again.',
    });
  }
}

/** Merges the remote's changes into the user scope, as one undoable run. A push then sends this machine's own. */
export async function exchange(scratch: Scratch, options: ExchangeOptions): Promise<Exchanged> {
  const { host } = scratch;
  if (options.request.dryRun) return new Exchange(scratch, options).run();
  const path = remotePath(host, 'lock');
  const release = await acquireLock(path, LOCK_PATIENCE_MS);
  if (!release) {
    const fix = 'Wait for it, or end it, and run the command again.';
    throw new Failure({ code: 'locked', path, message: 'Another push or pull has been running for minutes.', fix });
  }
  try {
    await recoverKilledRun(host, userScope(host), options.request);
    return await new Exchange(scratch, options).run();
  } finally {
    release();
  }
}
