import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ABSENT, type Action, type Content, type Put } from '../plan/action.ts';
import { ifPossible, type Problem, toProblem } from '../system/problem.ts';
import { EVERYONE } from '../system/readers.ts';
import { copyTree, readOriginal } from '../trees/copy.ts';
import { packageFolderOf } from '../trees/junk.ts';
import { draftOf, type MergeDraft } from './clashes.ts';
import {
  blobOf,
  digestOf,
  type FileData,
  type Files,
  fingerprintsOf,
  manifestOf,
  matches,
  writeContent,
} from './content.ts';
import type { Pin, Provenance } from './lock-format.ts';
import { type Merged, mergeSkill, type Recall, type Side } from './merge.ts';
import { recallOriginal } from './originals.ts';
import { type Review, reviewSkill } from './review.ts';
import { freePlace, type Present, type Session } from './session.ts';
import type { Taken } from './take.ts';

/** One version of an upstream skill, with its files. */
export interface Version extends Partial<Taken> {
  pin: Pin;
  content: Files;
}

export function versionOf(place: Omit<Pin, 'digest' | 'files'>, taken: Taken): Version {
  const { content, completed } = taken;
  return { ...taken, pin: { ...place, completed, digest: digestOf(content), files: fingerprintsOf(content) } };
}

/** What a command would do about one skill. Nothing is written until it is applied. */
export interface Change {
  skill: string;
  state: 'new' | 'updated' | 'merged' | 'clash' | 'current' | 'gone' | 'missing' | 'refused';
  problems: Problem[];
  from?: Pin;
  /** The version to pin, unless there is a clash. */
  to?: Version;
  /** A plugin's subagent gets no pin, but the lock notes where it came from. */
  unpinned?: Provenance;
  /** Replaces the skill in the store. */
  put?: Put;
  /** What else has to be written with it. */
  settings?: Action[];
  /** The chosen skill that depends on this one. */
  neededBy?: string;
  draft?: MergeDraft;
  review?: Review;
  /** The upstream files of `from`, as far as they can be had. */
  before?: Files;
}

export function refused(skill: string, error: unknown, path: string): Change {
  return { skill, state: 'refused', problems: [{ ...toProblem(error, path), skill }] };
}

/** One skill's failure stops no other. */
export async function attempt(session: Session, skill: string, work: () => Promise<Change> | Change): Promise<Change> {
  try {
    return await work();
  } catch (error) {
    return refused(skill, error, join(session.store.path, skill));
  }
}

/** Under the skill's own name, which `validate` compares with the frontmatter. */
export function stage({ scratch }: Session, name: string, content: Files, over?: Present): string {
  const folder = join(scratch.newFolder(), name);
  if (over) copyTree(readOriginal(over.skill.real), folder);
  writeContent(folder, content, over?.content);
  return folder;
}

/** The content that takes a staged skill into the store, with these of its packages. */
function copyOf(
  from: string,
  { pin, readers = EVERYONE }: Version,
  packages: Files = new Map(),
): Content & { kind: 'copy' } {
  writeContent(from, packages);
  const folders = new Set([...packages.keys()].flatMap((path) => packageFolderOf(path) ?? []));
  return { kind: 'copy', from, readers, packages: [...folders], isPublished: pin.commit !== undefined };
}

/** A new commit's packages replace those in the store, unless these have all of its files already. */
function duePackages({ skill, base }: Present, { pin, packages }: Version): Files | undefined {
  const isThere = ([path, { kind, bytes }]: [string, FileData]): boolean => {
    const file = join(skill.real, path);
    return ifPossible(() => (kind === 'l' ? readlinkSync(file, 'buffer') : readFileSync(file)).equals(bytes)) === true;
  };
  return base.commit === pin.commit || [...(packages ?? [])].every(isThere) ? undefined : packages;
}

export function newSkill(session: Session, skill: string, to: Version): Change {
  const path = freePlace(session, skill);
  const from = stage(session, skill, to.content);
  const put: Put = {
    op: 'put',
    verb: 'install',
    subject: skill,
    path,
    expect: ABSENT,
    content: copyOf(from, to, to.packages),
  };
  return { skill, state: 'new', problems: to.omissions ?? [], to, put, review: reviewSkill(from) };
}

/** Finds the bytes of an earlier upstream file: kept by us or by git, else in `fetched`. */
export function baseFileFinder(session: Session, { skill }: Present, fetched?: Recall): Recall {
  return async (blob) => (await recallOriginal(session, skill.real, blob)) ?? fetched?.(blob);
}

export function mergeVersion(
  { scratch }: Session,
  { content: store, base }: Present,
  to: Version,
  recall: Recall,
  keep?: Side,
): Promise<Merged> {
  return mergeSkill(scratch, { base: base.files, store, upstream: to.content, recall, keep });
}

/** The change that gives a skill in the store this content. Its junk, such as node_modules, stays. */
export function rewrittenSkill(session: Session, present: Present, to: Version, content: Files): Change {
  const { skill, base: from } = present;
  const change = { skill: skill.id, problems: to.omissions ?? [], from, to };
  const isSame =
    content.size === present.content.size && [...content].every(([path, file]) => present.content.get(path) === file);
  const packages = duePackages(present, to);
  if (isSame && !packages) return { ...change, state: from.digest === to.pin.digest ? 'current' : 'updated' };

  const staged = stage(session, skill.id, content, present);
  const isEdited = digestOf(content) !== to.pin.digest;
  const put: Put = {
    op: 'put',
    verb: isEdited ? 'merge' : 'update',
    subject: skill.id,
    path: skill.real,
    expect: { kind: 'content', manifest: manifestOf(present.content) },
    content: { ...copyOf(staged, to, packages), keep: [] },
    expendable: digestOf(present.content) === from.digest,
  };
  const review = reviewSkill(staged, skill.real);
  return { ...change, state: isEdited ? 'merged' : 'updated', put, review };
}

/** Moves a skill in the store to another upstream version, keeping what was edited here. */
export async function updatedSkill(session: Session, present: Present, to: Version, recall: Recall): Promise<Change> {
  const { skill, base: from } = present;
  const { content, clashes } = await mergeVersion(session, present, to, recall);
  const before = await filesBefore(present, to, recall);
  if (clashes.length === 0) return { ...rewrittenSkill(session, present, to, content), before };
  const review = reviewSkill(stage(session, skill.id, to.content), skill.real);
  const draft = draftOf(session, skill.id, { from, to, content, clashes });
  return { skill: skill.id, state: 'clash', problems: to.omissions ?? [], from, to, draft, review, before };
}

async function filesBefore({ base, content }: Present, to: Version, recall: Recall): Promise<Files> {
  const files = new Map<string, FileData>();
  for (const [path, fingerprint] of base.files) {
    if (to.pin.files.get(path) === fingerprint) continue;
    const own = content.get(path);
    const bytes = matches(own, fingerprint) ? own?.bytes : await recall(blobOf(fingerprint));
    if (bytes) files.set(path, { kind: fingerprint.charAt(0), bytes });
  }
  return files;
}
