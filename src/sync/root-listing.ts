import { readlinkSync, statSync, utimesSync } from 'node:fs';
import { sep } from 'node:path';
import { addStamp, type Cache, hasSettled } from '../system/cache.ts';
import { listFolder } from '../system/files.ts';
import { errorCode } from '../system/problem.ts';

/** What a mirror root holds, by name: a link's text, or whether the entry is a regular file. */
export type RootListing = Map<string, string | boolean>;

export type RootCache = Cache<[stamp: number, names: string[], values: (string | boolean)[]]>;

/** Undefined if the link went away after the folder was listed. */
function textOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** A link cannot be changed, only replaced, and that changes its folder's times. So one stat vouches for them all. */
export function listRoot(root: string, cache: RootCache): RootListing {
  const listing: RootListing = new Map();
  const listedAt = Date.now();
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats) return listing;
  const stamp = addStamp(0, stats);
  const known = cache.get(root);
  if (known?.[0] === stamp) {
    const [, names, values] = known;
    for (let index = 0; index < names.length; index++) listing.set(names[index] ?? '', values[index] ?? false);
    return listing;
  }
  for (const entry of listFolder(root)) {
    const value = entry.isSymbolicLink() ? textOf(root + sep + entry.name) : entry.isFile();
    if (value !== undefined) listing.set(entry.name, value);
  }
  if (hasSettled(stats, listedAt)) cache.set(root, [stamp, [...listing.keys()], [...listing.values()]]);
  return listing;
}

const BACKDATE_SECONDS = 3;

/**
 * Caches a root that we have just changed, or the next run would have to. Its time is set back first, so that a
 * further change within the same tick of the clock still shows.
 */
export function rememberRoot(root: string, cache: RootCache): void {
  try {
    const earlier = Date.now() / 1000 - BACKDATE_SECONDS;
    utimesSync(root, earlier, earlier);
    listRoot(root, cache);
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
  }
}
