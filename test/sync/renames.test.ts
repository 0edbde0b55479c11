import { cpSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startDaemon, until } from '../support/daemon.ts';
import { sandbox } from '../support/sandbox.ts';

const CODEX = '~/.codex/config.toml';
const commands = (place) => place.json('history').runs.map(({ command }) => command);
const offPaths = (place) => [...place.read(CODEX).matchAll(/path = "(.*)\/\.agents/g)].map(([, path]) => path);

function used({ git = true } = {}) {
  const home = sandbox();
  const app = home.at('app');
  if (git) app.git('init', '-q');
  for (const name of ['notes', 'danger', 'draft']) app.skill(name);
  app.ok('init', '--project', '--yes', '--mode', 'copy');
  app.ok('disable', 'danger');
  app.ok('remove', 'draft', '--yes');
  const move = (to) => {
    renameSync(home.path('app'), home.path(to));
    return home.at(to);
  };
  return { home, app, move, history: commands(app) };
}

test.each([true, false])('a renamed project keeps its history, copies and switches (git: %s)', (git) => {
  const { app, move, history } = used({ git });
  const files = app.snapshot();
  const renamed = move('renamed');
  expect(commands(renamed)).toEqual(history);
  renamed.ok('sync');
  expect(offPaths(renamed)).toEqual(['~/renamed']);
  expect(renamed.snapshot()).toEqual(files);
  renamed.ok('undo', '3');
  expect(renamed.kind('.agents/skills/draft')).toBe('folder');
  renamed.ok('undo', '2');
  expect(offPaths(renamed)).toEqual([]);
  renamed.skill('notes', { body: 'Newer.' });
  renamed.ok('sync');
  expect(renamed.read('.claude/skills/notes/SKILL.md')).toContain('Newer.');
});

test('`sync --all` finds a renamed project from anywhere', () => {
  const { home, move } = used();
  move('renamed');
  home.ok('sync', '--all');
  expect(offPaths(home)).toEqual(['~/renamed']);
});

test('a switch that undo puts back names the new path', () => {
  const { app, move } = used();
  app.ok('enable', 'danger');
  const renamed = move('renamed');
  renamed.ok('undo');
  expect(offPaths(renamed)).toEqual(['~/renamed']);
});

test('a new project at the old path inherits nothing, even if it is used first', () => {
  const { home, move, history } = used();
  home.at('far');
  const moved = move('far/away');
  const fresh = home.at('app');
  fresh.skill('danger');
  expect(fresh.ok('undo').stdout).toContain('nothing to undo');
  fresh.ok('sync');
  expect(fresh.list('.agents/skills')).toEqual(['danger']);
  expect(fresh.json('status').skills[0].tools.codex.loads).toBe(true);
  expect(commands(moved)).toEqual(history);
  moved.ok('sync');
  expect(offPaths(moved)).toEqual(['~/far/away']);
});

test('a copy and a worktree start afresh, and take nothing from the original', () => {
  const { home, app, history } = used();
  app.commit();
  cpSync(app.dir, home.path('copy'), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  app.git('worktree', 'add', '-q', '../tree');
  for (const other of ['copy', 'tree']) {
    expect(commands(home.at(other))).toEqual([]);
    home.at(other).ok('sync');
  }
  expect(commands(app)).toEqual(history);
  app.git('worktree', 'move', '../tree', '../branch');
  expect(commands(home.at('branch'))).toEqual(['sync']);
});

test('a home that comes back from a backup keeps the history of its projects', () => {
  const { home, app, history } = used();
  renameSync(home.dir, home.path('../backup'));
  cpSync(home.path('../backup'), home.dir, { recursive: true, verbatimSymlinks: true });
  expect(commands(app)).toEqual(history);
});

test.for([
  ['moved', renameSync],
  ['copied', (from, to) => cpSync(from, to, { recursive: true, verbatimSymlinks: true })],
])('a %s home folder keeps its history, versions and entries, and leaves the old place alone', ([, carry]) => {
  const { home, history } = used();
  for (const name of ['pdf', 'review']) home.skill(name);
  home.write('.agents/AGENTS.md', 'Be brief.\n');
  home.config('instructions = true\n[mcp.docs]\ncommand = "docs"\n');
  home.ok('disable', 'pdf', '--global');
  home.ok('remove', 'review', '--global');
  carry(home.dir, home.path('../other'));
  const other = home.at('../other', { HOME: home.path('../other') });
  const old = () => home.kind('.') === 'folder' && home.snapshot('.', { stamps: true });
  const before = old();

  expect(other.json('sync', '--all')).toMatchObject({ problems: [] });
  expect(commands(other.at('app'))).toEqual(history);
  other.ok('restore', 'review', '--global');
  other.ok('enable', 'pdf', '--global');
  other.ok('disable', 'mcp/docs', '--global');
  expect(other.list('.claude/skills')).toEqual(['pdf', 'review']);
  expect([offPaths(other), other.read(CODEX).includes('docs')]).toEqual([['~/app'], false]);
  other.at('app').ok('undo', '3');
  expect(other.kind('app/.agents/skills/draft')).toBe('folder');
  expect(old()).toEqual(before);
});

describe('after the home folder has a new path', () => {
  const COPY = { recursive: true, verbatimSymlinks: true };
  const at = (home, env = {}) => home.at('../other', { HOME: home.path('../other'), ...env });

  test.for([true, false])('a project keeps its history and switch, if it came along: %s', (cameAlong) => {
    const { home, history } = used();
    cpSync(home.dir, home.path('../other'), COPY);
    const other = at(home);
    if (!cameAlong) other.remove('app');
    other.ok('sync', '--all');
    const app = other.at(cameAlong ? 'app' : home.path('app'));
    expect(commands(app).slice(-history.length)).toEqual(history);
    expect(offPaths(other)).toEqual([cameAlong ? '~/app' : app.dir]);
    app.ok('restore', 'draft');
    expect(app.kind('.agents/skills/draft')).toBe('folder');
  });

  test('a state that lies outside it follows too', () => {
    const outer = sandbox();
    const home = outer.at('.', { XDG_STATE_HOME: outer.path('../state') });
    for (const name of ['pdf', 'review']) home.skill(name);
    home.ok('remove', 'review');
    renameSync(home.dir, home.path('../other'));
    at(home).ok('restore', 'review');
    expect([at(home).list('.claude/skills'), home.kind('.')]).toEqual([['pdf', 'review'], 'absent']);
  });

  test('the daemon follows it before it repairs anything', async () => {
    const { home } = used();
    home.write('.agents/AGENTS.md', 'Be brief.\n');
    home.config('instructions = true');
    home.ok('sync');
    cpSync(home.dir, home.path('../other'), COPY);
    const before = home.snapshot();
    const other = at(home);
    other.remove('.codex/AGENTS.md');
    await startDaemon(other);
    await until(() => expect(other.kind('.codex/AGENTS.md')).toBe('link'));
    expect(home.snapshot()).toEqual(before);
  });

  test('commands that only read leave the state as it is', () => {
    const { home } = used();
    cpSync(home.dir, home.path('../other'), COPY);
    const other = at(home);
    const before = other.snapshot();
    for (const command of ['status', 'list', 'sync --dry-run']) other.run(...command.split(' '));
    expect(other.snapshot()).toEqual(before);
  });
});
