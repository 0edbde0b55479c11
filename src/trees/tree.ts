import { closeSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { Failure, type ProblemCode } from '../system/problem.ts';
import { JUNK } from './junk.ts';
import { type Manifest, manifestLine } from './manifest.ts';

const TREE_LIMITS = { files: 20_000, depth: 32, fileBytes: 256 << 20, bytes: 1 << 30 };

/** For what is only moved or taken away: a skill that is too large to copy can still be removed. */
export const NO_LIMITS = { files: Infinity, depth: Infinity, fileBytes: Infinity, bytes: Infinity };

const CHUNK_BYTES = 8 << 20;

export interface TreeEntry {
  /** Relative, with forward slashes; empty for the top. */
  path: string;
  stats: Stats;
}

export interface Tree {
  /** Sorted, each folder before what it holds. */
  entries: TreeEntry[];
  junk: string[];
}

export function pathIn(top: string, path: string): string {
  return path ? `${top}/${path}` : top;
}

/** For "a/b/c", these are "a", "a/b" and "a/b/c". */
export function levelsOf(path: string): string[] {
  return path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
}

/** Lists a file or folder without following any link. */
export function listTree(top: string, limits = TREE_LIMITS): Tree {
  const tree: Tree = { entries: [], junk: [] };
  let bytes = 0;
  const refuse = (code: ProblemCode, path: string, message: string): Failure =>
    new Failure({ code, path, message, fix: 'Move that out of the skill, or mirror the skill by link.' });

  const visit = (path: string, depth: number): void => {
    const full = pathIn(top, path);
    const stats = lstatSync(full);
    bytes += stats.size;
    if (tree.entries.push({ path, stats }) > limits.files)
      throw refuse('too-large', top, 'It holds over 20,000 files and folders.');
    if (depth > limits.depth) throw refuse('too-large', top, 'Its folders nest over 32 deep.');
    if (stats.size > limits.fileBytes) throw refuse('too-large', full, 'This file is over 256 MB.');
    if (bytes > limits.bytes) throw refuse('too-large', top, 'It holds over 1 GB.');
    if (stats.isFile() || stats.isSymbolicLink()) return;
    if (!stats.isDirectory()) throw refuse('special-file', full, 'This is a pipe, socket or device, not a file.');
    for (const name of readdirSync(full).sort()) {
      const child = path ? `${path}/${name}` : name;
      if (JUNK.has(name)) tree.junk.push(child);
      else visit(child, depth + 1);
    }
  };
  visit('', 0);
  return tree;
}

/** The folders below the top that are git repositories or submodules. Each has ignore rules of its own. */
export function repositoriesIn({ junk }: Tree): string[] {
  return junk.flatMap((path) => (path.endsWith('/.git') ? path.slice(0, -'/.git'.length) : []));
}

let crypto: typeof import('node:crypto') | undefined;

/** Loaded late: most runs find every manifest in the cache. */
const hashing = (): NonNullable<typeof crypto> => (crypto ??= process.getBuiltinModule('node:crypto'));

/** The id that git gives these bytes, so that manifests can be compared with commits. */
export function blobId(bytes: Buffer): string {
  return hashing().hash('sha1', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
}

/** A file's bytes, or a link's text. */
export function entryBytes(top: string, { path, stats }: TreeEntry): Buffer {
  return stats.isSymbolicLink() ? readlinkSync(pathIn(top, path), 'buffer') : readFileSync(pathIn(top, path));
}

export function entryKind({ stats }: TreeEntry): string {
  return stats.isSymbolicLink() ? 'l' : stats.mode & 0o100 ? 'x' : 'f';
}

export function entryLine(entry: TreeEntry, bytes: Buffer): string {
  return manifestLine({ kind: entryKind(entry), blob: blobId(bytes), path: entry.path });
}

/** The same line as `entryLine`, for a file that is too large to hold. */
function largeFileLine(top: string, entry: TreeEntry): string {
  const hash = hashing().createHash('sha1').update(`blob ${entry.stats.size}\0`);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(pathIn(top, entry.path), 'r');
  try {
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return manifestLine({ kind: entryKind(entry), blob: hash.digest('hex'), path: entry.path });
}

/** Reads every byte. */
export function readManifest(top: string, entries = listTree(top).entries): Manifest {
  const files = entries.filter(({ stats }) => !stats.isDirectory());
  const lineOf = (entry: TreeEntry): string =>
    entry.stats.size > CHUNK_BYTES ? largeFileLine(top, entry) : entryLine(entry, entryBytes(top, entry));
  return files.map(lineOf).join('');
}

/** The manifest of a lone file with this text. */
export function manifestOfText(text: string): Manifest {
  return manifestLine({ kind: 'f', blob: blobId(Buffer.from(text)), path: '' });
}
