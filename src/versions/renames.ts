import { basename, dirname, join, parse } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { listFolder, readText } from '../system/files.ts';
import { groupBy } from '../system/group.ts';
import type { Host } from '../system/host.ts';
import { foldName, statsOf } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { pathIn } from '../trees/tree.ts';
import { type Versioned, versionsFolder } from './catalog.ts';
import { type Listing, listingOf, readListings, walk } from './listing.ts';
import { Objects } from './objects.ts';
import { CLOCK_LAG_MS, hasVanished } from './vanished.ts';

interface Neighbour {
  path: string;
  ctimeMs: number;
  /** By the marker that it was read for. */
  likeness: Map<string, string | undefined>;
}

/** A rename often changes the `name:` line of an item's main file, and nothing else. */
export const withoutNameLine = (text: string | undefined): string | undefined => text?.replace(/^name:.*/m, '');

/** The same text for two items that differ at most in the `name:` line of their main file. */
function likenessOf(listing: Listing, marker: string, textOf: (blob: string) => string | undefined): string {
  const nameless = (blob: string): string => withoutNameLine(textOf(blob)) ?? blob;
  return JSON.stringify(
    listing.map(([path, kind, , blob]) => [path, kind, path === marker && blob ? nameless(blob) : blob]),
  );
}

function likenessNow({ path, likeness }: Neighbour, marker: string): string | undefined {
  if (!likeness.has(marker)) {
    const walked = walk(path);
    const text = (): string | undefined => ifPossible(() => readText(pathIn(path, marker)));
    likeness.set(marker, walked && likenessOf(listingOf(walked), marker, text));
  }
  return likeness.get(marker);
}

/** Of each item's last version. */
function savedLikenesses(objects: Objects, items: readonly Versioned[]): Map<Versioned, string> {
  const listings = readListings(
    objects,
    items.flatMap(({ versions }) => versions[0]?.listing ?? []),
  );
  const lastOf = ({ versions }: Versioned): Listing => listings.get(versions[0]?.listing ?? '') ?? [];
  const blobs = objects.read(
    items.flatMap((item) => lastOf(item).find(([path]) => path === (item.marker ?? ''))?.[3] ?? []),
  );
  return new Map(
    items.map((item) => [item, likenessOf(lastOf(item), item.marker ?? '', (blob) => blobs.get(blob)?.toString())]),
  );
}

function idAt({ id, path, marker }: Versioned, to: string): string {
  if (marker) return basename(to);
  // Some kinds keep the file's extension in the id, and some do not.
  const part = id.endsWith(basename(path)) ? 'base' : 'name';
  return id.slice(0, -parse(path)[part].length) + parse(to)[part];
}

/**
 * The new ids of the `suspects` that have just been renamed within their folders. The successor is new to the catalog,
 * and has the same files or a name that differs only in case.
 */
export function renamesAmong(
  host: Host,
  scope: Scope,
  all: readonly Versioned[],
  suspects = all,
): Map<Versioned, string> {
  const vanished = suspects.filter((item) => !item.declared && !item.gone && hasVanished(item));
  const living = all.filter(({ gone }) => !gone);
  const known = new Set(living.map(({ path }) => path));
  const taken = new Set(living.map(({ id }) => id));
  const newIn = (folder: string): Neighbour[] =>
    (ifPossible(() => listFolder(folder)) ?? []).flatMap(({ name }) => {
      const path = join(folder, name);
      const stats = known.has(path) ? undefined : statsOf(path);
      return stats ? { path, ctimeMs: stats.ctimeMs, likeness: new Map() } : [];
    });
  const folders = new Map(
    [...new Set(vanished.map(({ path }) => dirname(path)))].map((folder) => [folder, newIn(folder)]),
  );
  const objects = (): Objects => Objects.require(host, versionsFolder(host, scope));
  let saved: Map<Versioned, string> | undefined;
  const savedOf = (item: Versioned): string =>
    (saved ??= ifPossible(() => savedLikenesses(objects(), vanished)) ?? new Map()).get(item) ?? '';
  const matches = vanished.flatMap((item) => {
    const { path, marker, seen } = item;
    // A rename sets the ctime, so few neighbours have to be read.
    const isSuccessor = (one: Neighbour): boolean =>
      one.ctimeMs >= seen - CLOCK_LAG_MS &&
      !hasVanished({ path: one.path, marker }) &&
      (foldName(basename(one.path)) === foldName(basename(path)) || likenessNow(one, marker ?? '') === savedOf(item));
    const ids =
      folders
        .get(dirname(path))
        ?.filter(isSuccessor)
        .map((one) => idAt(item, one.path)) ?? [];
    return ids.flatMap((to) => (taken.has(to) ? [] : { item, to }));
  });
  // Among twins, a guess could give one the other's switch.
  const [byOld, byNew] = [groupBy(matches, ({ item }) => item.id), groupBy(matches, ({ to }) => to)];
  const sure = matches.filter(({ item, to }) => byOld.get(item.id)?.length === 1 && byNew.get(to)?.length === 1);
  return new Map(sure.map(({ item, to }) => [item, to]));
}
