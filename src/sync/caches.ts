import { existsSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Dropped } from '../config/past.ts';
import type { Scope } from '../config/scope.ts';
import type { TreeCache } from '../skills/tree.ts';
import { addStamp, Cache, hasSettled } from '../system/cache.ts';
import type { Host } from '../system/host.ts';
import { errorCode } from '../system/problem.ts';
import type { Readings } from '../tools/readings/reading.ts';
import type { RootCache } from './root-listing.ts';
import { scopeFolder } from './state.ts';

const MAX_SKILL_FILE_BYTES = 64 << 20;

/** A scope's caches. Each is opened on first use. */
export class Caches {
  readonly trees: TreeCache;
  readonly roots: RootCache;
  readonly ignored: Cache<{ stamp: number; skills: string; rules: string[]; ignored: string[] }>;
  readonly dropped: Cache<{ declared: string; config: number; index: number; dropped: Dropped[] }>;
  private readonly readings: Cache<[stamp: number, readings: Readings]>;
  private readonly folder: string;

  constructor(host: Host, scope: Pick<Scope, 'kind' | 'root'>) {
    this.folder = scopeFolder(host, scope);
    this.trees = new Cache(join(this.folder, 'cache', 'trees.json'));
    this.roots = new Cache(join(this.folder, 'cache', 'roots.json'));
    this.ignored = new Cache(join(this.folder, 'cache', 'ignored.json'));
    this.dropped = new Cache(join(this.folder, 'cache', 'dropped.json'));
    this.readings = new Cache(join(this.folder, 'cache', 'readings.json'));
  }

  /**
   * What each client makes of these SKILL.md files, by real path. The YAML parser is loaded only for files that have
   * changed. A file that cannot be read is left out, as is an unknown one that `matters` turns down.
   */
  async readingsOf(
    files: Iterable<[path: string, stats?: Stats]>,
    matters?: (path: string, bytes: Buffer) => boolean,
  ): Promise<Map<string, Readings>> {
    const result = new Map<string, Readings>();
    let parser: typeof import('../tools/readings/index.ts') | undefined;
    for (const [path, knownStats] of files) {
      try {
        const stats = knownStats ?? statSync(path);
        const stamp = addStamp(0, stats);
        const known = this.readings.get(path);
        if (known?.[0] === stamp) result.set(path, known[1]);
        if (known?.[0] === stamp || !stats.isFile() || stats.size > MAX_SKILL_FILE_BYTES) continue;
        const readAt = Date.now();
        const bytes = readFileSync(path);
        if (matters && !matters(path, bytes)) continue;
        parser ??= await import('../tools/readings/index.ts');
        const readings = parser.readSkillFile(bytes);
        result.set(path, readings);
        if (hasSettled(stats, readAt)) this.readings.set(path, [stamp, readings]);
      } catch (error) {
        if (errorCode(error) === undefined) throw error;
      }
    }
    return result;
  }

  /** A scope that was never synced gets no files at all. */
  save(): void {
    if (existsSync(this.folder))
      for (const cache of [this.trees, this.roots, this.ignored, this.dropped, this.readings]) cache.save();
  }
}
