import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  blobOf,
  type FileData,
  type Files,
  type Fingerprints,
  fingerprintOf,
  isText,
  matches,
  withLineEnding,
} from './content.ts';
import { runGit, unreachable } from './git.ts';
import { collisions } from './refusals.ts';
import type { Scratch } from './scratch.ts';

export type Side = 'store' | 'upstream';

export type Recall = (blob: string) => Promise<Buffer | undefined>;

export interface MergeInput {
  /** The upstream version that the store's began as. Fingerprints settle every file that only one side changed. */
  base: Fingerprints;
  /** The bytes of a base file, if they can still be had. */
  recall: Recall;
  store: Files;
  upstream: Files;
  /** Wins where the two clash. Without it, text gets conflict markers and other files stay as in the store. */
  keep?: Side;
}

export interface Clash {
  path: string;
  cause: string;
}

export interface Merged {
  /** Files that did not change are the store's own objects. */
  content: Files;
  clashes: Clash[];
}

interface Sides {
  base?: string;
  store?: FileData;
  upstream?: FileData;
}

type MergedFile = { file: FileData | undefined; cause?: string };

export const CONFLICT_MARKER = /^(<{7} store|>{7} upstream)\r?$/m;

/** The result has the line endings of the store's file. */
async function mergeText(
  scratch: Scratch,
  texts: Record<Side | 'base', Buffer>,
  keep?: Side,
): Promise<{ bytes: Buffer; clean: boolean }> {
  const cwd = scratch.newFolder();
  const ending = texts.store.includes('\r\n') && !/(?<!\r)\n/.test(texts.store.toString('latin1')) ? '\r\n' : '\n';
  writeFileSync(join(cwd, 'store'), texts.store);
  writeFileSync(join(cwd, 'base'), withLineEnding(texts.base, ending));
  writeFileSync(join(cwd, 'upstream'), withLineEnding(texts.upstream, ending));
  const favour = keep ? [keep === 'store' ? '--ours' : '--theirs'] : [];
  const args = ['merge-file', '--stdout', ...favour, 'store', 'base', 'upstream'];
  const { status, output, complaint } = await runGit(scratch, { cwd, args, label: cwd, maxOutputBytes: Infinity });
  // The status counts the conflicts, up to 127.
  if (status === null || status > 127) throw unreachable(cwd, complaint);
  return { bytes: output, clean: status === 0 };
}

/** The execute bit merges apart from the content. */
function withMergedKind(file: FileData, { base, store, upstream }: Sides): FileData {
  if (!store || !upstream || store.kind === 'l' || upstream.kind === 'l') return file;
  const kind = base?.startsWith(upstream.kind) ? store.kind : upstream.kind;
  return kind === store.kind && file.bytes.equals(store.bytes) ? store : { kind, bytes: file.bytes };
}

async function mergeFile(scratch: Scratch, sides: Sides, { recall, keep }: MergeInput): Promise<MergedFile> {
  const { base, store, upstream } = sides;
  const theirs = upstream && fingerprintOf(upstream);
  const take = (file?: FileData, cause?: string): MergedFile => ({ file: file && withMergedKind(file, sides), cause });
  const clash = (cause: string): MergedFile => take(keep === 'upstream' ? upstream : store, cause);

  if (theirs === base) return take(store);
  if (matches(store, base)) return take(upstream);
  if (matches(upstream, base) || matches(store, theirs)) return take(store);
  if (!store) return clash('deleted here, changed upstream');
  if (!upstream) return clash('changed here, deleted upstream');
  if (!isText(store) || !isText(upstream)) return clash('changed on both sides, and not text');
  const original = base === undefined ? Buffer.alloc(0) : await recall(blobOf(base));
  // With no original, every line in which the two differ is a conflict.
  const common = original && !original.includes(0) ? original : Buffer.alloc(0);
  const { bytes, clean } = await mergeText(
    scratch,
    { base: common, store: store.bytes, upstream: upstream.bytes },
    keep,
  );
  if (original?.length || base === undefined) {
    return take(
      { ...store, bytes },
      clean ? undefined : base ? 'the same lines changed on both sides' : 'added on both sides',
    );
  }
  return keep
    ? clash('changed on both sides')
    : take({ ...store, bytes }, 'changed on both sides, with no original to compare');
}

/** Lines the three versions up by path. An edit follows a file that upstream moved without changing it. */
function align({ base, store, upstream }: MergeInput): Map<string, Sides> {
  const paths = new Set([...store.keys(), ...upstream.keys(), ...base.keys()]);
  const aligned = new Map(
    [...paths].map((path) => [path, { base: base.get(path), store: store.get(path), upstream: upstream.get(path) }]),
  );
  const arrivals = [...aligned.values()].filter((sides) => sides.upstream && !sides.base && !sides.store);
  for (const [path, left] of aligned) {
    if (!left.base || !left.store || left.upstream || matches(left.store, left.base)) continue;
    const [arrival, rival] = arrivals.filter((sides) => !sides.store && matches(sides.upstream, left.base));
    if (!arrival || rival) continue;
    Object.assign(arrival, { base: left.base, store: left.store });
    aligned.delete(path);
  }
  return aligned;
}

export async function mergeSkill(scratch: Scratch, input: MergeInput): Promise<Merged> {
  const content = new Map<string, FileData>();
  const clashes: Clash[] = [];
  for (const [path, sides] of align(input)) {
    const { file, cause } = await mergeFile(scratch, sides, input);
    if (file) content.set(path, file);
    if (cause) clashes.push({ path, cause });
  }
  for (const pair of collisions([...content.keys()])) {
    const added = pair.find((path) => !input.store.has(path));
    const own = pair.find((path) => path !== added);
    if (added === undefined || own === undefined) continue;
    clashes.push({ path: own, cause: `in the way of upstream's ${added}` });
    content.delete(input.keep === 'upstream' ? own : added);
  }
  return { content, clashes };
}
