import { basename, join } from 'node:path';
import type { Logger } from 'pino';
import { projectScope, type Scope, userScope } from '../config/scope.ts';
import type { Proposer } from '../observe/proposal.ts';
import type { Action } from '../plan/action.ts';
import { partsOf } from '../plan/action.ts';
import { explainDenial } from '../platform/privacy.ts';
import { hasState, STATE_FILE, scopeFolder } from '../state/state.ts';
import { reconcile } from '../sync/reconcile.ts';
import { followProject } from '../sync/renames.ts';
import type { Outcome } from '../sync/request.ts';
import { isGone } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { type Problem, toProblem } from '../system/problem.ts';
import { someOf } from '../system/words.ts';
import { adoptingQuietSkills } from './adoption.ts';
import { Gate } from './gate.ts';
import type { ScopeReport } from './heartbeat.ts';
import type { Target } from './interests.ts';
import { type Job, type Passed, RESCAN_INTERVAL } from './scheduler.ts';
import { searchTargets, targetsOf } from './targets.ts';
import { VersionPace } from './version-pace.ts';

const MOST_REPORTED = 100;

/** The scope is not managed: it has no config, was never synced, or has been ejected. */
class NotServed extends Error {}

function summarise(changes: readonly Action[]): string {
  const byVerb = new Map<string, Set<string>>();
  for (const action of changes) {
    for (const { verb, subject, tool } of partsOf(action)) {
      const what = tool ? `${verb} (${tool})` : verb;
      byVerb.set(what, (byVerb.get(what) ?? new Set<string>()).add(subject ?? basename(action.path)));
    }
  }
  return [...byVerb].map(([what, names]) => `${what}: ${someOf([...names])}`).join('; ');
}

/** Turns even a bug into a problem, so that the other scopes are still served. */
export function problemOf(error: unknown, path: string): Problem {
  try {
    return toProblem(error, path);
  } catch {
    const fix = 'Run `skills-sync sync` there to see the whole error.';
    return { code: 'daemon-error', severity: 'error', path, message: String(error), fix };
  }
}

/** Keeps one scope in step. */
export class Keeper implements Job {
  /** Absent while the scope is not served. */
  report?: ScopeReport;
  private readonly folder: string;
  private readonly gate: Gate;
  private readonly pace = new VersionPace();
  /** From the last pass that got as far as a survey. */
  private targets: Target[] = [];
  private rescanIn = RESCAN_INTERVAL;

  constructor(
    private readonly host: Host,
    private readonly known: Pick<Scope, 'kind' | 'root'>,
    private readonly log: Logger,
    private lastRepair: ScopeReport['lastRepair'],
  ) {
    this.folder = scopeFolder(host, known);
    this.gate = new Gate(this.folder);
  }

  private async reconcile(scope: Scope): Promise<Outcome> {
    const began = Date.now();
    const { gate } = this;
    // Asked again if another command ran meanwhile: that may have been `undo` or `eject`.
    const checkServed: Proposer = ({ setup }) => {
      if (!setup.layers.shared.exists || !hasState(this.folder)) throw new NotServed();
      gate.holds = [];
      return {};
    };
    if (isGone(scope.configFile.path)) throw new NotServed();
    gate.beforePass();
    this.pace.holds = [];
    const outcome = await reconcile(this.host, scope, {
      command: 'watch',
      origin: 'daemon',
      steps: [checkServed, adoptingQuietSkills(gate, began)],
      admit: (actions, survey) => gate.admit(actions, { survey, began }),
      remembersLost: () => gate.losses.areRecent,
      isQuiet: this.pace.isQuiet,
    });
    gate.afterPass(outcome.changes);
    const { news, others } = this.pace.sort(outcome.problems);
    for (const { code, path, message, fix } of news) this.log.warn({ code, path, fix }, message);
    gate.holds.push(...this.pace.holds);
    return { ...outcome, problems: others };
  }

  /** Each problem is logged when it appears, not at every pass. */
  private publish(problems: Problem[]): void {
    const keyOf = ({ code, path, message }: Problem): string => `${code}\0${path}\0${message}`;
    const held = new Map(problems.map((problem) => [keyOf(problem), explainDenial(this.host, problem)]));
    const kept = [...held.values()].slice(0, MOST_REPORTED);
    const logged = new Set(this.report?.held.map(keyOf));
    if (!this.report) this.log.info('Watching.');
    for (const { code, path, line, message, fix, severity } of kept.filter((problem) => !logged.has(keyOf(problem)))) {
      this.log[severity === 'error' ? 'error' : 'warn']({ code, path, line, fix }, message);
    }
    this.report = { lastRepair: this.lastRepair, held: kept };
  }

  private noteChanges({ changes, problems, run }: Outcome): void {
    if (changes.length === 0) return;
    this.lastRepair = { at: new Date().toISOString(), summary: summarise(changes) };
    this.log.info({ run, changes: changes.length }, this.lastRepair.summary);
    for (const { severity, code, path, message, fix } of problems) {
      if (severity !== 'error') this.log.warn({ code, path, fix }, message);
    }
  }

  async pass(): Promise<Passed> {
    const { host, known, gate } = this;
    let awaited: string[] = [];
    let changes: Action[] = [];
    try {
      if (known.kind === 'project') await followProject(host, known.root);
      const scope = known.kind === 'user' ? userScope(host) : projectScope(host, known.root);
      awaited = [scope.configFile.path, ...(scope.localFile ? [scope.localFile.path] : [])];
      const outcome = await this.reconcile(scope);
      const { survey, problems } = outcome;
      changes = outcome.changes;
      this.targets = [...targetsOf(survey), ...searchTargets(scope.root, outcome.caches.lastSearch)];
      const seconds = survey.layers.shared.config.daemon?.rescan_seconds;
      this.rescanIn = seconds === undefined ? RESCAN_INTERVAL : seconds * 1000;
      this.noteChanges(outcome);
      this.publish([
        ...problems.filter(({ severity }) => severity === 'error'),
        ...gate.holds.flatMap(({ problem }) => problem ?? []),
      ]);
    } catch (error) {
      gate.holds = [];
      if (error instanceof NotServed) {
        if (this.report) this.log.info('No longer watching: its config or state is gone.');
        this.report = undefined;
        this.targets = [{ path: join(this.folder, STATE_FILE), reach: 'entry' }];
      } else this.publish([problemOf(error, known.root)]);
    }
    // A rename shows only at the project's own entry in the folder above it.
    if (known.kind === 'project') awaited.push(known.root);
    const entries = new Set([...awaited, ...gate.holds.flatMap(({ wakeOn = [] }) => wakeOn)]);
    const retryIn = gate.holds.reduce(
      (soonest, hold) => Math.min(soonest, hold.retryIn ?? soonest),
      Number.POSITIVE_INFINITY,
    );
    return {
      targets: [...this.targets, ...[...entries].map((path): Target => ({ path, reach: 'entry' }))],
      top: known.root,
      changes,
      retryIn,
      rescanIn: this.rescanIn,
    };
  }
}
