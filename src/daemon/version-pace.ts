import type { Problem } from '../system/problem.ts';
import type { Hold } from './holds/hold.ts';
import { untilQuiet } from './holds/quiet.ts';

const QUIET = 1000;
/** An item that never stops changing gets a version this often. */
const LONGEST_WAIT = 60_000;
/** After this many versions within an hour, as of a skill that writes a log, the next ones are spaced out. */
const BUSY = 30;
const BUSY_GAP = 600_000;
const HOUR = 3_600_000;

/** Only the pass that first sees a rename can report `stale-toggle`, and that pass may change nothing. */
const isAboutVersions = ({ code }: Problem): boolean =>
  ['item-lost', 'stale-toggle'].includes(code) || code.startsWith('version');

/** Decides when the daemon saves a version, and when it reports a loss. */
export class VersionPace {
  /** Of the current pass. */
  holds: Hold[] = [];
  private readonly waitingSince = new Map<string, number>();
  private readonly savedAt = new Map<string, number[]>();
  /** When each notice appeared, or undefined once it is logged. */
  private noticed = new Map<string, number | undefined>();

  readonly isQuiet = (id: string, changedAt: number): boolean => {
    const now = Date.now();
    const since = this.waitingSince.get(id) ?? now;
    const saves = (this.savedAt.get(id) ?? []).filter((time) => time <= now && now - time < HOUR);
    const gap = saves.length >= BUSY ? untilQuiet(saves.at(-1) ?? 0, BUSY_GAP, now) : undefined;
    const hold = gap ?? (now - since < LONGEST_WAIT ? untilQuiet(changedAt, QUIET, now) : undefined);
    if (hold) {
      this.waitingSince.set(id, since);
      this.holds.push(hold);
      return false;
    }
    this.waitingSince.delete(id);
    this.savedAt.set(id, [...saves, now]);
    return true;
  };

  /**
   * Filters a pass's problems. A skill may vanish briefly while it is saved, so a loss is reported only once it lasts.
   */
  sort(problems: readonly Problem[]): { news: Problem[]; others: Problem[] } {
    const now = Date.now();
    const noticed: typeof this.noticed = new Map();
    const news = problems.filter(isAboutVersions).filter(({ code, path, message }) => {
      const key = `${path}\0${message}`;
      const since = this.noticed.has(key) ? this.noticed.get(key) : now;
      const hold = since !== undefined && code === 'item-lost' ? untilQuiet(since, QUIET, now) : undefined;
      if (hold) this.holds.push(hold);
      noticed.set(key, hold && since);
      return since !== undefined && !hold;
    });
    this.noticed = noticed;
    return { news, others: problems.filter((problem) => !isAboutVersions(problem)) };
  }
}
