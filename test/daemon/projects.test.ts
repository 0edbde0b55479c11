import { readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { deletionRule } from '../../src/daemon/holds/deletion.ts';
import { committedProject, mirrors, startDaemon, until } from '../support/daemon.ts';
import { sandbox } from '../support/sandbox.ts';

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

test('does not take a checkout that begins during its pass for uncommitted work', async () => {
  const home = sandbox();
  const project = committedProject(home, 'project', '[tools.copilot]\nmode = "copy"\n');
  project.skill('a', { body: 'Newer.' });
  project.commit();
  // Just as the daemon asks, the work tree is caught halfway to another branch.
  const halfway = 'case "$*" in *status*) touch .git/index.lock; echo >> .agents/skills/a/SKILL.md;; esac';
  home.write('bin/git', `#!/bin/sh\n${halfway}\nPATH=\${PATH#*:} exec git "$@"\n`, 0o755);
  const daemon = await startDaemon(home.at('.', { PATH: `${home.path('bin')}:${home.env.PATH}` }));
  await until(() => expect(project.kind('.git/index.lock')).toBe('file'));
  await daemon.rests(project);
  expect(project.read('.github/skills/a/SKILL.md')).not.toContain('Newer.');
  await daemon.holds(project, 'git-busy');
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

test('judges a deletion by what it sees now, and allows for a stall', () => {
  const home = sandbox();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const rule = deletionRule();
  const survey = { scope: { kind: 'project', root: home.dir }, tools: [], state: { skills: [] } };
  const missing = { path: home.path('.claude/skills/a') };
  const admitsAfter = (milliseconds, actions = [missing]) => {
    vi.advanceTimersByTime(milliseconds);
    return rule(actions, { survey, began: Date.now() })(missing) === undefined;
  };
  expect(admitsAfter(0)).toBe(false);
  admitsAfter(1000, []);
  // The project has grown since that first look, which says nothing about this time.
  for (const name of ['x', 'y']) home.write(name, '');
  expect(admitsAfter(1000)).toBe(false);
  home.remove('x');
  expect([1000, 1000, 3000, 1000].map((wait) => admitsAfter(wait))).toEqual([false, false, false, true]);
});
