import { expect, test } from 'vitest';
import { codesOf, machine, withUpstream } from '../support/upstream.ts';

const USER_LOCK = '.agents/.skill-lock.json';
const entry = {
  source: 'ann/skills',
  sourceUrl: 'https://token@git.example/ann/skills.git',
  skillPath: 'all/docx/SKILL.md',
  ref: 'v2',
};
const lockText = (version) => JSON.stringify({ version, skills: { docx: entry } });

test("why names our pin, and other installers' records, which are never written", () => {
  const { home, url, commit } = withUpstream();
  home.skill('docx');
  home.write(USER_LOCK, lockText(3));
  const metadata = 'metadata:\n  github-repo: https://git.example/bo/skills\n  github-path: xlsx\n  github-ref: main\n';
  home.write('.agents/skills/xlsx/SKILL.md', `---\nname: xlsx\ndescription: Sheets.\n${metadata}---\n`);
  const theirs = home.snapshot(USER_LOCK, { stamps: true });
  home.ok('add', url);

  expect(home.list('.claude/skills')).toEqual(['docx', 'pdf', 'xlsx']);
  expect(home.json('why', 'pdf').origin).toMatchObject({ installer: 'skills-sync', source: url, commit });
  expect(home.json('why', 'docx').origin).toMatchObject({
    installer: 'skills',
    source: 'https://git.example/ann/skills.git',
    path: 'all/docx',
    ref: 'v2',
  });
  expect(home.ok('why', 'xlsx').stdout).toMatch(/git.example\/bo\/skills[\s\S]*gh\s+skill/);
  expect(home.run('update', 'docx').code).toBe(2);
  expect(codesOf(home.json('remove', 'docx'))).toEqual(['other-lock']);
  expect(home.snapshot(USER_LOCK, { stamps: true })).toEqual(theirs);
});

test('their lock is found in a project and under XDG_STATE_HOME, and a broken one stops nothing', () => {
  const home = machine();
  const moved = home.at('.', { XDG_STATE_HOME: home.path('state') });
  for (const [place, lock] of [
    [moved, 'state/skills/.skill-lock.json'],
    [home.repository(), 'skills-lock.json'],
  ]) {
    place.skill('docx');
    place.write(lock, lockText(1));
    expect(place.json('why', 'docx').origin.recordedIn).toBe(place.path(lock));
    place.write(lock, '{ "skills": ');
    expect(place.ok('why', 'docx').stderr).toContain('Not valid JSON');
  }
});
