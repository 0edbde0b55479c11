import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { Failure } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { type GitCall, type GitResult, runGit, tooManyFiles, unreachable } from './git.ts';
import { LIMITS, MB, tooLarge } from './refusals.ts';
import type { Scratch } from './scratch.ts';
import type { Listed, Snapshot } from './snapshot.ts';
import type { Spec } from './spec.ts';

const KINDS: Record<string, string> = { '100755': 'x', '120000': 'l', '160000': 'submodule' };
const NEEDS_HISTORY = /not our ref|unadvertised object|shallow|remote ref|bad object|necessary objects/i;

/** A repository somewhere else, read through a bare scratch one: nothing is ever checked out. */
export class Remote {
  /** Commits by full ref name, with tags peeled. */
  private readonly refs = new Map<string, string>();
  private readonly folder: string;
  private readonly snapshots = new Map<string, Snapshot>();
  private readonly asked = new Set<string>();
  private history: 'none' | 'shallow' | 'whole' = 'none';

  private constructor(
    private readonly scratch: Scratch,
    private readonly spec: Spec,
  ) {
    this.folder = scratch.newFolder();
  }

  /** Asks only for the list of refs, so a source with nothing new costs no download. */
  static async open(scratch: Scratch, spec: Spec): Promise<Remote> {
    const remote = new Remote(scratch, spec);
    scratch.progress(`Asking ${spec.source}…`, true);
    const listing = await remote.git(['ls-remote', 'skills-sync', 'HEAD', 'refs/heads/*', 'refs/tags/*']);
    for (const [, commit = '', name = ''] of listing.toString().matchAll(/^([\da-f]{40,64})\t(.+?)(\^\{\})?$/gm)) {
      remote.refs.set(name, commit);
    }
    return remote;
  }

  /** The commit that a ref names now. What looks like a commit id is one, whatever a branch is called. */
  find(ref: string): string | undefined {
    if (/^([\da-f]{40}|[\da-f]{64})$/i.test(ref)) return ref.toLowerCase();
    return this.named(ref) ?? (/^[\da-f]{7,}$/i.test(ref) ? ref.toLowerCase() : undefined);
  }

  resolve(ref: string): string {
    const commit = this.find(ref);
    if (commit) return commit;
    const names = [...this.refs.keys()].map((name) => name.replace(/^refs\/\w+\//, ''));
    throw new Failure({
      code: 'ref-missing',
      path: this.spec.source,
      message: ref === 'HEAD' ? 'It is empty, or has no default branch.' : `It has no branch or tag "${ref}".`,
      fix: `${didYouMean(ref, names)}Name a branch, tag or commit with --ref.`,
    });
  }

  splitRefAndPath(refAndPath: string): { ref: string; path: string } {
    const names = refAndPath.split('/');
    const length = names.findLastIndex((_, index) => this.named(names.slice(0, index + 1).join('/'))) + 1 || 1;
    return { ref: names.slice(0, length).join('/'), path: names.slice(length).join('/') };
  }

  /** Downloads these commits in one go. One that the source no longer has is passed over. */
  async fetch(wanted: readonly string[]): Promise<void> {
    const commits = [...new Set(wanted)].filter((commit) => !this.asked.has(commit));
    for (const commit of commits) this.asked.add(commit);
    if (commits.length === 0 || this.history === 'whole') return;
    if (this.history === 'none') {
      const format = [...this.refs.values()][0]?.length === 64 ? 'sha256' : 'sha1';
      await this.git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
      this.history = 'shallow';
    }
    if (commits.every((commit) => commit.length >= 40)) {
      const { status, complaint } = await this.download(['--depth=1'], commits);
      if (status === 0) return;
      if (!NEEDS_HISTORY.test(complaint)) throw unreachable(this.spec.source, complaint);
    }
    // Some servers hand out only what a ref names, and none takes an abbreviated id.
    const isShallow = listFolder(this.folder).some(({ name }) => name === 'shallow');
    const everything = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];
    const { status, complaint } = await this.download(isShallow ? ['--unshallow'] : [], everything);
    if (status !== 0) throw unreachable(this.spec.source, complaint);
    this.history = 'whole';
  }

  /** The files of a fetched commit. Undefined if it did not arrive. */
  async snapshot(revision: string): Promise<Snapshot | undefined> {
    const known = this.snapshots.get(revision);
    if (known) return known;
    const found = await this.run(['rev-parse', '--quiet', '--verify', `${revision}^{commit}`]);
    if (found.status !== 0) return undefined;
    const commit = found.output.toString().trim();
    const lines = (await this.git(['ls-tree', '-r', '-z', '--long', commit])).toString().split('\0').slice(0, -1);
    if (lines.length > LIMITS.sourceFiles) throw tooManyFiles(this.spec.source);
    const files = lines.map((line): Listed => {
      const tab = line.indexOf('\t');
      const [mode = '', , id = '', size] = line.slice(0, tab).split(/ +/);
      return { path: line.slice(tab + 1), kind: KINDS[mode] ?? 'f', size: Number(size) || 0, id };
    });
    const snapshot: Snapshot = { source: this.spec.source, commit, files, load: (wanted) => this.load(wanted) };
    this.snapshots.set(revision, snapshot);
    return snapshot;
  }

  /** The files of a fetched ref. An abbreviated commit id is given back in full, which can never become ambiguous. */
  async snapshotOf(ref: string): Promise<{ snapshot: Snapshot; ref: string }> {
    const revision = this.resolve(ref);
    const snapshot = await this.snapshot(revision);
    if (snapshot) return { snapshot, ref: (revision === ref.toLowerCase() && snapshot.commit) || ref };
    const fix = 'Name a branch, tag or commit with --ref.';
    throw new Failure({ code: 'ref-missing', path: this.spec.source, message: `It has no commit "${ref}".`, fix });
  }

  private named(ref: string): string | undefined {
    return this.refs.get(ref) ?? this.refs.get(`refs/tags/${ref}`) ?? this.refs.get(`refs/heads/${ref}`);
  }

  private async load(files: readonly Listed[]): Promise<Buffer[]> {
    const input = files.map(({ id }) => `${id}\n`).join('');
    const output = await this.git(['cat-file', '--batch=%(objectsize)'], { input, maxOutputBytes: Infinity });
    let end = -1;
    return files.map(({ path, size }) => {
      const start = output.indexOf('\n', end + 1) + 1;
      if (output.toString('latin1', end + 1, start) !== `${size}\n`)
        throw unreachable(this.spec.source, `${path} is damaged`);
      end = start + size;
      return output.subarray(start, end);
    });
  }

  private async download(options: string[], wanted: string[]): Promise<GitResult> {
    const { source } = this.spec;
    const packs = join(this.folder, 'objects', 'pack');
    const watch = (): Failure | undefined => {
      const sizes = listFolder(packs).map(
        ({ name }) => statSync(join(packs, name), { throwIfNoEntry: false })?.size ?? 0,
      );
      if (sizes.reduce((sum, size) => sum + size, 0) <= LIMITS.downloadBytes) return undefined;
      return tooLarge(source, `Its download passed ${LIMITS.downloadBytes / MB} MB, and was stopped.`);
    };
    this.scratch.progress(`Fetching ${source}…`, true);
    const fixed = ['--progress', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--stdin'];
    const result = await this.run(['fetch', ...fixed, ...options, 'skills-sync'], {
      input: `${wanted.join('\n')}\n`,
      watch,
    });
    const failure = watch();
    if (failure) throw failure;
    return result;
  }

  private run(args: string[], more?: Partial<GitCall>): Promise<GitResult> {
    const { source, secretUrl } = this.spec;
    // A credential helper would save what the URL holds.
    const config = { 'remote.skills-sync.url': secretUrl ?? source, ...(secretUrl && { 'credential.helper': '' }) };
    return runGit(this.scratch, { cwd: this.folder, args: ['--git-dir=.', ...args], label: source, config, ...more });
  }

  private async git(args: string[], more?: Partial<GitCall>): Promise<Buffer> {
    const { status, output, complaint } = await this.run(args, more);
    if (status !== 0) throw unreachable(this.spec.source, complaint);
    return output;
  }
}
