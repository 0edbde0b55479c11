import { isInBounds } from '../config/scope.ts';
import { Failure, UnknownItem } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { plainSnapshot } from './catalogue.ts';
import { attempt, type Change, refused, type Version, versionOf } from './change.ts';
import { blobOf, fingerprintOf } from './content.ts';
import { locateSource } from './lock-file.ts';
import { isSamePin, type Pin } from './lock-format.ts';
import type { Recall } from './merge.ts';
import { Remote } from './remote.ts';
import { findPresent, type Present, type Session } from './session.ts';
import { hasSkill, type Snapshot } from './snapshot.ts';
import { isGitUrl, sourceKey } from './spec.ts';
import { readSkills, type Take } from './take.ts';

/** A skill that the lock names. */
export interface Pinned {
  name: string;
  pin: Pin;
  present?: Present;
}

/** One source, opened once for all the pinned skills that come from it. */
export class Supplier {
  private readonly readers = new Map<Snapshot, Take>();
  private plain?: Promise<Snapshot>;

  constructor(
    private readonly session: Session,
    readonly location: string,
    private readonly skills: readonly Pinned[],
    /** Absent for a plain folder or an archive. */
    readonly remote?: Remote,
  ) {}

  /** The source as `ref` has it now. */
  async latest(ref: string | undefined): Promise<{ snapshot: Snapshot; ref?: string }> {
    if (!this.remote || ref === undefined) {
      this.plain ??= plainSnapshot(this.session, { source: this.location });
      return { snapshot: await this.plain };
    }
    await this.remote.fetch([this.remote.resolve(ref)]);
    return this.remote.snapshotOf(ref);
  }

  /** The source at a pin's commit, unless it no longer has that. */
  async pinned({ commit }: Pin): Promise<Snapshot | undefined> {
    if (commit === undefined) return undefined;
    await this.remote?.fetch([commit]);
    return this.remote?.snapshot(commit);
  }

  async version(snapshot: Snapshot, place: Pin): Promise<Version | undefined> {
    const { path } = place;
    this.session.scratch.progress(`Reading ${path}`);
    if (!hasSkill(snapshot, path)) return undefined;
    // Skills that share a pin's commit or its ref are likely to be wanted from this snapshot too.
    const siblings = this.skills.filter(
      ({ pin }) => pin.commit === snapshot.commit || this.remote?.find(pin.ref ?? '') === snapshot.commit,
    );
    const paths = siblings.map(({ pin }) => pin.path);
    const isSibling = paths.includes(path);
    const take = (isSibling && this.readers.get(snapshot)) || (await readSkills(snapshot, isSibling ? paths : [path]));
    if (isSibling) this.readers.set(snapshot, take);
    return versionOf({ ...place, commit: snapshot.commit }, await take(place));
  }

  /** Finds a file of a pinned version in the source itself. */
  originals(pin: Pin): Recall {
    return async (blob) => {
      const snapshot = await this.pinned(pin);
      const version = snapshot && (await this.version(snapshot, pin));
      return [...(version?.content.values() ?? [])].find((file) => blobOf(fingerprintOf(file)) === blob)?.bytes;
    };
  }
}

/** The named skills of the lock, or all of them. */
export function choosePins({ lock }: Session, names: readonly string[]): [string, Pin][] {
  const unknown = names.find((name) => !lock.pins.has(name));
  if (unknown === undefined) return [...lock.pins].filter(([name]) => names.length === 0 || names.includes(name));
  throw new UnknownItem(unknown, {
    path: lock.file.path,
    message: `"${unknown}" is not in the lock: only skills that came by \`skills-sync add\` are.`,
    fix: `${didYouMean(unknown, [...lock.pins.keys()])}\`skills-sync why\` shows where a skill came from.`,
  });
}

/** Whether a project's lock names a place on this machine, outside the project, that nobody has added here. */
export function isUntrustedLocalSource({ scratch, scope, installed }: Session, { name, pin }: Pinned): boolean {
  if (scope.kind === 'user') return false;
  const known = installed.pins.get(name);
  const followsMore = pin.follow && !(known && isSamePin(known, { ...known, follow: pin.follow }));
  if (known?.source === pin.source && known.path === pin.path && !followsMore) return false;
  if (isGitUrl(pin.source)) return /^file:/i.test(pin.source);
  return !isInBounds(scope, locateSource(scratch.host, scope, pin.source));
}

export function untrustedLocalSource({ lock }: Session, { name, pin }: Pinned): Failure {
  return new Failure({
    code: 'outside-project',
    path: lock.file.path,
    message: `The lock would have "${name}" copied into the project from elsewhere on this machine: ${pin.source} (${pin.path}).`,
    fix: 'If that is what you want, run the command again with --allow-outside.',
  });
}

export interface Strategy {
  /** The change for a skill that needs nothing from its source. */
  withoutSource(skill: Pinned): Change | undefined;
  /** The commits that a skill is likely to need, so that one fetch brings them all. */
  commits(skill: Pinned, remote: Remote): Promise<string[]> | string[];
  fromSource(skill: Pinned, supplier: Supplier): Promise<Change>;
}

async function openSupplier(
  session: Session,
  location: string,
  skills: Pinned[],
  strategy: Strategy,
): Promise<Supplier> {
  if (skills[0]?.pin.commit === undefined) return new Supplier(session, location, skills);
  const remote = await Remote.open(session.scratch, { source: location });
  const commits: string[] = [];
  for (const skill of skills) commits.push(...(await strategy.commits(skill, remote)));
  await remote.fetch(commits);
  return new Supplier(session, location, skills, remote);
}

/** Works out a change for each pinned skill, source by source. A source that fails stops only its own skills. */
export async function planPinned(session: Session, pins: [string, Pin][], strategy: Strategy): Promise<Change[]> {
  const changes: Change[] = [];
  const groups = new Map<string, { location: string; skills: Pinned[] }>();
  for (const [name, pin] of pins) {
    try {
      const skill = { name, pin, present: findPresent(session, name, pin) };
      const change = strategy.withoutSource(skill);
      const location = locateSource(session.scratch.host, session.scope, pin.source);
      const key = `${pin.commit === undefined} ${sourceKey(location)}`;
      if (change) changes.push(change);
      else groups.set(key, { location, skills: [...(groups.get(key)?.skills ?? []), skill] });
    } catch (error) {
      changes.push(refused(name, error, session.store.path));
    }
  }
  for (const { location, skills } of groups.values()) {
    const supplier = openSupplier(session, location, skills, strategy);
    for (const skill of skills) {
      changes.push(await attempt(session, skill.name, async () => strategy.fromSource(skill, await supplier)));
    }
  }
  return changes.sort((a, b) => (a.skill < b.skill ? -1 : 1));
}
