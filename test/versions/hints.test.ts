import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

function overwritten() {
  const home = sandbox();
  home.config('subagents = true\n');
  home.skill('triage');
  home.write('.agents/agents/picky.md', '---\nname: picky\ndescription: Reviews\n---\nGo.\n');
  home.ok('sync');
  home.skill('triage', { body: 'junk' });
  return home;
}

test('a restore says that a shell in the skill is left with the old files, and only there', () => {
  const home = overwritten();
  const { stderr } = home.at('.agents/skills/triage').ok('restore', 'triage', '--yes');
  expect(stderr).toMatch(/shell-stranded[^]*`cd\s/);
  expect(home.at('triage').ok('restore', 'triage', '--yes').stderr).toBe('');
});

test('diff of an overwritten skill points to its versions', () => {
  expect(overwritten().ok('diff', 'triage').stdout).toMatch(/--at[^]*`skills-sync versions triage`/);
});

test.each(['restore', 'versions', 'why', 'disable', 'remove'])(
  '%s of a bare name suggests the id with its kind',
  (command) => {
    expect(overwritten().run(command, 'picky').stderr).toContain('Did you mean "subagents/picky"?');
  },
);
