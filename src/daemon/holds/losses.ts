import type { About } from '../../plan/action.ts';
import { partsOf } from '../../plan/action.ts';
import type { Rule } from './hold.ts';

/** A skill may be gone only for the moment of a save, or be the first of many. */
const LOSS_QUIET = 1500;
/** Losses with shorter gaps than this add up towards the halt for a wiped store. */
const LOSS_MEMORY = 600_000;

/** Skills that leave the store. Seen pass by pass, a slow wipe would look like so many single removals. */
export class Losses {
  private lost = new Set<string>();
  private lastLossAt = 0;

  get areRecent(): boolean {
    return Date.now() - this.lastLossAt < LOSS_MEMORY;
  }

  readonly rule: Rule = (_actions, { survey: { state, store }, began }) => {
    const lost = state.skills.filter((id) => !store.byId.has(id));
    if (lost.some((id) => !this.lost.has(id))) this.lastLossAt = Date.now();
    this.lost = new Set(lost);
    const retryIn = Math.min(this.lastLossAt + LOSS_QUIET - began, LOSS_QUIET);
    const isLost = ({ subject }: About): boolean => subject !== undefined && this.lost.has(subject);
    return (action) => (retryIn > 0 && partsOf(action).some(isLost) ? { retryIn } : undefined);
  };
}
