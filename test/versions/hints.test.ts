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

test('a personal config that a command has emptied and deleted is not missed, unlike one deleted by hand', () => {
  const project = sandbox().repository('app');
  project.skill('triage');
  project.ok('init', '--yes');
  const codes = (...args) => project.json(...args).problems.map(({ code }) => code);
  project.ok('disable', 'triage', '--local', '--tool', 'claude');
  expect([codes('enable', 'triage', '--local', '--tool', 'claude'), codes('sync')]).toEqual([[], []]);
  project.ok('disable', 'triage', '--local', '--tool', 'claude');
  project.remove('.agents/skills-sync.local.toml');
  expect(codes('sync')).toEqual(['item-lost']);
});
