import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CLI = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

export const skillText = (name, body = `How to ${name}.`) =>
  `---\nname: ${name}\ndescription: Use for ${name}.\n---\n\n${body}\n`;

/** A folder to work in, with a clean environment. Relative paths start there, and `~/` at the throwaway home. */
export class Place {
  constructor(dir, env) {
    this.dir = dir;
    this.env = env;
  }

  path(path = '.') {
    return path.startsWith('~/') ? join(this.env.HOME, path.slice(2)) : resolve(this.dir, path);
  }

  /** The same home from another folder, or with more variables. */
  at(path, env = {}) {
    fs.mkdirSync(this.path(path), { recursive: true });
    return new Place(this.path(path), { ...this.env, ...env });
  }

  get host() {
    return { home: this.env.HOME, cwd: this.dir, env: this.env, platform: process.platform };
  }

  write(path, content, mode) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content);
    if (mode) fs.chmodSync(this.path(path), mode);
  }

  link(path, target) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.symlinkSync(target, this.path(path));
  }

  /** Writes a skill into the store, or into another `root`. */
  skill(name, { root = '.agents/skills', body, files = {} } = {}) {
    const all = { 'SKILL.md': skillText(name.split('/').at(-1), body), ...files };
    for (const [file, content] of Object.entries(all)) this.write(`${root}/${name}/${file}`, content);
  }

  /** Writes our config: the user's in the home folder, the project's elsewhere. */
  config(text) {
    this.write(this.dir === this.env.HOME ? '.config/skills-sync/config.toml' : '.agents/skills-sync.toml', text);
  }

  read(path) {
    return fs.readFileSync(this.path(path), 'utf8');
  }

  remove(path) {
    fs.rmSync(this.path(path), { recursive: true, force: true });
  }

  list(path) {
    return fs.existsSync(this.path(path)) ? fs.readdirSync(this.path(path)).sort() : [];
  }

  /** 'link', 'folder', 'file' or 'absent', without following a link. */
  kind(path) {
    const stats = fs.lstatSync(this.path(path), { throwIfNoEntry: false });
    if (!stats) return 'absent';
    if (stats.isSymbolicLink()) return 'link';
    return stats.isDirectory() ? 'folder' : 'file';
  }

  /** Everything below a folder as path → content. With `stamps`, a rewrite of the same bytes shows too. */
  snapshot(path = '.', { stamps = false, skip = ['.git'] } = {}) {
    const found = {};
    const visit = (name) => {
      const full = join(this.path(path), name);
      const stats = fs.lstatSync(full);
      let content = 'folder';
      if (stats.isSymbolicLink()) content = `-> ${fs.readlinkSync(full)}`;
      if (stats.isFile()) content = `${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(full, 'latin1')}`;
      found[name] = stamps ? `${content} @${stats.ino}:${stats.ctimeMs}` : content;
      if (!stats.isDirectory()) return;
      for (const child of fs.readdirSync(full)) if (!skip.includes(child)) visit(name ? `${name}/${child}` : child);
    };
    visit('');
    return found;
  }

  /** Runs the built CLI with no terminal. */
  run(...args) {
    const options = { cwd: this.dir, env: this.env, encoding: 'utf8', maxBuffer: 1 << 28, timeout: 100_000 };
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
    return { code: status, stdout, stderr, output: stdout + stderr };
  }

  /** Runs the CLI and throws unless it exits 0. */
  ok(...args) {
    const result = this.run(...args);
    if (result.code !== 0) throw new Error(`skills-sync ${args.join(' ')} exited ${result.code}\n${result.output}`);
    return result;
  }

  json(...args) {
    const result = this.run(...args, '--json');
    if (!result.stdout) throw new Error(`skills-sync ${args.join(' ')} printed no JSON\n${result.stderr}`);
    return JSON.parse(result.stdout);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  commit(message = 'change') {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
  }

  /** A new git repository beside the home folder. */
  repository(name = 'project') {
    const place = this.at(join(dirname(this.env.HOME), name));
    place.git('init', '-q', '-b', 'main');
    return place;
  }
}

/** A throwaway home, removed when the test ends. */
export function sandbox(env = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'skills-sync-')));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const home = join(base, 'home');
  fs.mkdirSync(home);
  return new Place(home, {
    HOME: home,
    USERPROFILE: home,
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'test',
    GIT_AUTHOR_EMAIL: 'test@example.invalid',
    GIT_COMMITTER_NAME: 'test',
    GIT_COMMITTER_EMAIL: 'test@example.invalid',
    ...env,
  });
}
