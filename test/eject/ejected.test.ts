import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test.each(['profile off', 'enable b', 'manual a --off', 'undo'])('`%s` leaves an ejected scope alone', (command) => {
  const home = sandbox();
  for (const name of ['a', 'b', 'c']) home.skill(name);
  home.config('[profiles.few]\nskills = ["a"]\n');
  home.ok('manual', 'a');
  home.ok('profile', 'use', 'few');
  home.ok('remove', 'c', '--yes');
  home.ok('eject', '--yes');
  const before = home.snapshot('.', { skip: ['.local'] });
  expect(home.run(...command.split(' '))).toMatchObject({ code: 1, stderr: expect.stringContaining('not-managed') });
  expect(home.snapshot('.', { skip: ['.local'] })).toEqual(before);
});

test('`restore` says that it takes an ejected scope up again', () => {
  const home = sandbox();
  for (const name of ['a', 'b']) home.skill(name);
  home.ok('init');
  home.remove('.agents/skills/a');
  home.ok('eject', '--yes');
  expect(home.ok('restore', 'a').stdout).toContain('ejected scope up again');
  home.remove('.agents/skills/a');
  expect(home.ok('restore', 'a').stdout).not.toContain('ejected');
});

test('`profile off` works in a fresh clone', () => {
  const home = sandbox();
  const project = home.repository();
  for (const name of ['a', 'b']) project.skill(name);
  project.config('[profiles.few]\nskills = ["a"]\n');
  project.ok('profile', 'use', 'few');
  project.commit();
  project.git('clone', '-q', '.', '../clone');
  const clone = project.at('../clone');
  clone.ok('profile', 'off');
  expect(clone.list('.claude/skills')).toEqual(['a', 'b']);
});

test('`status` and `doctor` say that a scope is ejected, and show no drift until it is managed again', () => {
  const home = sandbox();
  home.skill('a');
  home.ok('init');
  home.ok('eject', '--yes');
  const { code, stdout } = home.run('status');
  expect([code, stdout]).toEqual([0, expect.stringContaining('This scope was ejected')]);
  expect(stdout).not.toContain('drift');
  expect(home.json('status').ejected).toBe(true);
  expect(home.json('doctor', '--fix').problems).toMatchObject([{ code: 'not-managed', severity: 'note' }]);
  expect(home.json('status').ejected).toBe(true);
  home.ok('sync');
  home.remove('.claude/skills/a');
  expect(home.run('status')).toMatchObject({ code: 1, stdout: expect.stringContaining('drift') });
});
