import type { RunLabel } from '../history/runs.ts';
import type { About, Action } from '../plan/action.ts';
import type { Plan } from '../plan/plan.ts';
import type { Setup, Survey } from '../plan/survey.ts';
import { type State } from '../plan/survey.ts';
import { type Store } from '../skills/store.ts';
import type { Problem } from '../system/problem.ts';
import type { Caches } from './caches.ts';
import type { Progress } from './transaction.ts';

export interface Proposal {
  actions?: Action[];
  problems?: Problem[];
  /** All is staged before the first rename, and a kill among the renames is taken back. No action may build on another. */
  atomic?: boolean;
}

export interface StepContext {
  setup: Setup;
  caches: Caches;
  /** Observes the disk as this step finds it. */
  survey: () => Promise<Survey>;
}

/** A command's own changes. It must only read, and may be asked twice. */
export type Proposer = (context: StepContext) => Proposal | Promise<Proposal>;

export interface Request extends RunLabel {
  /** Applied in order, each seeing the result of the last, before mirrors and toggles are planned. */
  steps?: Proposer[];
  dryRun?: boolean;
  prune?: boolean;
  /** Chooses which of the planned actions to apply now. */
  admit?(actions: Action[], survey: Survey): Action[] | Promise<Action[]>;
  /** Whether skills that have left the store go on counting towards a wipe, after their mirrors have gone. */
  remembersLost?(): boolean;
  progress?: Progress;
}

/** One look at the disk, and the plan made from it. */
export interface Sight {
  survey: Survey;
  plan: Plan;
  caches: Caches;
}

/** What a run has read and left standing, for a look right after it. Far smaller than its survey. */
export interface Known {
  store: Store;
  state: State;
  caches: Caches;
}

/** Its sight is the last one, taken before the plan was applied. */
export interface Outcome extends Sight {
  /** What was done or, in a dry run, would be. */
  changes: Action[];
  problems: (Problem & About)[];
  known: Known;
  /** The history entry, if anything changed. */
  run?: number;
}
