import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { committedProject, mirrors, served, startDaemon, until } from '../support/daemon.ts';
import { CLI, sandbox } from '../support/sandbox.ts';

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

test('eight commands and the daemon at once all take effect', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const { home, daemon } = await served([...names, 'kept'], '[tools.copilot]\nmode = "copy"\n');
  const commands = [['sync'], ['new', 'fresh'], ...names.map((name) => ['disable', name])];
  const exits = commands.map((args) =>
    once(spawn(process.execPath, [CLI, ...args], { cwd: home.dir, env: home.env }), 'exit'),
  );
  home.remove('.claude/skills/kept');
  expect((await Promise.all(exits)).map(([code]) => code)).toEqual(Array(8).fill(0));
  await daemon.rests(home);
  for (const root of ['.claude/skills', '.copilot/skills']) expect(home.list(root)).toEqual(['fresh', 'kept']);
  expect(JSON.parse(home.read('.copilot/settings.json')).disabledSkills.sort()).toEqual(names);
  expect(home.read('.codex/config.toml').match(/enabled = false/g)).toHaveLength(6);
  expect([daemon.child.exitCode, daemon.report(home).held, home.json('sync').changes]).toEqual([null, [], []]);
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
