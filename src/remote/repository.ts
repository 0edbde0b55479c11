import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { blobOf, type FileData, type Files, type Fingerprints } from '../sources/content.ts';
import { type GitCall, type GitResult, runGit } from '../sources/git.ts';
import { LIMITS } from '../sources/refusals.ts';
import type { Scratch } from '../sources/scratch.ts';
import type { Spec } from '../sources/spec.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { makePrivateFolder } from '../system/files.ts';
import { saveMemoryFor } from '../system/memory.ts';
import { Failure } from '../system/problem.ts';

/** A branch of the remote. Without a commit, it does not exist yet. */
export interface Tip {
  branch: string;
  commit?: string;
}

const MODES: Record<string, string> = { f: '100644', x: '100755', l: '120000' };

/** Quotes a path as fast-import reads it. */
const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const data = (bytes: Buffer): Buffer[] => [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')];

/** Our bare copy of the remote. It has no work tree, so no filter, attribute or hook has a say in any byte. */
export class Repository {
  private readonly blobs = new Map<string, Buffer>();

  constructor(
    private readonly scratch: Scratch,
    readonly folder: string,
    readonly remote: Spec,
    private readonly watch?: GitCall['watch'],
  ) {}

  private attempt(args: string[], call?: Partial<GitCall>): Promise<GitResult> {
    const { source, secretUrl } = this.remote;
    const config = secretUrl ? { [`url.${secretUrl}.insteadOf`]: source } : {};
    const { folder: cwd, watch } = this;
    return runGit(this.scratch, { cwd, args: ['--git-dir', cwd, ...args], label: source, config, watch, ...call });
  }

  private failure(verb: string, complaint: string): Failure {
    return new Failure({
      code: 'remote-unreachable',
      path: this.remote.source,
      message: `Git could not ${verb} it: ${complaint}.`,
      fix: 'Check the address, your network and your git credentials, then run the command again.',
    });
  }

  private async git(args: string[], call?: Partial<GitCall>): Promise<Buffer> {
    const { status, output, complaint } = await this.attempt(args, call);
    if (status === 0) return output;
    const fix = 'Delete this folder, then run the command again. It holds only a copy of the remote.';
    throw new Failure({ code: 'remote-copy-damaged', path: this.folder, message: `Git failed: ${complaint}.`, fix });
  }

  private async ask(args: string[]): Promise<string> {
    const { status, output, complaint } = await this.attempt(args);
    if (status !== 0) throw this.failure('read', complaint);
    return output.toString();
  }

  /** Only a clone learns which branch an empty repository expects. */
  private async unbornBranch(): Promise<string> {
    const cwd = this.scratch.newFolder();
    await this.attempt([], { cwd, args: ['clone', '--bare', '--quiet', '--template=', '--', this.remote.source, cwd] });
    const { output } = await this.attempt([], { cwd, args: ['--git-dir', cwd, 'symbolic-ref', 'HEAD'] });
    return output.toString().trim() || 'refs/heads/main';
  }

  /** Fetches the remote's default branch. The caller holds the lock that keeps other runs out of this folder. */
  async fetch(): Promise<Tip> {
    const { source } = this.remote;
    makePrivateFolder(this.folder);
    for (const name of ['config', 'HEAD', 'refs/fetched', 'refs/sending'])
      rmSync(join(this.folder, `${name}.lock`), { force: true });
    await this.git(['init', '--bare', '--quiet', '--template=']);
    this.scratch.progress(`Reading ${source}`, true);
    const listed = await this.ask(['ls-remote', '--symref', '--', source, 'HEAD', 'refs/heads/*']);
    const heads = new Map([...listed.matchAll(/^(\w+)\t(refs\/heads\/.+)$/gm)].map(([, id, name]) => [name, id]));
    const branch = [/^ref: (\S+)\tHEAD$/m.exec(listed)?.[1], 'refs/heads/main', ...heads.keys()].find((name) =>
      heads.has(name),
    );
    if (branch === undefined) return { branch: await this.unbornBranch() };
    const known = (await this.attempt(['rev-parse', '--verify', '--quiet', 'refs/fetched'])).output.toString().trim();
    if (known === heads.get(branch)) return { branch, commit: known };
    const options = ['--progress', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
    await this.ask(['fetch', ...options, '--', source, `+${branch}:refs/fetched`]);
    return { branch, commit: (await this.git(['rev-parse', 'refs/fetched'])).toString().trim() };
  }

  async descendsFrom({ commit }: Tip, earlier: string): Promise<boolean> {
    if (commit === undefined || commit === earlier) return commit === earlier;
    return (await this.attempt(['merge-base', '--is-ancestor', earlier, commit])).status === 0;
  }

  /** Every file of the commit. Submodules are left out. */
  async list({ commit }: Tip): Promise<Fingerprints> {
    const lines = commit ? (await this.git(['ls-tree', '-r', '-z', commit])).toString().split('\0') : [];
    saveMemoryFor(lines.filter((line) => line.endsWith(SKILL_FILE)).length);
    return new Map(
      lines.flatMap((line): [string, string][] => {
        const [, mode, blob, path = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? [];
        const kind = Object.keys(MODES).find((key) => MODES[key] === mode) ?? 'f';
        return blob ? [[path, `${kind} ${blob}`]] : [];
      }),
    );
  }

  /** Reads many files with one call of git, for `read` and `recall` to hand out. Returns how much `room` is left. */
  async load(fingerprints: Iterable<string>, room = LIMITS.takenBytes): Promise<number> {
    const wanted = [...new Set([...fingerprints].map(blobOf))].filter((blob) => !this.blobs.has(blob));
    if (wanted.length === 0) return room;
    const input = `${wanted.join('\n')}\n`;
    const output = await this.git(['cat-file', '--batch'], { input, maxOutputBytes: room });
    let offset = 0;
    for (const blob of wanted) {
      const end = output.indexOf('\n', offset);
      const size = Number(output.toString('latin1', offset, end).split(' ')[2]);
      offset = end + 1;
      if (Number.isNaN(size)) continue;
      this.blobs.set(blob, output.subarray(offset, offset + size));
      offset += size + 1;
    }
    return room - output.length;
  }

  /** Frees the files that were loaded. */
  unload(): void {
    this.blobs.clear();
  }

  readonly recall = async (blob: string): Promise<Buffer | undefined> => {
    await this.load([`f ${blob}`]);
    return this.blobs.get(blob);
  };

  async read(files: Fingerprints): Promise<Files> {
    await this.load(files.values());
    const content = new Map<string, FileData>();
    for (const [path, fingerprint] of files) {
      const bytes = this.blobs.get(blobOf(fingerprint)) ?? (await this.git(['cat-file', 'blob', blobOf(fingerprint)]));
      content.set(path, { kind: fingerprint.charAt(0), bytes });
    }
    return content;
  }

  /** Makes a commit on top of the tip, in the user's name if git knows it. An undefined file is deleted. */
  async commit(tip: Tip, message: string, files: ReadonlyMap<string, FileData | undefined>): Promise<string> {
    const known = (await this.attempt(['var', 'GIT_COMMITTER_IDENT'])).output.toString().trim();
    const committer = known || `skills-sync <> ${Math.floor(Date.now() / 1000)} +0000`;
    const deletions = [...files].flatMap(([path, file]) => (file ? [] : `D ${quoted(path)}\n`));
    const input = Buffer.concat([
      Buffer.from(`feature done\nreset refs/sending\ncommit refs/sending\nmark :1\ncommitter ${committer}\n`),
      ...data(Buffer.from(`${message}\n`)),
      Buffer.from([tip.commit ? `from ${tip.commit}\n` : '', ...deletions].join('')),
      ...[...files].flatMap(([path, file]) =>
        file ? [Buffer.from(`M ${MODES[file.kind]} inline ${quoted(path)}\n`), ...data(file.bytes)] : [],
      ),
      Buffer.from('\nget-mark :1\ndone\n'),
    ]);
    return (await this.git(['fast-import', '--quiet', '--force'], { input })).toString().trim();
  }

  /** Never forces. Returns false if another machine has pushed since the fetch. */
  async push(tip: Tip, commit: string): Promise<boolean> {
    const { source } = this.remote;
    this.scratch.progress(`Pushing to ${source}`, true);
    const args = ['push', '--porcelain', '--progress', '--no-follow-tags', '--', source, `${commit}:${tip.branch}`];
    const { status, output, complaint } = await this.attempt(args);
    if (status === 0) return true;
    const refusal = /^!\t.*\t(.*)$/m.exec(output.toString())?.[1];
    const isRace = /fetch first|non-fast-forward|failed to update ref/.test(refusal ?? '');
    if (isRace || (refusal && (await this.fetch()).commit !== tip.commit)) return false;
    throw this.failure('push to', refusal ? `${refusal}; ${complaint}` : complaint);
  }

  /** Those of the paths that the ignore files from `top` down, or the user's own, cover. For folders in no repository. */
  async ignoredBelow(top: string, paths: readonly string[]): Promise<string[]> {
    const args = ['--work-tree', top, 'check-ignore', '--no-index', '-z', '--stdin'];
    const input = paths.map((path) => `./${path}\0`).join('');
    const { status, output } = await this.attempt(args, { cwd: top, input });
    const listed = status === 0 || status === 1 ? output : await this.git(args, { cwd: top, input });
    return listed
      .toString()
      .split('\0')
      .slice(0, -1)
      .map((path) => path.slice(2));
  }
}
