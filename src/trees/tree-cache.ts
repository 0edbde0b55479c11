import { dirname } from 'node:path';
import { Cache } from '../system/cache.ts';
import { groupBy } from '../system/group.ts';
import { ancestors } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import type { Manifest } from './manifest.ts';
import { pathsOf, stampNow, stampOf } from './stamps.ts';
import { blobId, listTree, readManifest, repositoriesIn, type Tree } from './tree.ts';

/** A tree's entry names the entry of its content, which a skill and its copies share. */
type Stored = [stamp: number, contentKey: string, repositories?: string[]] | [paths: string, manifest: Manifest];

interface Seen {
  /** Absent if the tree was written too recently for its times to show a further write. */
  stamp?: number;
  manifest?: Manifest;
  /** This command has read its files, and none has a CRLF in it. */
  lacksCrlf?: boolean;
  /** As `repositoriesIn` gives them. */
  repositories?: string[];
}

interface Content {
  key: string;
  paths: string;
  manifest: Manifest;
}

/** All that the cache keeps of a tree. */
export interface Described extends Seen {
  manifest: Manifest;
  paths: string;
}

/** A run lists a skill for git's rules, for the guard and to copy it. After this long, it may have changed meanwhile. */
const LISTING_LASTS_MS = 1000;
/** To bound memory, a run holds only the listings of its first entries. */
const MOST_HELD_ENTRIES = 30_000;

export interface TimedTree extends Tree {
  listedAt: number;
}

export function describe(tree: TimedTree, manifest: Manifest): Described {
  const { entries, listedAt } = tree;
  return { manifest, paths: pathsOf(entries), stamp: stampOf(entries, listedAt), repositories: repositoriesIn(tree) };
}

/** The manifests of files and folders. One command looks at each tree once, unless it changes that tree itself. */
export class TreeCache {
  private readonly stored: Cache<Stored>;
  private readonly seen = new Map<string, Seen>();
  private readonly listings = new Map<string, TimedTree>();
  private listedEntries = 0;
  private lastHeldAt = 0;
  private lastContent?: Content;

  constructor(path: string) {
    this.stored = new Cache(path);
  }

  private unchanged(top: string): Seen | undefined {
    const seen = this.seen.get(top);
    if (seen) return seen;
    const [stamp, contentKey, repositories] = this.stored.get(top) ?? [];
    if (typeof stamp !== 'number' || contentKey === undefined) return undefined;
    const [paths, manifest] = this.stored.get(contentKey) ?? [];
    if (typeof paths !== 'string' || stampNow(top, paths) !== stamp) return undefined;
    const found = { stamp, manifest, repositories };
    this.seen.set(top, found);
    return found;
  }

  /** As `listTree`, but gives a listing again that this run took a moment ago. */
  listingOf(top: string): TimedTree {
    const listedAt = Date.now();
    const isRecent = (time: number): boolean => Math.abs(listedAt - time) < LISTING_LASTS_MS;
    if (!isRecent(this.lastHeldAt)) this.dropListings();
    const held = this.listings.get(top);
    if (held && isRecent(held.listedAt)) return held;
    const tree = { ...listTree(top), listedAt };
    this.listedEntries += tree.entries.length;
    if (this.listedEntries > MOST_HELD_ENTRIES) return tree;
    this.listings.set(top, tree);
    this.lastHeldAt = listedAt;
    return tree;
  }

  manifestOf(top: string): Manifest {
    const known = this.unchanged(top)?.manifest;
    if (known !== undefined) return known;
    const tree = this.listingOf(top);
    return this.remember(top, describe(tree, readManifest(top, tree.entries)));
  }

  /** The manifest of a tree that this command has just read, if no line in it ends in CRLF. */
  manifestWithoutCrlf(top: string): Manifest | undefined {
    const seen = this.seen.get(top);
    return seen?.lacksCrlf ? seen.manifest : undefined;
  }

  /** Changes with any write in the tree, and reads no file. Undefined if nothing can vouch for that. */
  stampOf(top: string): number | undefined {
    const known = this.unchanged(top);
    if (known) return known.stamp;
    const tree = ifPossible(() => this.listingOf(top));
    const stamp = tree && stampOf(tree.entries, tree.listedAt);
    this.seen.set(top, { stamp, repositories: tree && repositoriesIn(tree) });
    return stamp;
  }

  /** The repositories within a tree, relative to its top. */
  repositoriesIn(top: string): readonly string[] {
    this.stampOf(top);
    return this.seen.get(top)?.repositories ?? [];
  }

  /** The stamp that this run has taken of a tree, if it has. */
  stampSeen(top: string): number | undefined {
    return this.seen.get(top)?.stamp;
  }

  /** Returns the manifest as the one string that all equal trees share, which saves memory. */
  remember(top: string, { paths, ...seen }: Described): Manifest {
    const { stamp, repositories } = seen;
    this.seen.set(top, seen);
    if (stamp === undefined) return seen.manifest;
    const { key, manifest } = this.storeContent(paths, seen.manifest);
    this.stored.set(top, repositories?.length ? [stamp, key, repositories] : [stamp, key]);
    return (seen.manifest = manifest);
  }

  private storeContent(paths: string, manifest: Manifest): Content {
    // A skill's copies are made one after another.
    if (this.lastContent?.paths === paths && this.lastContent.manifest === manifest) return this.lastContent;
    const key = blobId(Buffer.from(`${paths}\0\0${manifest}`));
    const known = this.stored.get(key);
    if (!known) this.stored.set(key, [paths, manifest]);
    return (this.lastContent = { paths, manifest: known?.[1] === manifest ? known[1] : manifest, key });
  }

  /** Has every tree at, above or below these real paths looked at afresh. */
  forget(paths: readonly string[]): void {
    if (this.seen.size === 0) return;
    for (const path of paths) for (const top of ancestors(path)) this.seen.delete(top);
    const changed = new Set(paths);
    for (const [parent, tops] of groupBy([...this.seen.keys()], dirname)) {
      if (ancestors(parent).some((folder) => changed.has(folder))) for (const top of tops) this.seen.delete(top);
    }
  }

  /** Call this after any step that may have changed a tree that is still to be read. */
  dropListings(): void {
    if (this.listings.size > 0) this.listings.clear();
  }

  save(leastChanges: number): void {
    this.stored.save(leastChanges);
  }
}
