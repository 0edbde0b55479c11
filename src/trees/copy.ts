import {
  chmodSync,
  closeSync,
  fstatSync,
  futimesSync,
  lstatSync,
  mkdirSync,
  openSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { makeLink } from '../platform/links.ts';
import { narrow, ownReaders } from '../system/readers.ts';
import { addStamp, hasSettled } from '../system/stamp.ts';
import { isOmitted, type Manifest } from './manifest.ts';
import { pathsOf, stampOf } from './stamps.ts';
import { entryBytes, entryLine, listTree, pathIn, type TreeEntry } from './tree.ts';
import { type Described, describe, type TreeCache } from './tree-cache.ts';

const MAX_HELD_BYTES = 16 << 20;

/** A file or folder, read for copying. One reading can serve several copies. */
export interface Original {
  top: string;
  entries: TreeEntry[];
  /** Each file's bytes and manifest line. A large tree's are read as it is copied. */
  held?: Map<TreeEntry, Read>;
  described?: Described;
}

type Read = [bytes: Buffer, line: string];

function read(top: string, entry: TreeEntry): Read {
  const bytes = entryBytes(top, entry);
  return [bytes, entryLine(entry, bytes)];
}

export function readOriginal(top: string, cache?: TreeCache): Original {
  const tree = cache?.listingOf(top) ?? { listedAt: Date.now(), ...listTree(top) };
  const { entries } = tree;
  const files = entries.filter(({ stats }) => !stats.isDirectory());
  if (files.reduce((sum, { stats }) => sum + stats.size, 0) > MAX_HELD_BYTES) return { top, entries };
  const held = new Map(files.map((entry) => [entry, read(top, entry)]));
  const reads = [...held.values()];
  const lacksCrlf = !reads.some(([bytes]) => bytes.includes('\r\n'));
  const manifest = reads.map(([, line]) => line).join('');
  const described = { ...describe(tree, manifest), lacksCrlf };
  cache?.remember(top, described);
  return { top, entries, held, described };
}

export interface Copied {
  /** Joined by NUL. */
  paths: string;
  /** Those of them that are links. */
  links: string[];
  /** The stamp of all but the top. */
  stampBelow?: number;
  manifest: Manifest;
}

/** The owner can always change a copy. */
const modeFor = (stats: Stats): number => (stats.mode & 0o777) | (stats.isDirectory() ? 0o700 : 0o600);

/** Whether the group's rights differ from everyone's. Then it matters that a copy may belong to another group. */
const singlesOutGroup = ({ mode }: Stats): boolean => (mode & 0o070) >> 3 !== (mode & 0o007);

/** Makes something for its owner alone, unless its final mode is the same whatever group it gets. */
const firstModeFor = (stats: Stats): number => modeFor(stats) & (singlesOutGroup(stats) ? 0o700 : 0o777);

function writeCopy(target: string, bytes: Buffer, stats: Stats): Stats {
  const file = openSync(target, 'wx', firstModeFor(stats));
  try {
    writeFileSync(file, bytes);
    futimesSync(file, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    return fstatSync(file);
  } finally {
    closeSync(file);
  }
}

/** Most copies have the right mode as they are made. The umask may have taken something from the others. */
function withFinalMode(target: string, made: Stats, original: Stats): Stats {
  if (made.isSymbolicLink() || (made.mode & 0o7777) === modeFor(original)) return made;
  chmodSync(target, modeFor(original));
  if (singlesOutGroup(original)) narrow(target, ownReaders(original));
  return lstatSync(target);
}

/** An entry of a copy. A file's `stats` are known once it is written, and a folder's only once it is filled. */
interface Made {
  entry: TreeEntry;
  target: string;
  line: string;
  stats: Stats | undefined;
}

function makeEntry({ top, held }: Original, entry: TreeEntry, target: string): Made {
  const { stats } = entry;
  if (stats.isDirectory()) {
    mkdirSync(target, firstModeFor(stats));
    return { entry, target, line: '', stats: undefined };
  }
  const { 0: bytes, 1: line } = held?.get(entry) ?? read(top, entry);
  if (stats.isSymbolicLink()) makeLink(bytes, target);
  return { entry, target, line, stats: stats.isSymbolicLink() ? undefined : writeCopy(target, bytes, stats) };
}

function finishEntry({ entry: { path, stats: original }, target, stats }: Made): TreeEntry {
  if (original.isDirectory()) utimesSync(target, original.atimeMs / 1000, original.mtimeMs / 1000);
  return { path, stats: withFinalMode(target, stats ?? lstatSync(target), original) };
}

/**
 * Copies all but junk and `omit`. Inner links stay links. Times are kept, so that any later edit of the copy changes
 * its stamp.
 */
export function copyTree(original: Original, to: string, omit: readonly string[] = []): Copied {
  const entries = omit.length > 0 ? original.entries.filter(({ path }) => !isOmitted(path, omit)) : original.entries;
  const made = Array.from(entries, (entry) => makeEntry(original, entry, pathIn(to, entry.path)));
  const stampBelow = stampOf(Array.from(made, finishEntry).slice(1), Date.now());
  const links = entries.filter(({ stats }) => stats.isSymbolicLink()).map(({ path }) => path);
  return { manifest: made.map(({ line }) => line).join(''), paths: pathsOf(entries), links, stampBelow };
}

/** Caches a copy that is now in place. The rename has changed the times of its top, and of nothing below. */
export function rememberCopy(cache: TreeCache, top: string, { manifest, paths, stampBelow }: Copied): void {
  const stats = lstatSync(top, { throwIfNoEntry: false });
  const isSettled = stats && stampBelow !== undefined && hasSettled(stats, Date.now());
  if (stats) cache.remember(top, { manifest, paths, stamp: isSettled ? addStamp(stampBelow, stats) : undefined });
}
