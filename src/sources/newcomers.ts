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
      try {
        await bringNeeded(session, sighting, planned, found);
        await look(session, sighting, own, follows, found);
      } catch (error) {
        found.problems.push({ ...toProblem(error, sighting.pin.source), severity: 'warning' });
      }
    }
    return found;
  }
}

/** Adds the skills of this source that the planned versions need and the store lacks. */
async function bringNeeded(
  session: Session,
  { pin, snapshot, ref }: Sighting,
  planned: readonly Change[],
  found: Newcomers,
): Promise<void> {
  for (const { skill, to, put } of planned) {
    if (!put || !to || seenKey(to.pin) !== seenKey({ source: pin.source, ref })) continue;
    const isMissing = ({ name }: Offer): boolean =>
      !session.store.byId.has(name) && ![...planned, ...found.changes].some((change) => change.skill === name);
    const chosen = [...(to.needs?.keys() ?? [])].filter(isMissing);
    if (chosen.length === 0) continue;
    const catalogue = { snapshot, ref, below: '.', offers: await findOffers(snapshot) };
    const { changes } = await planAdd(
      session,
      catalogue,
      { chosen, named: new Set(), passedOver: [], plugins: [] },
      {},
    );
    const unplanned = changes.filter((change) => !found.changes.some((earlier) => earlier.skill === change.skill));
    found.changes.push(...unplanned.map((change) => ({ ...change, neededBy: change.neededBy ?? skill })));
  }
}

async function look(
  session: Session,
  sighting: Sighting,
  pins: Pin[],
  follows: boolean,
  found: Newcomers,
): Promise<void> {
  const { pin, supplier, snapshot, ref } = sighting;
  const key = seenKey({ source: pin.source, ref });
  const seen = readSeen(session)[key] ?? skillPaths((await supplier.pinned(pin)) ?? snapshot);
  found.seen[key] ??= seen;
  const known = new Set([...seen, ...pins.map(({ path }) => path)]);
  if (skillPaths(snapshot).every((path) => known.has(path))) return;
  const { below = '.', ...wish } = pin.follow ?? {};
  const offers = await findOffers(snapshot, below);
  const choice = await choose(snapshot, offers, wish);
  const isNew = ({ name, path }: Offer): boolean =>
    !known.has(path) &&
    !path.endsWith('.md') &&
    !session.store.byId.has(name) &&
    !found.changes.some(({ skill }) => skill === name);
  const chosen = choice.chosen.filter(isNew);
  if (chosen.length === 0) return;
  if (follows || pin.follow) {
    const { changes } = await planAdd(
      session,
      { snapshot, ref, below, offers },
      { ...choice, chosen },
      { follow: pin.follow },
    );
    found.changes.push(...changes);
    return;
  }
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
