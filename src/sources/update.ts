import { SKILL_FILE } from '../store/scan.ts';
import { Failure, type Problem, type ProblemCode } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import { baseFileFinder, type Change, newSkill, updatedSkill, type Version } from './change.ts';
import { blobOf, editedPaths } from './content.ts';
import { notInstalled } from './lock-file.ts';
import { isSamePin, type Pin } from './lock-format.ts';
import { newNeeds, refuseNamesakes } from './needed-skills.ts';
import { CheckedSources, type Newcomers } from './newcomers.ts';
import {
  choosePins,
  isUntrustedLocalSource,
  type Pinned,
  planPinned,
  type Supplier,
  untrustedLocalSource,
} from './pinned.ts';
import type { Remote } from './remote.ts';
import type { Session } from './session.ts';
import type { Snapshot } from './snapshot.ts';
import { SourceTree } from './source-tree.ts';
import { traceSkill } from './trace.ts';
import { UnchangedPins } from './unchanged.ts';

export interface UpdateOptions {
  names: string[];
  /** Follow this ref from now on. */
  ref?: string;
  allowOutside?: boolean;
  /** Offer the skills that the sources have gained. */
  follow?: boolean;
}

function remark(
  { name, pin }: Pinned,
  code: ProblemCode,
  severity: Problem['severity'],
  message: string,
  fix: string,
): Problem {
  return { code, severity, path: pin.source, skill: name, message, fix };
}

/**
 * The skill's newest version. One that was installed unadapted stays so while its files are the same, and if adapting
 * it would fail or drop nested skills.
 */
async function latestVersion(supplier: Supplier, snapshot: Snapshot, pin: Pin): Promise<Version | undefined> {
  const holdsOthers = pin.path === '.' && [...pin.files.keys()].some((path) => path.endsWith(`/${SKILL_FILE}`));
  const asBefore = supplier.version(snapshot, pin);
  const isSame = (await asBefore.catch(() => undefined))?.pin.digest === pin.digest;
  if (holdsOthers || pin.completed || isSame) return asBefore;
  return supplier.version(snapshot, { ...pin, completed: true }).catch(() => asBefore);
}

class Update {
  readonly checkedSources = new CheckedSources();

  constructor(
    private readonly session: Session,
    private readonly options: UpdateOptions,
    private readonly unchanged: UnchangedPins,
  ) {}

  private needsProof(skill: Pinned): boolean {
    return !this.options.allowOutside && isUntrustedLocalSource(this.session, skill);
  }

  private isCurrent({ name, pin, present }: Pinned, remote: Remote | undefined): boolean {
    const { ref = pin.ref } = this.options;
    if (!present || !isSamePin(present.base, pin) || ref === undefined || ref !== pin.ref) return false;
    if ((this.options.follow || pin.follow) && ref !== pin.commit) return false;
    const latest = ref === pin.commit ? ref : remote?.find(ref);
    return latest === pin.commit || this.unchanged.isSameAt(name, pin, latest);
  }

  private async keptOriginal({ present }: Pinned, path: string): Promise<Buffer | undefined> {
    const fingerprint = present?.base.files.get(path);
    return present && fingerprint ? baseFileFinder(this.session, present)(blobOf(fingerprint)) : undefined;
  }

  withoutSource(skill: Pinned): Change | undefined {
    const { name, pin, present } = skill;
    if (!present && this.options.names.length === 0) {
      return { skill: name, state: 'missing', problems: [notInstalled(this.session.lock, name)], from: pin };
    }
    if (this.isCurrent(skill, undefined)) return { skill: name, state: 'current', problems: [], from: pin };
    if (pin.commit !== undefined) return undefined;
    if (this.needsProof(skill)) throw untrustedLocalSource(this.session, skill);
    if (this.options.ref === undefined) return undefined;
    const fix = `Run ${commandFor('remove', name)}, then add it with --ref.`;
    throw new Failure({
      code: 'bad-source',
      path: pin.source,
      message: `"${name}" came from a plain folder or an archive, which has no refs.`,
      fix,
    });
  }

  async commits(skill: Pinned, remote: Remote): Promise<string[]> {
    const { pin, present } = skill;
    const latest = remote.find(this.options.ref ?? pin.ref ?? '');
    if (!latest || this.isCurrent(skill, remote)) return [];
    const wanted = [latest, this.needsProof(skill) ? pin.commit : undefined];
    for (const path of present ? editedPaths(present.content, present.base.files) : []) {
      if (!(await this.keptOriginal(skill, path))) wanted.push(present?.base.commit);
    }
    return wanted.filter((commit) => commit !== undefined);
  }

  /** Follows a skill that upstream moved or renamed. */
  private async moved(skill: Pinned, supplier: Supplier, now: Snapshot): Promise<string | undefined> {
    const { name, pin, present } = skill;
    const text = (
      (await this.keptOriginal(skill, SKILL_FILE)) ??
      present?.content.get(SKILL_FILE)?.bytes ??
      ''
    ).toString();
    const offer = await traceSkill(now, { name, path: pin.path, text, before: await supplier.pinned(pin) });
    const isTaken = [...this.session.lock.pins.values()].some(
      ({ source, path }) => source === pin.source && path === offer?.path,
    );
    return isTaken ? undefined : offer?.path;
  }

  /** Throws if a skill in the store has the name of one that this version needs, but will not have its files. */
  private async checkNeeds(to: Version, snapshot: Snapshot): Promise<void> {
    if (!to.needs?.size) return;
    const { session, options } = this;
    const updated = options.names.length > 0 ? options.names : [...session.lock.pins.keys()];
    await refuseNamesakes(session, await SourceTree.of(snapshot), to, { updated });
  }

  private async changeTo(
    { name, pin, present }: Pinned,
    supplier: Supplier,
    snapshot: Snapshot,
    latest: Version,
  ): Promise<Change> {
    if (!present) return newSkill(this.session, name, latest);
    // What the skill has done without so far holds up no update, and is not brought back.
    const to = { ...latest, needs: newNeeds(latest, present.skill) };
    await this.checkNeeds(to, snapshot);
    const recall = baseFileFinder(this.session, present, supplier.originals(present.base));
    const change = await updatedSkill(this.session, present, to, recall);
    // A new commit id alone would be a change to commit and review in every lock, for nothing.
    const isSame = isSamePin(present.base, pin) && isSamePin({ ...to.pin, commit: pin.commit }, pin);
    if (!isSame || change.put) return change;
    if (to.pin.commit !== undefined) this.unchanged.note(name, pin, to.pin.commit);
    return { skill: name, state: 'current', problems: [], from: pin };
  }

  async fromSource(skill: Pinned, supplier: Supplier): Promise<Change> {
    const { name, pin } = skill;
    if (this.isCurrent(skill, supplier.remote)) return { skill: name, state: 'current', problems: [], from: pin };
    if (this.needsProof(skill)) {
      const pinned = await supplier.pinned(pin);
      if (!pinned || (await supplier.version(pinned, pin))?.pin.digest !== pin.digest)
        throw untrustedLocalSource(this.session, skill);
    }
    const { snapshot, ref } = await supplier.latest(this.options.ref ?? pin.ref);
    if (!this.needsProof(skill)) this.checkedSources.note(skill, supplier, snapshot, ref);
    const inPlace = await latestVersion(supplier, snapshot, { ...pin, ref });
    if (inPlace) return this.changeTo(skill, supplier, snapshot, inPlace);

    const path = await this.moved(skill, supplier, snapshot);
    const to = path === undefined ? undefined : await latestVersion(supplier, snapshot, { ...pin, ref, path });
    if (!to) {
      const message = `"${name}" is no longer there (${pin.path}). Your copy and its pin stay.`;
      const problem = remark(
        skill,
        'gone-upstream',
        'warning',
        message,
        `To drop it, run ${commandFor('remove', name)}.`,
      );
      return { skill: name, state: 'gone', problems: [problem], from: pin };
    }
    const change = await this.changeTo(skill, supplier, snapshot, to);
    const message = `"${name}" has moved from ${pin.path} to ${path}. It keeps its name here, and so its switches.`;
    const fix = `To have it under upstream's name, run ${commandFor('remove', name)} and add it again.`;
    return { ...change, problems: [...change.problems, remark(skill, 'moved-upstream', 'note', message, fix)] };
  }
}

/** Brings pinned skills to what their refs name now. */
export async function planUpdate(
  session: Session,
  options: UpdateOptions,
): Promise<Newcomers & { unchanged: UnchangedPins }> {
  const unchanged = new UnchangedPins(session);
  const update = new Update(session, options, unchanged);
  const changes = await planPinned(session, choosePins(session, options.names), update);
  const newcomers = await update.checkedSources.newcomers(session, changes, options.follow);
  return { ...newcomers, unchanged, changes: [...changes, ...newcomers.changes] };
}
