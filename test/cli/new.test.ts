import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox, skillText } from '../support/sandbox.ts';

const loads = (result) => Object.values(result.skills[0].tools).map((cell) => cell.loads);

test('makes a valid skill that every tool loads at once, and undo takes it back', () => {
  const home = sandbox();
  expect(loads(home.json('new', 'review'))).toEqual([true, true, true]);
  expect(home.kind('.claude/skills/review')).toBe('link');
  home.ok('validate', '--strict', '.agents/skills/review');
  home.ok('undo');
  expect([home.list('.agents/skills'), home.list('.claude/skills')]).toEqual([[], []]);
  expect(home.json('sync').problems).toEqual([]);
});

test.for([
  ['123', 'Use when: "quoted" # not a comment'],
  ['no', '[draft] yes\nallowed-tools: Bash'],
  ['null', 'true'],
])('the name %s and its description stay text', ([name, description]) => {
  const home = sandbox();
  expect(loads(home.json('new', name, '--description', description))).toEqual([true, true, true]);
  const frontmatter = parse(home.read(`.agents/skills/${name}/SKILL.md`).split('---\n')[1]);
  expect(frontmatter).toEqual({ name, description: description.replace('\n', ' ') });
});

test.for([
  [['My Café'], 'skills-sync new my-cafe'],
  [['../up'], 'skills-sync new up'],
  [['a'.repeat(65)], 'up to 64'],
  [['synced'], 'for itself'],
  [['fine', '--description', ' '], 'empty'],
  [['fine', '--description', 'x'.repeat(1025)], '1,024'],
])('refuses bad input, and writes nothing (%#)', ([args, message]) => {
  const home = sandbox();
  expect(home.run('new', ...(args as string[]))).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(home.list('.')).toEqual([]);
});

test.for([
  '.agents/skills/docs/review/SKILL.md',
  '.agents/skills/Review/SKILL.md',
  '.agents/skills/review/notes.md',
  '.claude/skills/review/SKILL.md',
])('leaves the name to %s', (path) => {
  const home = sandbox();
  home.write(path, skillText('review'));
  const before = home.snapshot();
  expect(home.json('new', 'review').problems).toMatchObject([{ code: 'name-taken' }]);
  expect(home.snapshot()).toEqual(before);
});

test('a dry run shows the skill and its copies, and writes nothing', () => {
  const project = sandbox().repository();
  project.config('[tools.claude]\nmode = "copy"\n');
  const before = project.snapshot();
  expect(project.json('new', 'review', '-n').changes.map(({ action }) => action)).toEqual(['create', 'copy']);
  expect(project.snapshot()).toEqual(before);
});

test('says so when the profile in use keeps the new skill off', () => {
  const home = sandbox();
  home.config('profile = "few"\n[profiles.few]\nskills = []\n');
  expect(home.ok('new', 'review').stdout).toMatch(/"few" keeps review off[^]*`skills-sync enable review`/);
});
