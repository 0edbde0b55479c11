import { join } from 'node:path';
import { scopeFolder } from '../state/state.ts';
import { makePrivateFolder } from '../system/files.ts';
import { type Problem, toProblem } from '../system/problem.ts';
import { readStored, writeStored } from '../system/stored.ts';
import { plural, someOf } from '../system/words.ts';
import { planAdd } from './add.ts';
import type { Change } from './change.ts';
import { choose } from './choose.ts';
import { findOffers, type Offer } from './find.ts';
import { readLock } from './lock-file.ts';
import type { Pin } from './lock-format.ts';
import type { Pinned, Supplier } from './pinned.ts';
import type { Session } from './session.ts';
import { type Snapshot, skillPaths } from './snapshot.ts';
import { sourceKey } from './spec.ts';

/** By source, the paths of the skills that it offered when the user last chose from it. */
export type Seen = Record<string, string[]>;

export interface Newcomers {
  changes: Change[];
  problems: Problem[];
  seen: Seen;
}

const seenFile = ({ scratch, scope }: Session): string => join(scopeFolder(scratch.host, scope), 'offered.json');

export const seenKey = ({ source, ref }: Pick<Pin, 'source' | 'ref'>): string => `${sourceKey(source)}#${ref ?? ''}`;

function readSeen(session: Session): Seen {
  const isValid = ({ sources }: { sources: Seen }): boolean => Object.values(sources).every(Array.isArray);
  return readStored<{ sources: Seen }>(seenFile(session), isValid).data?.sources ?? {};
}

/** Only an aid to telling what is new, so `undo` has no need to take it back. */
export function rememberSeen(session: Session, seen: Seen): void {
  const before = readSeen(session);
  const sources = { ...before };
  // A skill that was once installed is not new again after `remove`.
  for (const pin of readLock(session.scratch.host, session.scope).pins.values()) {
    const key = seenKey(pin);
    const paths = sources[key] === before[key] ? (seen[key] ?? before[key]) : sources[key];
    if (paths) sources[key] = paths.includes(pin.path) ? [...paths] : [...paths, pin.path];
  }
  if (JSON.stringify(sources) === JSON.stringify(before)) return;
  makePrivateFolder(scopeFolder(session.scratch.host, session.scope));
  writeStored(seenFile(session), { sources });
}

interface Sighting {
  pin: Pin;
  supplier: Supplier;
  snapshot: Snapshot;
  ref?: string;
}

/** The sources that an update has looked at, from which it learns of skills that are new there. */
export class CheckedSources {
  private readonly sources = new Map<string, Sighting>();

  note({ pin }: Pinned, supplier: Supplier, snapshot: Snapshot, ref?: string): void {
    const key = seenKey({ source: pin.source, ref }) + JSON.stringify(pin.follow ?? '');
    this.sources.set(key, { pin, supplier, snapshot, ref });
  }

  /** `planned` has the changes to the pinned skills, of which one may have moved to a new path. */
  async newcomers(session: Session, planned: readonly Change[], follows = false): Promise<Newcomers> {
    const found: Newcomers = { changes: [], problems: [], seen: {} };
    const pins = [...session.lock.pins.values(), ...planned.flatMap(({ to }) => to?.pin ?? [])];
    for (const sighting of this.sources.values()) {
      const own = pins.filter(({ source }) => sourceKey(source) === sourceKey(sighting.pin.source));
      await look(session, sighting, { pins: own, planned, follows }, found).catch((error) => {
        found.problems.push({ ...toProblem(error, sighting.pin.source), severity: 'warning' });
      });
    }
    return found;
  }
}

/** What an update has in hand when it looks at one source. */
interface Occasion {
  /** The source's pins, old and new. */
  pins: readonly Pin[];
  planned: readonly Change[];
  follows: boolean;
}

async function look(
  session: Session,
  sighting: Sighting,
  { pins, planned, follows }: Occasion,
  found: Newcomers,
): Promise<void> {
  const { pin, supplier, snapshot, ref } = sighting;
  const key = seenKey({ source: pin.source, ref });
  const seen = readSeen(session)[key] ?? skillPaths((await supplier.pinned(pin)) ?? snapshot);
  found.seen[key] ??= seen;
  const known = new Set([...seen, ...pins.map(({ path }) => path)]);
  const needers = planned.filter(({ to, put, draft }) => to?.needs?.size && (put || draft) && seenKey(to.pin) === key);
  if (needers.length === 0 && skillPaths(snapshot).every((path) => known.has(path))) return;
  const { below = '.', ...wish } = pin.follow ?? {};
  const offers = await findOffers(snapshot, below);
  const choice = await choose(snapshot, offers, wish);
  const isPlanned = (name: string): boolean =>
    [...planned, ...found.changes].some(({ skill, to }) => to && skill === name);
  const isNew = ({ name, path }: Offer): boolean =>
    !known.has(path) && !path.endsWith('.md') && !session.store.byId.has(name);
  const takesNew = follows || pin.follow !== undefined;
  const gained = choice.chosen.filter(isNew);
  const taken = { ...choice, chosen: takesNew ? gained : [] };
  const updating = { updated: planned.map(({ skill }) => skill), needers };
  const { changes } = await planAdd(session, { snapshot, ref, below, offers }, taken, { follow: pin.follow }, updating);
  found.changes.push(...changes.filter(({ skill }) => !isPlanned(skill)));
  const chosen = gained.filter(({ name }) => !isPlanned(name));
  if (takesNew || chosen.length === 0) return;
  found.problems.push({
    code: 'new-upstream',
    severity: 'note',
    path: pin.source,
    message: `It has ${plural(chosen.length, 'new skill')}: ${someOf(
      chosen.map(({ name }) => name),
      10,
    )}.`,
    fix: 'To review and take what is new, run `skills-sync update --follow`.',
  });
}
