import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CONFIG, replace, twoMachines } from '../remote/machines.ts';
import { committedProject, startDaemon, until } from '../support/daemon.ts';
import { sandbox } from '../support/sandbox.ts';

const STORE = '.agents/skills';

function synced(config = '') {
  const home = sandbox();
  home.config(config);
  home.skill('notes', { body: 'HUNTER2' });
  home.skill('other');
  home.ok('sync');
  return home;
}

function rename(place, from, to, root = STORE) {
  fs.renameSync(place.path(`${root}/${from}`), place.path(`${root}/${to}`));
  replace(place, `${root}/${to}/SKILL.md`, `name: ${from}`, `name: ${to}`);
}

const codes = (place, ...args) => place.json(...args).problems.map(({ code }) => code);

describe('a skill that is renamed with its name line', () => {
  test('is not missed, unless more than that has changed', () => {
    const home = synced();
    rename(home, 'notes', 'memo');
    for (const command of ['status', 'sync', 'sync']) expect(codes(home, command)).toEqual([]);
    rename(home, 'memo', 'draft');
    replace(home, `${STORE}/draft/SKILL.md`, 'HUNTER2', 'less');
    expect(codes(home, 'sync')).toEqual(['item-lost']);
  });
});

describe('a renamed item that was off', () => {
  test.each(['false', '{ claude = false }'])('keeps its switch, %s', (setting) => {
    const home = synced(`[skills]\nnotes = ${setting}\n`);
    rename(home, 'notes', 'memo');
    expect(codes(home, 'sync', '--dry-run')).toEqual([]);
    expect(codes(home, 'sync')).toEqual([]);
    expect(home.read(CONFIG)).toBe(`[skills]\nmemo = ${setting}\n`);
    expect(home.list('.claude/skills')).toEqual(['other']);
    expect(home.json('sync').changes).toEqual([]);
  });

  test('keeps its switch if it is a subagent', () => {
    const home = synced('subagents = true\n[switches]\n"subagents/critic" = false\n');
    home.write('.agents/agents/critic.md', '---\nname: critic\ndescription: Reviews\n---\nCritique.\n');
    home.ok('sync');
    fs.renameSync(home.path('.agents/agents/critic.md'), home.path('.agents/agents/judge.md'));
    home.ok('sync');
    expect(home.read(CONFIG)).toBe('subagents = true\n[switches]\n"subagents/judge" = false\n');
  });

  test('can be switched on by the command that first sees the rename', () => {
    const home = synced('[skills]\nnotes = false\n');
    rename(home, 'notes', 'memo');
    home.ok('enable', 'memo');
    home.ok('sync');
    expect(home.kind('.claude/skills/memo')).toBe('link');
  });

  test('keeps its switch in a finished run if the command that first sees the rename is mistyped', () => {
    const home = synced('[skills]\nnotes = false\n');
    rename(home, 'notes', 'memo');
    expect(home.run('enable', 'mome').stderr).toContain('"memo"');
    expect(home.read(CONFIG)).toBe('[skills]\nmemo = false\n');
    expect(home.json('history').runs.map(({ status }) => status)).toEqual(['done', 'done']);
  });

  test('is named with a command if a glob kept it off', () => {
    const home = synced('[skills]\n"no*" = { claude = false, codex = false }\n');
    rename(home, 'notes', 'memo');
    expect(home.json('sync').problems[0].fix).toContain('`skills-sync disable memo --tool claude --tool codex`');
    home.ok('disable', 'memo', '--tool', 'claude', '--tool', 'codex');
    expect(home.read(CONFIG)).toContain('memo = { claude = false, codex = false }');
  });

  test("keeps another machine's own switch", () => {
    const { a, b } = twoMachines((home) => home.skill('notes'));
    b.ok('disable', 'notes', '--global', '--local');
    rename(a, 'notes', 'memo');
    a.ok('push');
    b.ok('pull');
    expect([b.kind(`${STORE}/memo`), b.kind('.claude/skills/memo')]).not.toContain('link');
    expect(b.read('.config/skills-sync/config.local.toml')).toContain('memo = false');
  });

  test("is only logged by the daemon if a project's committed config has the switch", async () => {
    const home = sandbox();
    const project = committedProject(home, 'project', '[skills]\na = false\n');
    const daemon = await startDaemon(home);
    await daemon.rests(project);
    fs.renameSync(project.path(`${STORE}/a`), project.path(`${STORE}/b`));
    await until(() => expect(daemon.records.find(({ code }) => code === 'stale-toggle').fix).toContain('disable b'));
    expect(project.read('.agents/skills-sync.toml')).toBe('[skills]\na = false\n');
  });
});

describe('--forget after a rename', () => {
  const STATE = '~/.local/state/skills-sync';
  const allThatIsKept = (home) =>
    home.git('--git-dir', home.path(`${STATE}/scopes/user/versions`), 'cat-file', '--batch-all-objects', '--batch') +
    JSON.stringify(home.snapshot(STATE, { skip: [] }));

  test('erases the earlier names too, with their replaced copies', () => {
    const home = synced('[tools.claude]\nmode = "copy"\n');
    rename(home, 'notes', 'draft');
    home.ok('sync');
    rename(home, 'draft', 'memo');
    home.ok('sync');
    replace(home, `${STORE}/memo/SKILL.md`, 'HUNTER2', '');
    expect(home.ok('versions', 'memo', '--forget', '--dry-run').stdout).toContain('(earlier named draft, notes)');
    expect(home.json('versions', 'memo', '--forget').forgotten).toEqual(['memo', 'draft', 'notes']);
    home.ok('sync');
    expect(allThatIsKept(home)).not.toContain('HUNTER2');
  });

  test('spares and names an earlier name that other work has had since, and an item that vanished', () => {
    const home = synced();
    rename(home, 'notes', 'memo');
    home.ok('sync');
    home.skill('notes', { body: 'new work' });
    home.ok('sync');
    home.ok('remove', 'notes');
    home.remove(`${STORE}/other`);
    expect(home.ok('versions', 'memo', '--forget').stdout).toContain('The versions of notes, other stay.');
    home.ok('restore', 'notes', 'other');
  });
});

test('twins that are renamed at once get no switch from each other, and are reported', () => {
  const home = sandbox();
  home.config('[skills]\nprod = false\n');
  for (const name of ['prod', 'staging'])
    home.write(`${STORE}/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Use it to deploy.\n---\n`);
  home.ok('sync');
  rename(home, 'prod', 'z-prod');
  rename(home, 'staging', 'a-staging');
  expect(codes(home, 'sync')).toEqual(['item-lost', 'item-lost']);
  expect(home.read(CONFIG)).toBe('[skills]\nprod = false\n');
});

test('a rename that git brings leaves the committed config alone', () => {
  const project = sandbox().repository();
  project.skill('notes');
  project.config('[skills]\nnotes = false\n');
  project.ok('sync');
  project.commit();
  rename(project, 'notes', 'memo');
  project.commit();
  expect(codes(project, 'sync')).toContain('stale-toggle');
  expect(project.read('.agents/skills-sync.toml')).toBe('[skills]\nnotes = false\n');
});

test('--forget spares an earlier name that has been restored since', () => {
  const home = synced();
  rename(home, 'notes', 'memo');
  home.ok('sync');
  home.ok('restore', 'notes', '--yes');
  home.remove(`${STORE}/notes`);
  home.ok('sync');
  expect(home.json('versions', 'memo', '--forget', '--yes').forgotten).toEqual(['memo']);
  home.ok('restore', 'notes', '--yes');
});
