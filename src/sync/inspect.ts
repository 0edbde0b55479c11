import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import type { Found, Mirror, Setup, State } from '../plan/survey.ts';
import { isPartOf, type Manifest, manifestFiles, withoutPaths } from '../skills/manifest.ts';
import { SKILL_FILE } from '../skills/scan.ts';
import type { TreeCache } from '../skills/tree.ts';
import { stubText } from '../system/files.ts';
import { isInside, isProjectPath, portablePath, realPath, realPlace } from '../system/paths.ts';
import { toProblem } from '../system/problem.ts';

type TreeReader = typeof import('../skills/tree.ts');

/** Finds out what mirror paths hold, and what speaks for that being ours. */
export class Inspector {
  private readonly stores: string[];
  private readonly sources = new Map<string, Manifest>();
  private past?: Map<string, Set<string>>;
  private trees?: TreeReader;

  constructor(
    private readonly setup: Setup,
    private readonly state: State,
    private readonly cache: TreeCache,
  ) {
    this.stores = [setup.store.path, setup.store.real, ...state.stores];
  }

  private leadsIntoStore(path: string): boolean {
    return this.stores.some((store) => isInside(path, store));
  }

  /** Synchronous and light, because most syncs meet nothing but links. */
  link({ path, linkText, source }: Mirror, text: string): Found {
    if (text === linkText) return { kind: 'link', text, ours: true, leads: 'source' };
    const target = resolve(dirname(path), text);
    const real = realPath(path);
    const ours =
      this.leadsIntoStore(target) || this.leadsIntoStore(realPlace(target)) || isInside(real, this.setup.store.real);
    if (real !== source?.real) return { kind: 'link', text, ours, leads: existsSync(path) ? 'elsewhere' : 'nowhere' };
    if (!ours) return { kind: 'source' };
    const direct =
      realPlace(target) === realPlace(source.path) && !(this.setup.scope.kind === 'project' && isAbsolute(text));
    return { kind: 'link', text, ours, leads: direct ? 'source' : 'indirect' };
  }

  /** Anything that is not a link. */
  async content(mirror: Mirror, isFile: boolean): Promise<Found> {
    const { path, source, subject, tool } = mirror;
    if (this.setup.store.linkedTo.some((real) => isInside(real, path) || isInside(path, real)))
      return { kind: 'source' };
    try {
      this.trees ??= await import('../skills/tree.ts');
      const manifest = this.trees.readManifest(path, this.cache);
      if (isFile && this.isStub(mirror)) return { kind: 'stub', manifest };
      const whole = source && this.sourceManifest(this.trees, source.real);
      const fresh = whole === undefined ? undefined : withoutPaths(whole, source?.omit);
      const written = this.state.copies[path];
      const explained = manifest === fresh || (source && isPartOf(manifest, written));
      return {
        kind: 'content',
        manifest,
        fresh,
        whole,
        written,
        inGit: !explained && (await this.isInGit(this.trees, mirror, manifest)),
      };
    } catch (error) {
      return { kind: 'blocked', problem: { ...toProblem(error, path), skill: subject, tools: [tool] } };
    }
  }

  private sourceManifest(trees: TreeReader, real: string): Manifest {
    const manifest = this.sources.get(real) ?? trees.readManifest(real, this.cache);
    this.sources.set(real, manifest);
    return manifest;
  }

  private isStub({ path, linkText }: Mirror): boolean {
    const text = stubText(path);
    if (text === undefined) return false;
    return text === linkText.replaceAll(sep, '/') || this.leadsIntoStore(resolve(dirname(path), text));
  }

  /** Whether each file is, line endings aside, some committed version of the source's. */
  private async isInGit(trees: TreeReader, { path, source, subject }: Mirror, manifest: Manifest): Promise<boolean> {
    const { scope, store, site } = this.setup;
    if (!scope.checkout || manifest === '') return false;
    const { pastBlobs } = await import('../system/git.ts');
    const elsewhere = source && !isInside(source.real, store.real) && isProjectPath(source.real, scope.root);
    this.past ??= pastBlobs(site.host, scope.root, store.real);
    const past = elsewhere ? pastBlobs(site.host, scope.root, source.real) : this.past;
    const formerHomes = [...past.keys()]
      .filter((file) => basename(file) === SKILL_FILE && basename(dirname(file)) === subject)
      .map(dirname);
    const homes = source ? [portablePath(scope.root, source.real), ...formerHomes] : formerHomes;

    return manifestFiles(manifest).every((file) => {
      const blobs = homes.flatMap((home) => [...(past.get(trees.pathIn(home, file.path)) ?? [])]);
      if (blobs.includes(file.blob)) return true;
      if (blobs.length === 0 || file.kind === 'l') return false;
      const text = readFileSync(join(path, file.path), 'latin1');
      return ['\n', '\r\n'].some((ending) =>
        blobs.includes(trees.blobId(Buffer.from(text.replace(/\r?\n/g, ending), 'latin1'))),
      );
    });
  }
}
