import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, rmdirSync, unlinkSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { served, startDaemon, until } from '../support/daemon.ts';
import { CLI, sandbox } from '../support/sandbox.ts';

const COPY = '[tools.claude]\nmode = "copy"\n';
const mirrors = (place, ...names) => until(() => expect(place.list('.claude/skills')).toEqual(names));

function committedProject(home, name = 'project', config = '') {
  const project = home.repository(name);
  project.skill('a');
  project.config(config);
  project.ok('sync');
  project.commit();
  return project;
}

test('picks up projects as they are set up, and leaves alone one without a config', async () => {
  const home = sandbox();
  const daemon = await startDaemon(home);
  const bare = home.repository('bare');
  bare.skill('a');
  bare.ok('sync');
  bare.remove('.claude/skills/a');
  const project = committedProject(home);
  project.remove('.claude/skills/a');
  await mirrors(project, 'a');
  await until(() => expect(daemon.passes(bare)).not.toEqual([]));
  expect([bare.list('.claude/skills'), bare.json('status').daemon.scopes]).toEqual([[], [project.dir]]);
  bare.config('');
  await mirrors(bare, 'a');

  home.skill('mine');
  home.ok('init', '--yes');
  home.remove('.claude/skills/mine');
  await mirrors(home, 'mine');
});

test('a broken config changes nothing there, and the other scopes stay served', async () => {
  const { home, daemon } = await served(['a', 'b'], '[skills]\nb = false\n');
  const project = committedProject(home);
  const codex = home.read('.codex/config.toml');
  home.config('[skills\n');
  await until(() =>
    expect(daemon.report(home).held).toMatchObject([{ path: expect.stringMatching(/config.toml$/), line: 1 }]),
  );
  project.remove('.claude/skills/a');
  await mirrors(project, 'a');
  expect([home.list('.claude/skills'), home.read('.codex/config.toml')]).toEqual([['a'], codex]);
  expect(project.json('status').daemon.heldElsewhere).toEqual([home.dir]);
  home.config('');
  await mirrors(home, 'a', 'b');
  await daemon.holds(home);
});

test('waits out a merge and a rebase that stopped at a conflict', async () => {
  const home = sandbox();
  const project = committedProject(home);
  for (const [branch, start] of [
    ['other', 'main'],
    ['mine', 'main'],
  ]) {
    project.git('switch', '-qc', branch, start);
    project.write('file', branch);
    project.commit();
  }
  const daemon = await startDaemon(home);
  for (const verb of ['merge', 'rebase']) {
    expect(() => project.git(verb, 'other')).toThrow();
    project.skill(verb);
    await daemon.holds(project, 'git-busy');
    expect(project.kind(`.claude/skills/${verb}`)).toBe('absent');
    project.git(verb, '--abort');
    await until(() => expect(project.kind(`.claude/skills/${verb}`)).toBe('link'));
  }
});

test('never leaves anything that would block a switch of branches', async () => {
  const home = sandbox();
  const project = committedProject(home, 'project', '[tools.copilot]\nmode = "copy"\n');
  project.git('switch', '-qc', 'unsynced');
  project.skill('b');
  project.skill('a', { body: 'Newer.' });
  project.commit();
  project.git('switch', '-qc', 'synced');
  project.ok('sync');
  project.commit();
  const daemon = await startDaemon(home);

  project.git('switch', '-q', 'unsynced');
  await daemon.rests(project);
  await daemon.holds(project, 'held-for-git');
  expect(project.git('status', '--porcelain')).toBe('');
  expect(project.json('status').skills[1]).toMatchObject({ id: 'b', tools: { claude: { state: 'drift' } } });
  for (let round = 0; round < 30; round++) project.git('switch', '-q', ['main', 'unsynced', 'synced'][round % 3]);
  await daemon.rests(project);
  expect(project.git('status', '--porcelain')).toBe('');

  project.skill('a', { body: 'Edited.' });
  await until(() => expect(project.read('.github/skills/a/SKILL.md')).toContain('Edited.'));
  project.remove('.agents/skills/b');
  await mirrors(project, 'a');
});

test('mirrors a tracked skill once git ignores the mirror', async () => {
  const home = sandbox();
  const project = committedProject(home);
  project.skill('b');
  project.commit();
  const daemon = await startDaemon(home);
  await daemon.holds(project, 'held-for-git');
  project.write('.gitignore', '.claude/skills/\n');
  await mirrors(project, 'a', 'b');
});

test('does not bring back a project that is being deleted', async () => {
  const home = sandbox();
  const project = committedProject(home);
  for (let count = 0; count < 400; count++) project.write(`vendor/deep/${count}`, '');
  const daemon = await startDaemon(home);
  project.remove('.claude');
  // A slow `rm -r`, long enough for the daemon to look several times.
  const seen = daemon.passes(project).length;
  for (const name of readdirSync(project.path('vendor/deep'))) {
    unlinkSync(project.path(`vendor/deep/${name}`));
    if (daemon.passes(project).length < seen + 4) await setTimeout(50);
  }
  for (const name of ['vendor', '.git', '.agents']) project.remove(name);
  rmdirSync(project.dir);
  await until(() => expect(daemon.report(project)).toBeUndefined());
  expect(project.kind('.')).toBe('absent');

  // Cloned again at the same place, it is served again, and a folder that alone is missing does return.
  committedProject(home).remove('.claude');
  await mirrors(project, 'a');
});

test('backs off from a program that keeps undoing a repair, and goes on with the rest', async () => {
  const { home, daemon } = await served(['a', 'b']);
  await until(() => {
    home.remove('.claude/skills/a');
    expect(daemon.report(home).held).toMatchObject([{ code: 'repair-undone', skill: 'a' }]);
  });
  expect(daemon.records.filter(({ changes }) => changes).length).toBeLessThanOrEqual(8);
  home.remove('.claude/skills/b');
  await mirrors(home, 'a', 'b');
  await daemon.holds(home);
});

test('a wiped store does not take the copies with it, however slowly it goes', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const { home, daemon } = await served(names, COPY);
  home.remove('.agents/skills/a');
  await mirrors(home, ...names.slice(1));
  for (const name of ['b', 'c']) home.remove(`.agents/skills/${name}`);
  await mirrors(home, 'd', 'e', 'f');
  for (const name of ['d', 'e', 'f']) {
    home.remove(`.agents/skills/${name}`);
    await daemon.rests(home);
  }
  await daemon.holds(home, 'removals-halted');
  expect(home.list('.claude/skills')).toEqual(['d', 'e', 'f']);
  home.ok('sync', '--prune');
  await daemon.holds(home);
  expect(home.list('.claude/skills')).toEqual([]);
});

test('a store that goes at once keeps every copy, and is followed again when it returns', async () => {
  const { home, daemon } = await served(['a', 'b'], COPY);
  home.remove('.agents');
  await daemon.holds(home, 'removals-halted');
  expect(home.list('.claude/skills')).toEqual(['a', 'b']);
  for (const name of ['a', 'b', 'c']) home.skill(name);
  await mirrors(home, 'a', 'b', 'c');
});

test('does not redo what was undone, until a sync', async () => {
  const home = sandbox();
  home.skill('a');
  home.ok('init', '--yes');
  home.skill('b');
  home.ok('sync');
  const daemon = await startDaemon(home);
  home.ok('undo');
  await daemon.holds(home, 'held-after-undo');
  home.remove('.claude/skills/a');
  await daemon.rests(home);
  expect(home.list('.claude/skills')).toEqual(['a']);
  home.ok('sync');
  await daemon.rests(home);
  home.remove('.claude/skills/b');
  await mirrors(home, 'a', 'b');
});

test('undoing init ends the watch over that scope', async () => {
  const home = sandbox();
  const daemon = await startDaemon(home);
  home.skill('a', { root: '.claude/skills' });
  home.ok('init', '--yes');
  await daemon.rests(home);
  home.ok('undo');
  await until(() => expect(daemon.report(home)).toBeUndefined());
  expect([home.kind('.claude/skills/a'), daemon.records.filter(({ changes }) => changes)]).toEqual(['folder', []]);
});

test('commands run beside it, all at once', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const { home, daemon } = await served([...names, 'kept']);
  const commands = names.map((name) =>
    spawn(process.execPath, [CLI, 'disable', name], { cwd: home.dir, env: home.env }),
  );
  home.remove('.claude/skills/kept');
  expect(await Promise.all(commands.map(async (command) => (await once(command, 'exit'))[0]))).toEqual([0, 0, 0, 0]);
  await daemon.rests(home);
  expect([home.list('.claude/skills'), home.json('sync').changes]).toEqual([['kept'], []]);
});

test.skipIf(process.platform === 'win32')(
  'only one runs; SIGTERM ends it cleanly, and SIGKILL does not block the next',
  async () => {
    const { home, daemon } = await served(['a']);
    const second = home.run('watch');
    expect([second.code, second.stderr]).toEqual([
      1,
      expect.stringContaining(`already running as process ${daemon.pid}`),
    ]);
    daemon.child.kill('SIGKILL');
    await daemon.exitCode();
    expect(home.json('status').daemon.running).toBe(false);

    home.remove('.claude/skills/a');
    const next = await startDaemon(home);
    expect(home.list('.claude/skills')).toEqual(['a']);
    const follower = spawn(process.execPath, [CLI, 'service', 'logs', '--follow'], { cwd: home.dir, env: home.env });
    onTestFinished(() => void follower.kill('SIGKILL'));
    let followed = '';
    follower.stdout.on('data', (text) => (followed += text));
    await until(() =>
      expect(followed).toMatch(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d info +user scope: link \(claude\): a$/m),
    );
    next.child.kill('SIGTERM');
    expect([await next.exitCode(), next.stderr(), home.list('.local/state/skills-sync/daemon/lock')]).toEqual([
      0,
      '',
      [],
    ]);
    await until(() => expect(followed).toMatch(/Stopped\.\n$/));
    expect(home.json('service', 'logs', '--lines', '1').records).toMatchObject([{ msg: 'Stopped.' }]);
  },
);

test('ends, so that the service restarts it, when skills-sync is upgraded', async () => {
  const home = sandbox();
  cpSync(dirname(CLI), home.path('dist'), { recursive: true });
  const daemon = await startDaemon(home, { cli: home.path('dist/cli.cjs') });
  utimesSync(home.path('dist/cli.cjs'), new Date(), new Date());
  expect([await daemon.exitCode(), daemon.stderr()]).toEqual([1, expect.stringContaining('daemon-outdated')]);
});

test('ends when its lock is deleted, as a second daemon could then start', async () => {
  const { home, daemon } = await served(['a']);
  home.remove('.local/state/skills-sync/daemon/lock');
  expect([await daemon.exitCode(), daemon.stderr()]).toEqual([1, expect.stringContaining('Its lock was deleted')]);
});

test('lets go of a scope that is ejected, and serves it again after init', async () => {
  const { home, daemon } = await served(['a', 'b'], '[skills]\nb = false\n');
  const project = committedProject(home);
  await daemon.rests(project);
  for (const scope of [project, home]) {
    scope.ok('eject', '--yes');
    await until(() => expect(daemon.report(scope)).toBeUndefined());
    expect(scope.json('status').daemon.scopes).not.toContain(scope.dir);
  }
  expect(daemon.records.filter(({ changes }) => changes)).toEqual([]);
  project.ok('init', '--yes');
  project.remove('.claude/skills/a');
  await mirrors(project, 'a');
});
