import { hash } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import type { Scope } from '../config/scope.ts';
import type { Value } from '../formats/types.ts';
import { rename } from '../platform/rename.ts';
import { scopeFolder } from '../state/state.ts';
import { isGone, listFolder, makePrivateFolder } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import type { Problem } from '../system/problem.ts';
import { readStored, writeStored } from '../system/stored.ts';
import { commandFor, someOf } from '../system/words.ts';
import { digestOf, type FileData, type Files, readContent, writeContent } from './content.ts';
import { type Pin, pinSchema, pinValue } from './lock-format.ts';
import { type Clash, CONFLICT_MARKER, type Merged } from './merge.ts';
import type { Session } from './session.ts';

/**
 * A clash is laid out for a merge by hand, in a folder that no tool scans: `merge` holds the clashing files, and
 * `upstream` the whole new version. The folder is named after what went into it, so it is never written over.
 */
export interface MergeDraft {
  skill: string;
  folder: string;
  from: Pin;
  to: { pin: Pin; content: Files };
  clashes: Clash[];
  files: Files;
}

/** A draft as found on disk. */
export interface SavedDraft {
  folder: string;
  /** The digest of the version that it would replace. */
  from: string;
  to: Pin;
  /** The digest of `merge` as we wrote it. */
  drafted: string;
}

/** In a scope's state folder. It may hold a merge that someone has begun by hand. */
export const CLASHES = 'clashes';

function clashesFolder(host: Host, scope: Scope, skill: string): string {
  return join(scopeFolder(host, scope), CLASHES, skill);
}

export function clashingFiles({ content, clashes }: Merged): Files {
  return new Map([...content].filter(([path]) => clashes.some((clash) => clash.path === path)));
}

/**
 * The merge with its clashing files as a person left them in a draft; one that was deleted there is deleted. Editors
 * leave backups with markers beside a file, so only the clashing paths are read.
 */
export function withDraftFiles(
  { content, clashes }: Merged,
  inDraft: (path: string) => FileData | undefined,
  stillMarked: (path: string) => Error,
): Files {
  const result = new Map(content);
  for (const { path } of clashes) {
    const file = inDraft(path);
    if (file && CONFLICT_MARKER.test(file.bytes.toString('latin1'))) throw stillMarked(path);
    if (file) result.set(path, file);
    else result.delete(path);
  }
  return result;
}

export function draftOf(
  { scratch, scope }: Session,
  skill: string,
  merge: Merged & Pick<MergeDraft, 'from' | 'to'>,
): MergeDraft {
  const { from, to, clashes } = merge;
  const files = clashingFiles(merge);
  const name = hash('sha256', JSON.stringify([from.digest, pinValue(to.pin), digestOf(files)])).slice(0, 8);
  return { skill, folder: join(clashesFolder(scratch.host, scope, skill), name), from, to, clashes, files };
}

export function writeDraft({ folder, from, to, files }: MergeDraft): void {
  if (isGone(folder)) {
    const partial = `${folder}.${process.pid}`;
    makePrivateFolder(dirname(folder));
    writeContent(join(partial, 'merge'), files);
    writeContent(join(partial, 'upstream'), to.content);
    rename(partial, folder);
  }
  // Written each time: the latest record marks the clash that was reported last.
  writeStored(join(folder, 'clash.json'), { from: from.digest, to: pinValue(to.pin), drafted: digestOf(files) });
}

/** The latest first. */
export function draftsOf(host: Host, scope: Scope, skill: string): SavedDraft[] {
  const top = clashesFolder(host, scope, skill);
  const drafts = listFolder(top).flatMap(({ name }) => {
    const record = join(top, name, 'clash.json');
    const { data } = readStored<{ from: string; to: Value; drafted: string }>(record, ({ to }) => v.is(pinSchema, to));
    return data
      ? [{ ...data, to: v.parse(pinSchema, data.to), folder: dirname(record), time: statSync(record).mtimeMs }]
      : [];
  });
  return drafts.sort((a, b) => b.time - a.time);
}

/** A clash is open for as long as the skill is at the version that it arose from, so `undo` opens it again. */
export function openClashes(host: Host, scope: Scope, skill: string, base: Pin): SavedDraft[] {
  return draftsOf(host, scope, skill).filter(({ from }) => from === base.digest);
}

export function handMerge({ folder }: SavedDraft): Files {
  return readContent(join(folder, 'merge'));
}

export function isWorkedOn(draft: SavedDraft): boolean {
  return !isGone(join(draft.folder, 'merge')) && digestOf(handMerge(draft)) !== draft.drafted;
}

/** Clears away drafts that a later look at the source has overtaken, unless someone has worked on them. */
export function dropDrafts(host: Host, scope: Scope, skill: string, except?: string): void {
  for (const draft of draftsOf(host, scope, skill)) {
    if (draft.folder !== except && !isWorkedOn(draft)) rmSync(draft.folder, { recursive: true });
  }
}

export function settleHint(skill: string, folder: string): string {
  const [store, merged] = ['store', 'merged'].map((side) => commandFor('resolve', skill, '--keep', side));
  return `Run ${store} or \`--keep upstream\`; or edit the files in ${join(folder, 'merge')}, then run ${merged}.`;
}

export function clashProblem({ skill, folder, clashes }: MergeDraft, path: string, isLaidOut: boolean): Problem {
  const listed = someOf(clashes.map((clash) => `${clash.path} (${clash.cause})`));
  return {
    code: 'update-clash',
    severity: 'error',
    path,
    skill,
    message: `Your edits clash with upstream's in ${listed}. The skill stays as it is.`,
    fix: isLaidOut
      ? settleHint(skill, folder)
      : 'Run the command without --check or --dry-run to get both versions for a merge.',
  };
}
