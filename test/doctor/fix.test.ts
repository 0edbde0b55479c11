import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox, skillText } from '../support/sandbox.ts';

const STORE = '.agents/skills';
const withKeys = (name, keys) => `---\nname: ${name}\ndescription: Use for ${name}.\n${keys}\n---\nText.\n`;
const content = (place) => place.snapshot('.', { skip: ['.git', '.local'] });
const grave = ({ problems }) => problems.filter(({ severity }) => severity !== 'note');
const codesAt = (home, report) =>
  grave(report)
    .map(({ code, path }) => `${code} ${path.slice(home.dir.length + 1)}`)
    .sort();

function relink(home, path, target) {
  rmSync(home.path(path));
  home.link(path, target);
}

/** Each way of breaking a home: the problem that doctor must name, and how to bring it about after a sync. */
const MENDABLE = [
  ['missing-mirror .claude/skills/unlinked', (home) => home.remove('.claude/skills/unlinked')],
  ['dangling-link .claude/skills/moved', (home) => relink(home, '.claude/skills/moved', '../../old-store/moved')],
  ['looping-link .claude/skills/looped', (home) => relink(home, '.claude/skills/looped', 'looped')],
  ['misdirected-link .claude/skills/crossed', (home) => relink(home, '.claude/skills/crossed', `../../${STORE}/plain`)],
  ['dangling-link .claude/skills/deleted', (home) => home.link('.claude/skills/deleted', `../../${STORE}/deleted`)],
  ['dangling-link .claude/skills/on-disk', (home) => home.link('.claude/skills/on-disk', '../../unmounted/on-disk')],
  ['dangling-link .codex/skills/plain', (home) => home.link('.codex/skills/plain', '../../old-store/plain')],
  [`dangling-link ${STORE}/checkout`, (home) => home.link(`${STORE}/checkout`, '../../gone/checkout')],
  [`looping-link ${STORE}/circle`, (home) => home.link(`${STORE}/circle`, 'circle')],
  [
    'link-stub .claude/skills/stub',
    (home) => {
      home.remove('.claude/skills/stub');
      home.write('.claude/skills/stub', `../../${STORE}/stub`);
    },
  ],
  ['stale-mirror .copilot/skills/stale', (home) => home.write(`${STORE}/stale/more.md`, 'More.')],
  ['leftover-mirror .claude/skills/off', (home) => home.link('.claude/skills/off', `../../${STORE}/off`)],
  ['missing-toggle .codex/config.toml', (home) => home.write('.codex/config.toml', '# mine\nmodel = "m"\n')],
  ['missing-toggle .copilot/settings.json', (home) => home.write('.copilot/settings.json', '{ "theme": "dark" }\n')],
  ['listed-twice .codex/skills/twice', (home) => home.skill('twice', { root: '.codex/skills' })],
  ...[
    ['frontmatter-bom', 'bom', `\uFEFF${skillText('bom')}`],
    ['frontmatter-missing', 'blank', `\n${skillText('blank')}`],
    ['frontmatter-invalid', 'colon', '---\r\nname: colon\r\ndescription: Use when: asked\r\n---\r\n'],
    ['frontmatter-type', 'hint', withKeys('hint', 'argument-hint: [file]')],
    ['frontmatter-type', 'quoted', withKeys('quoted', 'disable-model-invocation: "true"')],
    ['frontmatter-repeated-key', 'repeat', withKeys('repeat', 'license: A\nlicense: B')],
    ['half-manual', 'half', withKeys('half', 'disable-model-invocation: true')],
  ].map(([code, name, text]) => [
    `${code} ${STORE}/${name}/SKILL.md`,
    (home) => home.write(`${STORE}/${name}/SKILL.md`, text),
  ]),
  [
    `skill-file-case ${STORE}/lower/skill.md`,
    (home) => home.write(`${STORE}/lower/skill.md`, `\uFEFF${skillText('lower')}`),
  ],
  [
    `linked-skill-file ${STORE}/stowed/SKILL.md`,
    (home) => {
      home.skill('stowed', { root: 'dotfiles' });
      home.link(`${STORE}/stowed/SKILL.md`, '../../../dotfiles/stowed/SKILL.md');
    },
  ],
];

const CONFLICTS = [
  [
    'edited-copy .copilot/skills/edited',
    (home) => home.write('.copilot/skills/edited/SKILL.md', skillText('edited', 'Mine.')),
  ],
  ['config-syntax .claude/settings.json', (home) => home.write('.claude/settings.json', '{\n// why\n"model": "m"}')],
  [
    'foreign-link .claude/skills/taken',
    (home) => {
      home.skill('taken', { root: 'own', body: 'Mine.' });
      relink(home, '.claude/skills/taken', '../../own/taken');
    },
  ],
];

function brokenHome(faults) {
  const home = sandbox();
  for (const name of 'plain unlinked moved looped crossed stub stale off twice edited taken'.split(' '))
    home.skill(name);
  home.config('[tools.copilot]\nmode = "copy"\n\n[skills]\noff = false\n');
  home.ok('sync');
  for (const [, breakIt] of faults) breakIt(home);
  return home;
}

test('one --fix --yes mends a home broken in 27 ways but for its conflicts, and undo takes back all but the dead links', () => {
  const faults = [...MENDABLE, ...CONFLICTS];
  expect(faults).toHaveLength(27);
  const home = brokenHome(faults);
  const broken = content(home);
  expect(codesAt(home, home.json('doctor'))).toEqual(expect.arrayContaining(faults.map(([problem]) => problem)));
  home.run('doctor', '--fix', '--yes', '--dry-run');
  expect(content(home)).toEqual(broken);

  const conflicts = CONFLICTS.map(([problem]) => problem).sort();
  expect(codesAt(home, home.json('doctor', '--fix', '--yes'))).toEqual(conflicts);
  const mended = home.snapshot('.', { stamps: true, skip: ['.local'] });
  const again = home.json('doctor', '--fix', '--yes');
  expect([again.changes, codesAt(home, again)]).toEqual([[], conflicts]);
  expect(home.snapshot('.', { stamps: true, skip: ['.local'] })).toEqual(mended);
  const notLoading = home.json('status').skills.filter(({ tools }) => Object.values(tools).some(({ loads }) => !loads));
  expect(notLoading.map(({ id }) => id)).toEqual(['off', 'taken']);
  expect(home.kind(`${STORE}/stowed`)).toBe('link');

  const leadingNowhere = ['checkout', 'circle', 'deleted', 'looped', 'moved', 'on-disk', 'plain'];
  const kept = home.json('undo').problems;
  expect(kept.map(({ code, skill }) => `${code} ${skill}`).sort()).toEqual(
    leadingNowhere.map((name) => `dangling-link ${name}`),
  );
  const others = (files) => Object.entries(files).filter(([path]) => !leadingNowhere.includes(path.split('/')[2]));
  expect(others(content(home))).toEqual(others(broken));
});

test("without consent, --fix shows its edits and touches neither skills nor others' links", () => {
  const home = brokenHome(MENDABLE);
  const { circle: _removed, ...store } = home.snapshot(STORE);
  const { code, stdout } = home.run('doctor', '--fix', '--verbose');
  expect(code).toBe(1);
  expect(stdout).toContain('-argument-hint: [file]\n+argument-hint: "[file]"');
  expect(stdout).toContain('-<BOM>---');
  expect(home.snapshot(STORE)).toEqual(store);
  expect(['on-disk', 'deleted', 'stub'].map((name) => home.kind(`.claude/skills/${name}`))).toEqual([
    'link',
    'absent',
    'file',
  ]);
  expect(home.read('.claude/skills/moved/SKILL.md')).toBe(skillText('moved'));

  expect(home.ok('doctor', '--fix', '--yes', '--verbose').stdout).toContain('+argument-hint: "[file]"');
  expect(grave(home.json('doctor'))).toEqual([]);
});

test("a project's links cannot lead a repair out of it", () => {
  const home = sandbox();
  const project = home.repository();
  home.write('outside/bom/SKILL.md', `\uFEFF${skillText('bom')}`);
  home.write('outside/lower/skill.md', skillText('lower'));
  home.write('outside/secret.md', skillText('file'));
  home.link('outside/group/dead', 'nowhere');
  for (const name of ['bom', 'lower', 'group']) project.link(`${STORE}/${name}`, home.path(`outside/${name}`));
  project.link(`${STORE}/file/SKILL.md`, home.path('outside/secret.md'));
  project.write(`${STORE}/half/SKILL.md`, withKeys('half', 'disable-model-invocation: true'));
  project.link(`${STORE}/half/agents`, home.path('outside'));
  const [outside, store] = [home.snapshot('outside'), project.snapshot(STORE)];

  const codes = grave(project.json('doctor', '--fix', '--yes')).map(({ code }) => code);
  expect(codes.sort()).toEqual([
    'dangling-link',
    'frontmatter-bom',
    'half-manual',
    'linked-skill-file',
    'skill-file-case',
  ]);
  for (const name of ['bom', 'half', 'file'])
    expect(project.json('manual', name).problems[0].code).toBe('outside-project');
  expect([home.snapshot('outside'), project.snapshot(STORE)]).toEqual([outside, store]);
});

test('a wiped store halts the removal of copies', () => {
  const home = brokenHome([]);
  home.remove(STORE);
  const copies = home.snapshot('.copilot/skills');
  expect(home.json('doctor', '--fix', '--yes').problems.map(({ code }) => code)).toContain('removals-halted');
  expect(home.snapshot('.copilot/skills')).toEqual(copies);
});

test('in a project, the command for a problem of the user scope works when it is pasted', () => {
  const home = sandbox();
  const project = home.repository();
  for (const place of [home, project]) place.skill('a');
  project.ok('sync');
  const { fix } = project.json('doctor').problems.find(({ code }) => code === 'missing-mirror');
  project.ok(.../`skills-sync (.*?)`/.exec(fix)[1].split(' '));
  expect(home.kind('.claude/skills/a')).toBe('link');
});
