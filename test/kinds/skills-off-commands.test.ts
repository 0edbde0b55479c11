import { expect, test } from 'vitest';
import { served, until } from '../support/daemon.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { steps, withUpstream } from '../support/upstream.ts';
import { cell, codes, expectSettled } from '../support/world.ts';

// A skill in skills-off is the same skill to every command.

const VSCODE = '[tools.vscode]\n';
const MOVED = '.agents/skills-off/a/SKILL.md';

function withMoved(names = ['a', 'b'], config = VSCODE) {
  const home = sandbox();
  for (const name of names) home.skill(name);
  home.config(config);
  home.ok('sync');
  home.ok('disable', 'a', '--tool', 'copilot');
  return home;
}

test('its versions go on, and it is restored where it is', () => {
  const home = withMoved();
  expect(codes(home, 'status')).toEqual([]);
  home.write(MOVED, skillText('a', 'Second.'));
  home.ok('sync');
  expect(home.json('versions', 'a').versions).toHaveLength(2);
  home.ok('restore', 'a');
  expect([home.read(MOVED), home.list('.agents/skills')]).toEqual([skillText('a'), ['b']]);
  home.remove('.agents/skills-off');
  home.run('sync');
  home.ok('restore', '--lost');
  expect(home.read('.claude/skills/a/SKILL.md')).toBe(skillText('a'));
  expect(cell(home, 'a', 'vscode').loads).toBe(false);
});

test('update changes it in place', () => {
  const { home, url, publish } = withUpstream();
  home.config(VSCODE);
  home.ok('add', url, '--yes');
  home.ok('disable', 'pdf');
  publish({ 'pdf/SKILL.md': steps('uno') });
  home.ok('update', '--yes');
  home.ok('install');
  expect([home.read('.agents/skills-off/pdf/SKILL.md'), home.list('.agents/skills')]).toEqual([steps('uno'), []]);
});

test('remove takes it with its mirrors and its mask', () => {
  const home = withMoved();
  home.ok('remove', 'a', '--yes');
  const left = ['.agents/skills-off', '.claude/skills', '.codex/skills', '.copilot/skills'].map((one) =>
    home.list(one),
  );
  expect(left).toEqual([[], ['b'], [], []]);
});

test('after eject, the same tools have it', () => {
  const home = withMoved();
  home.ok('eject', '--yes');
  for (const tool of ['claude', 'codex']) expect(home.read(`.${tool}/skills/a/SKILL.md`)).toBe(skillText('a'));
  expect([home.read('.copilot/skills/a/SKILL.md'), home.list('.agents/skills')]).toEqual([
    expect.stringContaining('Switched off'),
    ['b'],
  ]);
});

test('a wiped off folder halts removals, and so does a missing store beside it', () => {
  const copies = `${VSCODE}[tools.claude]\nmode = "copy"\n`;
  const many = withMoved(['a', 'b', 'c', 'd', 'e'], copies);
  many.ok('disable', 'b', 'c', 'd', '--tool', 'copilot');
  many.remove('.agents/skills-off');
  expect(codes(many, 'sync')).toContain('removals-halted');
  expect(many.list('.claude/skills')).toHaveLength(5);

  const few = withMoved(['a', 'b'], copies);
  few.remove('.agents/skills');
  expect(codes(few, 'sync')).toContain('removals-halted');
});

test('a skill that is in both folders is left alone', () => {
  const home = withMoved();
  home.skill('a', { body: 'Installed again.' });
  expect(codes(home, 'sync')).toContain('duplicate-name');
  expect([home.read(MOVED), home.read('.agents/skills/a/SKILL.md')]).toEqual([
    skillText('a'),
    skillText('a', 'Installed again.'),
  ]);
});

test('an edit of a mask never reaches the skill', () => {
  const home = withMoved(['a'], `${VSCODE}[tools.copilot]\non_edit = "adopt"\n`);
  home.write('.copilot/skills/a/SKILL.md', skillText('a', 'Edited.'));
  expect(codes(home, 'sync')).toEqual(['edited-copy']);
  expect(codes(home, 'resolve', 'a', '--keep', 'copilot')).toEqual(['cannot-keep']);
  expect(home.read(MOVED)).toBe(skillText('a'));
  home.ok('resolve', 'a', '--keep', 'store');
  expect(home.read('.copilot/skills/a/SKILL.md')).toContain('Switched off');
  expectSettled(home);
});

test('nor does it once the skill is on again', () => {
  const home = withMoved(['a']);
  const mask = '.copilot/skills/a/SKILL.md';
  home.write(mask, `${home.read(mask)}\n`);
  expect(codes(home, 'enable', 'a')).toEqual(['edited-copy']);
  expect(codes(home, 'resolve', 'a', '--keep', 'copilot')).toEqual(['cannot-keep']);
  expect(home.read('.agents/skills/a/SKILL.md')).toBe(skillText('a'));
});

test("a file that is left at the skill's old path is reported", () => {
  const home = withMoved(['a']);
  home.write('.agents/skills/a/.env', 'KEY=1\n');
  expect(codes(home, 'sync')).toContain('store-occupied');
  expect(codes(home, 'enable', 'a')).toContain('store-occupied');
  expect([home.read(MOVED), home.read('.agents/skills/a/.env')]).toEqual([skillText('a'), 'KEY=1\n']);
});

test('so is one that is left in skills-off once the skill is back', () => {
  const home = withMoved(['a']);
  home.ok('enable', 'a');
  home.write('.agents/skills-off/a/.env', 'KEY=1\n');
  expect(codes(home, 'sync')).toEqual(['store-occupied']);
});

test('the daemon moves it, follows its edits, and moves it back', async () => {
  const config = `${VSCODE}[tools.claude]\nmode = "copy"\n`;
  const { home } = await served(['a', 'b'], config);
  home.config(`${config}[skills]\na = { copilot = false }\n`);
  await until(() => expect(home.read('.codex/skills/a/SKILL.md')).toBe(home.read(MOVED)));
  home.write(MOVED, skillText('a', 'Second.'));
  await until(() => expect(home.read('.claude/skills/a/SKILL.md')).toContain('Second.'));
  home.config(config);
  await until(() => expect([home.list('.agents/skills'), home.list('.copilot/skills')]).toEqual([['a', 'b'], []]));
});
