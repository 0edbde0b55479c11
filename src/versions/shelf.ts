import { basename } from 'node:path';
import { isInBounds, LOCK_FILE, type Scope } from '../config/scope.ts';
import { scopeFlags } from '../config/scope-flags.ts';
import type { Entry } from '../formats/types.ts';
import type { Host } from '../system/host.ts';
import { realPath } from '../system/paths.ts';
import { Failure, outsideProject, UsageFailure } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { commandFor } from '../system/words.ts';
import { type Catalog, lastWhole, readCatalog, type Version, type Versioned, versionsFolder } from './catalog.ts';
import {
  declarationIn,
  declaredContent,
  type Listing,
  listingBlob,
  type Recalled,
  readBlobs,
  readConfig,
  recall,
  walk,
} from './listing.ts';
import { lostAmong } from './losses.ts';
import { Objects } from './objects.ts';

export const entriesIn = ({ listing, blobs }: Recalled): Entry[] =>
  JSON.parse(String(blobs.get(listing[0]?.[3] ?? '') ?? '[]'));

/** `remove` has taken it out of the config, and may have left its file as it was. */
export const isUndeclared = ({ gone, declaration }: Pick<Versioned, 'gone' | 'declaration'>): boolean =>
  !!gone && !!declaration;

/** A scope's versions, for reading. It needs no valid config, since that may be what has to be restored. */
export class Shelf {
  readonly folder: string;
  readonly catalog: Catalog;

  constructor(
    private readonly host: Host,
    readonly scope: Scope,
  ) {
    this.folder = versionsFolder(host, scope);
    this.catalog = readCatalog(this.folder);
  }

  get objects(): Objects {
    return Objects.require(this.host, this.folder);
  }

  requireGit(): void {
    Objects.require(this.host, this.folder);
  }

  /** "config" and "lock" stand for those files, unless a skill has that name. */
  find(name: string): Versioned | undefined {
    const { items } = this.catalog;
    const file = new Map([
      ['config', basename(this.scope.configFile.path)],
      ['lock', LOCK_FILE],
    ]).get(name);
    const isNamed = ({ id }: Versioned): boolean => id.normalize() === name.normalize();
    return items.get(name) ?? [...items.values()].find(isNamed) ?? items.get(file ?? '');
  }

  require(name: string): Versioned {
    const item = this.find(name);
    if (item?.versions.length) return item;
    this.requireGit();
    const fix = `${didYouMean(
      name,
      [...this.catalog.items.keys()].filter((id) => id !== name),
    )}Each \`skills-sync sync\` saves a version of what has changed.`;
    throw new UsageFailure({ code: 'unknown-version', message: `No version of "${name}" is saved.`, fix });
  }

  get lost(): Versioned[] {
    return [...lostAmong(this.host, this.scope, [...this.catalog.items.values()])].filter(lastWhole);
  }

  command(verb: string, id: string, ...flags: string[]): string {
    return commandFor(verb, id, ...flags, ...scopeFlags(this.host, this.scope));
  }

  recall(version: Version): Recalled {
    return { ...(recall(this.objects, [version.listing])[0] as Recalled), ignored: version.ignored };
  }

  /** The real path, which has to lie within a project. */
  placeOf({ path }: Pick<Versioned, 'path'>): string {
    const real = realPath(path);
    const isPersonal = path === this.scope.localFile?.path && real === path;
    if (!isPersonal && !isInBounds(this.scope, real)) throw new Failure(outsideProject(path));
    return real;
  }

  /** What the item holds at this moment, in the form of a version. */
  async now(item: Pick<Versioned, 'path' | 'declared' | 'versions'>): Promise<Recalled> {
    const listing: Listing = [];
    const walked = walk(this.placeOf(item));
    const [last] = item.versions;
    if (!walked) return { listing, blobs: new Map() };
    if (!item.declared || !last)
      return { listing, blobs: new Map([...readBlobs(walked, listing)].map(({ id, bytes }) => [id, bytes])) };
    const entries = declarationIn(await readConfig(item.path), entriesIn(this.recall(last)));
    const { blob, listing: declared } = declaredContent(entries);
    return { listing: entries.length > 0 ? declared : [], blobs: new Map([[blob.id, blob.bytes]]) };
  }

  numbered(item: Versioned, at: string): Version {
    const version = item.versions.find(({ number }) => String(number) === at);
    if (version) return version;
    const fix = `Give --at "pinned", or a number from ${this.command('versions', item.id)}.`;
    throw new UsageFailure({ code: 'unknown-version', message: `"${item.id}" has no version "${at}".`, fix });
  }

  /** The newest whole version that differs from what is there now. */
  previous(item: Versioned, now: Recalled): Version {
    const { id } = listingBlob(now.listing);
    const version = item.versions.find(({ listing, partial }) => (listing !== id || isUndeclared(item)) && !partial);
    if (version) return version;
    const message = `No saved version of "${item.id}" differs from what is there now.`;
    throw new Failure({ code: 'unknown-version', message, fix: `See them with ${this.command('versions', item.id)}.` });
  }
}
