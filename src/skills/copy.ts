import {
  chmodSync,
  closeSync,
  fchmodSync,
  futimesSync,
  mkdirSync,
  openSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { isOmitted, type Manifest } from './manifest.ts';
import { entryBytes, entryLine, listTree, pathIn, rememberTree, type TreeCache, type TreeEntry } from './tree.ts';

/**
 * Copies a file or folder, less junk and `omit`, and returns the manifest of what it wrote. Inner links stay links,
 * and the owner can always change the copy. Times are kept, so that any later edit of the copy changes its stamp.
 */
export function copyTree(
  from: string,
  to: string,
  omit: readonly string[] = [],
  cache?: TreeCache,
): { manifest: Manifest; entries: TreeEntry[] } {
  const listedAt = Date.now();
  const entries = listTree(from).entries.filter(({ path }) => !isOmitted(path, omit));
  let manifest = '';
  for (const entry of entries) {
    const { stats } = entry;
    const target = pathIn(to, entry.path);
    if (stats.isDirectory()) {
      mkdirSync(target);
      chmodSync(target, (stats.mode & 0o777) | 0o700);
      continue;
    }
    const bytes = entryBytes(from, entry);
    manifest += entryLine(entry, bytes);
    if (stats.isSymbolicLink()) {
      symlinkSync(bytes, target);
      continue;
    }
    const file = openSync(target, 'wx', 0o600);
    try {
      writeFileSync(file, bytes);
      fchmodSync(file, (stats.mode & 0o777) | 0o600);
      futimesSync(file, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    } finally {
      closeSync(file);
    }
  }
  for (const { path, stats } of entries) {
    if (stats.isDirectory()) utimesSync(pathIn(to, path), stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }
  if (cache && omit.length === 0) rememberTree(cache, from, entries, manifest, listedAt);
  return { manifest, entries };
}
