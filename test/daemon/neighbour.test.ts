import { expect, test } from 'vitest';
import { committedProject, mirrors, served, startDaemon, until } from '../support/daemon.ts';
import { sandbox } from '../support/sandbox.ts';

const COPY = '[tools.claude]\nmode = "copy"\n';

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
