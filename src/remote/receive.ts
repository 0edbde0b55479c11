import { hash } from 'node:crypto';
import { basename, join } from 'node:path';
import type { NewCopy } from '../apply/stage.ts';
import { readHolding } from '../observe/holding.ts';
import { ABSENT, type Put } from '../plan/action.ts';
import { CLASHES, clashingFiles, withDraftFiles } from '../sources/clashes.ts';
import {
  blobOf,
  digestOf,
  type Files,
  fingerprintsOf,
  manifestOf,
  readContent,
  writeContent,
} from '../sources/content.ts';
import { type Merged, mergeSkill } from '../sources/merge.ts';
import { checkLayout, isPlainPath } from '../sources/refusals.ts';
import { scopeFolder } from '../state/state.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { isInStore } from '../store/store.ts';
import { isGone } from '../system/files.ts';
import { realPath, realPlace } from '../system/paths.ts';
import { Failure, toProblem } from '../system/problem.ts';
import { EVERYONE } from '../system/readers.ts';
import { commandFor, someOf } from '../system/words.ts';
import { copyTree, readOriginal } from '../trees/copy.ts';
import { withoutNameLine } from '../versions/renames.ts';
import { ignoredFiles } from './ignored-files.ts';
import {
  type AgreedParcel,
  agreedParcels,
  agreedValue,
  isSkillKey,
  nameIn,
  type OwnParcel,
  OwnParcels,
  type Parcel,
  remoteParcels,
  sameFiles,
} from './parcels.ts';
import { Places, refusal, refuseOccupied } from './places.ts';
import type { Incoming, Round } from './round.ts';
import { reasonToStay } from './secrets.ts';
import { keepingIgnored } from './still-ignored.ts';
import { ScriptGuard } from './unattended.ts';

const ITEMS_PER_LOAD = 250;

/** Plans what the remote's changes to skills and files do here. */
export class Receiver {
  private readonly agreed: Map<string, AgreedParcel>;
  private readonly own: OwnParcels;
  private readonly theirs: Map<string, Parcel>;
  private readonly nameClashes: Set<string>;
  private readonly places: Places;
  private readonly scripts?: ScriptGuard;

  constructor(
    private readonly round: Round,
    private readonly incoming: Incoming,
  ) {
    this.agreed = agreedParcels(round.base);
    this.own = new OwnParcels(round.survey, round.trees, this.agreed);
    ({ parcels: this.theirs, nameClashes: this.nameClashes } = remoteParcels(round.files));
    this.places = new Places(round.survey);
    if (round.isUnattended) this.scripts = new ScriptGuard(round.survey);
  }

  private subjectOf(key: string): string {
    return this.own.parcels.get(key)?.subject ?? nameIn(key);
  }

  private agree(key: string, parcel: Parcel | undefined, ownPath?: string, subject = this.subjectOf(key)): void {
    this.incoming.agreements.push({ key, subject, value: parcel && agreedValue(parcel, ownPath ?? parcel.path) });
  }

  private putting(subject: string, verb: string, path: string, content: Files, over?: Files): NewCopy {
    const folder = join(this.round.scratch.newFolder(), basename(path));
    const lone = content.get('');
    if (over && !lone) copyTree(readOriginal(path), folder);
    writeContent(folder, lone ? new Map([['file', lone]]) : content, lone ? undefined : over);
    const from = lone ? join(folder, 'file') : folder;
    const expect: Put['expect'] = over ? { kind: 'content', manifest: manifestOf(over) } : ABSENT;
    // Git does not say who could read it on the other machine. What is here already keeps its own modes.
    const copy = { kind: 'copy', from, readers: over ? EVERYONE : 'owner', keep: [] as string[] } as const;
    return { op: 'put', verb, subject, path, expect, content: copy, inPlace: true };
  }

  private async contentOf(key: string, parcel: Parcel): Promise<Files> {
    if (this.nameClashes.has(key))
      throw refusal(parcel, 'another item there has the same name, case and accents aside.');
    const content = await this.round.repository.read(parcel.files);
    if (isSkillKey(key)) this.checkSkill(parcel, content);
    return content;
  }

  private checkSkill(parcel: Parcel, content: Files): void {
    if (![...content.keys()].every(isPlainPath)) throw refusal(parcel, 'it holds a file with no plain path.');
    try {
      checkLayout(parcel.path, content);
    } catch (error) {
      throw refusal(parcel, toProblem(error, parcel.path).message);
    }
  }

  private clash(key: string, path: string, cause: string, more?: { draft: string; files: Files }): void {
    this.incoming.clashes.push({ id: this.subjectOf(key), path, cause, ...more });
  }

  /** Follows a removal on the remote. Files that were never pushed do not count as edits, and go to the history too. */
  private async remove(key: string, here: OwnParcel, keep: string | undefined): Promise<void> {
    const { survey, repository } = this.round;
    const [content, base] = [readContent(here.real), this.agreed.get(key)];
    const extras = [...content].filter(([path]) => !base?.files.has(path));
    const ignored = await ignoredFiles(survey, repository, extras.length > 0 ? [here] : []);
    const staying = extras.flatMap(([path, file]) => (reasonToStay(here, path, file, ignored) ? path : []));
    const files = new Map([...fingerprintsOf(content)].filter(([path]) => !staying.includes(path)));
    const isEdited = !sameFiles({ ...here, files }, base);
    if (isEdited && !keep) return this.clash(key, here.place, 'it was changed here and removed there');
    this.agree(key, undefined);
    if (isEdited && keep !== 'upstream') return;
    const [path, { subject }] = [realPlace(here.place), here];
    const expect: Put['expect'] =
      path === here.real ? { kind: 'content', manifest: manifestOf(content) } : readHolding(path);
    this.incoming.actions.push({ op: 'put', verb: 'remove', subject, path, expect, content: ABSENT });
    if (staying.length === 0 || path !== here.real) return;
    const message = `"${subject}" was removed on another machine. Its ${someOf(staying)}, which only this one had, went to the history with it.`;
    const fix = `Bring it back with ${commandFor('restore', subject, '--global')}.`;
    this.incoming.problems.push({ code: 'stays-home', severity: 'warning', path, skill: subject, message, fix });
  }

  /** The merge with its clashing files as they now are in the draft. */
  private withHandMerge(merged: Merged, draft: string, name: string): Files {
    const unfinished = (path: string, message: string, fix: string): Failure =>
      new Failure({ code: 'remote-clash', path, message, fix });
    if (isGone(draft))
      throw unfinished(draft, 'The clashing files have changed since the draft was made.', 'Run `skills-sync pull`.');
    const edited = readContent(draft);
    const fix = 'Finish the merge, then run the command again.';
    const stillMarked = (path: string): Failure =>
      unfinished(join(draft, path || name), 'It still holds conflict markers, or is missing.', fix);
    const content = withDraftFiles(merged, (path) => edited.get(path || name), stillMarked);
    if (content.size === 0 && merged.clashes.some(({ path }) => path === '')) throw stillMarked('');
    return content;
  }

  private async merge(
    key: string,
    here: OwnParcel,
    there: Parcel,
    keep: NonNullable<Round['choice']>['keep'] | undefined,
  ): Promise<void> {
    const { scratch, repository, survey } = this.round;
    const [store, upstream] = [readContent(here.real), await this.contentOf(key, there)];
    const base = this.agreed.get(key);
    const input = { base: base?.files ?? new Map(), store, upstream, recall: repository.recall };
    const isUnedited = sameFiles({ ...here, files: fingerprintsOf(store) }, base);
    // A merge would keep our line endings, and the next push would then send them back.
    const merged = isUnedited
      ? { content: upstream, clashes: [] }
      : await mergeSkill(scratch, { ...input, keep: keep === 'merged' ? undefined : keep });
    let { content } = merged;
    if (merged.clashes.length > 0 && (!keep || keep === 'merged')) {
      const name = basename(here.place);
      const files = new Map([...clashingFiles(merged)].map(([path, file]) => [path || name, file]));
      const draft = join(
        scopeFolder(scratch.host, survey.scope),
        CLASHES,
        '.remote',
        hash('sha256', key + digestOf(files)).slice(0, 8),
      );
      const causes = merged.clashes.map(({ path, cause }) => `${path || name} (${cause.replace('upstream', 'there')})`);
      if (!keep) return this.clash(key, here.place, someOf(causes), { draft, files });
      content = this.withHandMerge(merged, draft, name);
    }
    if (isSkillKey(key) && !content.has(SKILL_FILE)) throw refusal(there, `the result would have no ${SKILL_FILE}.`);
    const isUnchanged = ([path, { kind, bytes }]: [string, { kind: string; bytes: Buffer }]): boolean =>
      store.get(path)?.kind === kind && store.get(path)?.bytes.equals(bytes) === true;
    if (content.size !== store.size || ![...content].every(isUnchanged)) {
      const put = this.putting(here.subject, isUnedited ? 'pull' : 'merge', here.real, content, store);
      this.incoming.actions.push(...(await keepingIgnored(this.round, here, base, { content: put.content.from })), put);
    }
    this.agree(key, there, base?.ownPath ?? here.path);
  }

  /** Follows a move or rename on the remote. The content is merged in the next round. */
  private async move(key: string, here: OwnParcel, base: AgreedParcel, to: string, there: Parcel): Promise<boolean> {
    const { store } = this.round.survey;
    const path = this.places.forSkill(there, here.place);
    const isMovable = here.real === realPlace(here.place) && isInStore(store, here.real) && isGone(path);
    if (!isMovable) return false;
    const { subject, real: from } = here;
    this.incoming.actions.push(...(await keepingIgnored(this.round, here, base, { movedTo: path })));
    this.incoming.actions.push({ op: 'move', verb: 'move', subject, from, path, expect: readHolding(from) });
    this.agree(key, undefined);
    this.agree(to, { ...base, path: there.path }, `skills${path.slice(store.real.length)}`, subject);
    this.incoming.needsAnotherLook = true;
    return true;
  }

  /** Maps old keys to new ones. A rename is a skill that left the remote while one with the same text arrived. */
  private async renames(changed: readonly string[]): Promise<Map<string, string>> {
    const { agreed, theirs, own } = this;
    const left = changed.filter((key) => isSkillKey(key) && !theirs.has(key) && own.parcels.has(key));
    const came = changed.filter((key) => isSkillKey(key) && !agreed.has(key) && !own.parcels.has(key));
    const { repository } = this.round;
    const printOf = (key: string): string => (theirs.get(key) ?? agreed.get(key))?.files.get(SKILL_FILE) ?? '';
    const suspects = left.length > 0 && came.length > 0 ? [...left, ...came] : [];
    await repository.load(suspects.map(printOf));
    const byText = new Map<string | undefined, string[]>();
    for (const key of suspects) {
      const text = withoutNameLine((await repository.recall(blobOf(printOf(key))))?.toString());
      byText.set(text, [...(byText.get(text) ?? []), key]);
    }
    const pairs = [...byText.values()].filter(
      ([from = '', to = '', rival]) => left.includes(from) && came.includes(to) && !rival,
    );
    return new Map(pairs.map(([from = '', to = '']) => [from, to]));
  }

  private async receive(key: string): Promise<void> {
    const [base, there] = [this.agreed.get(key), this.theirs.get(key)];
    const place = there && !isSkillKey(key) ? this.places.forFile(there) : undefined;
    if (place) this.own.addFile(place);
    const here = this.own.parcels.get(key);
    const { choice } = this.round;
    const keep = choice?.id === this.subjectOf(key) ? choice.keep : undefined;
    if (!sameFiles(here, there) && !sameFiles(base, there)) this.scripts?.refuseIfRunnable(key, here, there);
    if (!there) return here ? this.remove(key, here, keep) : this.agree(key, undefined);
    const isMoved = here && base && there.path !== base.path && there.path !== here.path;
    if (isMoved && (await this.move(key, here, base, key, there))) return;
    if (sameFiles(here, there))
      return this.agree(key, there, here?.path === there.path ? there.path : (base?.ownPath ?? here?.path));
    if (sameFiles(base, there)) return this.agree(key, there, base?.ownPath);
    if (here) return this.merge(key, here, there, keep);
    const path = place ? realPath(place) : this.places.forSkill(there);
    if (base && !keep) return this.clash(key, path, 'it was removed here and changed there');
    if (!base || keep === 'upstream')
      this.incoming.actions.push(
        this.putting(nameIn(key), 'pull', refuseOccupied(path), await this.contentOf(key, there)),
      );
    this.agree(key, there, place ? there.path : `skills${path.slice(this.round.survey.store.real.length)}`);
  }

  /** Gives each key once the files that it needs are in memory, which never holds those of a whole large store. */
  private async *withFilesLoaded(keys: readonly string[]): AsyncGenerator<string> {
    const { own, theirs, round } = this;
    let room: number | undefined;
    for (let start = 0; start < keys.length; start += ITEMS_PER_LOAD) {
      const batch = keys.slice(start, start + ITEMS_PER_LOAD);
      const needed = batch.filter((key) => !sameFiles(own.parcels.get(key), theirs.get(key)));
      room = await round.repository.load(
        needed.flatMap((key) => [...(theirs.get(key)?.files.values() ?? [])]),
        room,
      );
      yield* batch;
      round.repository.unload();
    }
  }

  /** Leaves out the items in `waiting`, and adds to it those that clash or fail. */
  async plan(waiting: Set<string>): Promise<void> {
    const { agreed, theirs, own, incoming, round } = this;
    const isChanged = (key: string): boolean =>
      !sameFiles(agreed.get(key), theirs.get(key)) || agreed.get(key)?.path !== theirs.get(key)?.path;
    const changed = [...new Set([...agreed.keys(), ...theirs.keys()])].filter(isChanged);
    const renames = await this.renames(changed);
    const moved = new Set<string>();
    // Renames come first, so that a new name is not taken for a new skill.
    for await (const key of this.withFilesLoaded([...new Set([...renames.keys(), ...changed])])) {
      const subject = this.subjectOf(key);
      if (waiting.has(subject) || moved.has(key)) continue;
      const to = renames.get(key) ?? '';
      const [here, base, renamed] = [own.parcels.get(key), agreed.get(key), theirs.get(to)];
      try {
        if (own.held.has(key)) throw refusal({ path: nameIn(key) }, 'the one here is out of reach or incomplete.');
        if (here && base && renamed && (await this.move(key, here, base, to, renamed))) moved.add(to);
        else await this.receive(key);
      } catch (error) {
        incoming.problems.push({ ...toProblem(error, round.repository.remote.source), skill: subject });
        waiting.add(subject);
      }
    }
    for (const { id } of incoming.clashes) waiting.add(id);
  }
}
