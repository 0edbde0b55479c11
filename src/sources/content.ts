import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeLink } from '../platform/links.ts';
import { ancestors } from '../system/paths.ts';
import { narrow } from '../system/readers.ts';
import { type Manifest, manifestLine } from '../trees/manifest.ts';
import { blobId, entryBytes, entryKind, listTree } from '../trees/tree.ts';

export interface FileData {
  /** As in a manifest: f (file), x (executable) or l (link). */
  kind: string;
  bytes: Buffer;
  /** Not everyone can read it in the folder that it comes from. */
  isPrivate?: boolean;
}

/** A skill's files by relative path, with forward slashes. */
export type Files = ReadonlyMap<string, FileData>;

/** What a lock remembers of a version: "<kind> <git blob id>" by path. */
export type Fingerprints = ReadonlyMap<string, string>;

export function isText({ kind, bytes }: FileData): boolean {
  return kind !== 'l' && !bytes.includes(0);
}

/** Latin-1 maps bytes to characters one to one, so text in any encoding comes through unharmed. */
export function withLineEnding(bytes: Buffer, ending: '\n' | '\r\n'): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, ending), 'latin1');
}

function normalised(file: FileData): Buffer {
  return isText(file) ? withLineEnding(file.bytes, '\n') : file.bytes;
}

export function sortedByPath<T>(files: ReadonlyMap<string, T>): [string, T][] {
  return [...files].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Leaves out what differs between checkouts of one commit: line endings, and the execute bit that Windows lacks. */
export function digestOf(content: Files): string {
  const digest = process.getBuiltinModule('node:crypto').createHash('sha256');
  for (const [path, file] of sortedByPath(content)) {
    const bytes = normalised(file);
    digest.update(`${file.kind === 'l' ? 'link' : 'file'} ${bytes.length} ${path}\0`).update(bytes);
  }
  return `sha256:${digest.digest('hex')}`;
}

export const digestOfFile = (bytes: Buffer): string => digestOf(new Map([['', { kind: 'f', bytes }]]));

export function fingerprintOf({ kind, bytes }: FileData): string {
  return `${kind} ${blobId(bytes)}`;
}

export function fingerprintsOf(content: Files): Fingerprints {
  return new Map(sortedByPath(content).map(([path, file]) => [path, fingerprintOf(file)]));
}

export function blobOf(fingerprint: string): string {
  return fingerprint.slice(2);
}

/** Whether the file holds what was fingerprinted, line endings and execute bit aside. Two absences match. */
export function matches(file: FileData | undefined, fingerprint: string | undefined): boolean {
  if (!file || !fingerprint) return !file && !fingerprint;
  if ((file.kind === 'l') !== fingerprint.startsWith('l')) return false;
  const isIt = (bytes: Buffer): boolean => blobId(bytes) === blobOf(fingerprint);
  return isIt(file.bytes) || (isText(file) && (isIt(normalised(file)) || isIt(withLineEnding(file.bytes, '\r\n'))));
}

/** The fingerprinted files that `content` has changed or lacks. Files that it adds are not counted. */
export function editedPaths(content: Files, files: Fingerprints): string[] {
  return [...files].filter(([path, fingerprint]) => !matches(content.get(path), fingerprint)).map(([path]) => path);
}

/** Of files in the order that `readContent` gives them. */
export function manifestOf(content: Files): Manifest {
  return [...content].map(([path, { kind, bytes }]) => manifestLine({ kind, blob: blobId(bytes), path })).join('');
}

export function readContent(folder: string): Files {
  const files = listTree(folder).entries.filter(({ stats }) => !stats.isDirectory());
  return new Map(files.map((entry) => [entry.path, { kind: entryKind(entry), bytes: entryBytes(folder, entry) }]));
}

/** Makes a scratch folder that holds `before` hold `content`. No path in `content` may lie below another. */
export function writeContent(folder: string, content: Files, before: Files = new Map()): void {
  mkdirSync(folder, { recursive: true });
  for (const [path, file] of before) {
    if (content.get(path)?.kind === file.kind) continue;
    rmSync(join(folder, path));
    for (const parent of ancestors(dirname(join(folder, path)), folder).slice(0, -1)) {
      if (readdirSync(parent).length === 0) rmdirSync(parent);
    }
  }
  for (const [path, file] of content) {
    if (before.get(path) === file) continue;
    const target = join(folder, path);
    mkdirSync(dirname(target), { recursive: true });
    // A file that is only rewritten keeps its permissions.
    if (file.kind === 'l' || before.get(path)?.kind !== file.kind) rmSync(target, { recursive: true, force: true });
    if (file.kind === 'l') makeLink(file.bytes, target);
    else writeFileSync(target, file.bytes, { mode: file.kind === 'x' ? 0o777 : 0o666 });
    if (file.isPrivate) narrow(target, 'owner');
  }
}
