import { appendFileSync, chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { ALL_TOOLS, codes, expectSettled, filesIn, fill, projectWith, statesOf } from './support.ts';

const LINK = '-> AGENTS.md';

/** Adopts, and checks that a dry run foretells it, that a second run does nothing, and that undo takes it back. */
function adopted(place, problems = []) {
  const before = filesIn(place);
  const planned = place.json('adopt', '--instructions', '--dry-run');
  const done = place.json('adopt', '--instructions');
  expect(codes(done)).toEqual(problems);
  expect(done.changes).toEqual(planned.changes);
  const after = filesIn(place);
  expect(place.json('adopt', '--instructions').changes).toEqual([]);
  place.ok('undo');
  expect(filesIn(place)).toEqual(before);
  place.run('adopt', '--instructions');
  return after;
}

test('each folder of a project gets its own AGENTS.md, and the old names become links', () => {
  const project = projectWith({
    'CLAUDE.md': '# Rules\n- One\n- Two\n',
    '.github/copilot-instructions.md': '# Rules\n- One\n- Three\n',
    'GEMINI.md': '# Rules\n- Two\n',
    'pkg/.claude/CLAUDE.md': 'Follow @../style.md always.\n',
    'pkg/style.md': 'Tabs.\n',
    'lib/AGENTS.md': 'Library.\n',
    'lib/CLAUDE.md': '@AGENTS.md\n',
  });
  project.commit();
  expect(adopted(project)).toEqual({
    'AGENTS.md': '# Rules\n- One\n- Two\n- Three\n',
    'CLAUDE.md': LINK,
    '.github/copilot-instructions.md': '-> ../AGENTS.md',
    'GEMINI.md': LINK,
    'pkg/AGENTS.md': 'Follow @style.md always.\n',
    'pkg/.claude/CLAUDE.md': '-> ../AGENTS.md',
    'pkg/style.md': 'Tabs.\n',
    'lib/AGENTS.md': 'Library.\n',
    'lib/CLAUDE.md': LINK,
  });
  project.ok('sync', '--check');
});

test.each([
  [
    'import lines stay',
    { 'CLAUDE.md': 'Rule.\n@docs/a.md\n', 'docs/a.md': 'A.\n' },
    {
      'AGENTS.md': 'Rule.\n',
      'CLAUDE.md': '@AGENTS.md#shared\n@docs/a.md\n',
      '.claude/CLAUDE.md': '-> ../AGENTS.md',
    },
  ],
  [
    'import lines move too if a clone would have no link',
    { 'CLAUDE.md': 'Rule.\n@docs/a.md\n', 'docs/a.md': 'A.\n', '.gitignore': '.claude/\n' },
    { 'AGENTS.md': 'Rule.\n@docs/a.md\n', 'CLAUDE.md': LINK },
  ],
  [
    'AGENTS.md does not import itself',
    { 'AGENTS.md': 'Read @CLAUDE.md first.\n', 'CLAUDE.md': 'Obey @AGENTS.md too.\n' },
    { 'AGENTS.md': 'Read CLAUDE.md first.\n\nObey AGENTS.md too.\n', 'CLAUDE.md': LINK },
  ],
  [
    'only a subfolder has instructions',
    { 'pkg/CLAUDE.md': 'Rule.\n' },
    { 'pkg/AGENTS.md': 'Rule.\n', 'pkg/CLAUDE.md': LINK },
  ],
  [
    'a linked file stays the one file',
    { 'docs/ai.md': 'Rule.\n', 'CLAUDE.md': '-> docs/ai.md' },
    { 'AGENTS.md': '-> docs/ai.md' },
  ],
  ['AGENTS.md is the link', { 'CLAUDE.md': 'Rule.\n', 'AGENTS.md': '-> CLAUDE.md' }, {}],
])('in a project, %s', (_, files, changed) => {
  const project = projectWith(files);
  project.commit();
  expect(adopted(project)).toEqual({ ...files, ...changed });
});

test('with copies, the old file goes, and Claude Code reads AGENTS.md by itself', () => {
  const project = projectWith({ 'CLAUDE.md': 'Rule.\n' });
  project.config('[tools.claude]\nmode = "copy"\n');
  expect(adopted(project)).toEqual({ 'AGENTS.md': 'Rule.\n' });
});

test('no text that is ignored, private or outside the project gets into AGENTS.md', () => {
  const project = projectWith({
    'CLAUDE.md': 'Team rules.\n',
    '.gitignore': '/.claude/CLAUDE.md\nnotes.md\n',
    '.claude/CLAUDE.md': 'SECRET\n',
    'CLAUDE.local.md': 'SECRET\n',
    'notes.md': 'SECRET\n',
    'linked/CLAUDE.md': '-> ../notes.md',
    'closed/CLAUDE.md': 'SECRET\n',
    '~/private.md': 'SECRET\n',
  });
  chmodSync(project.path('closed/CLAUDE.md'), 0o600);
  project.link('.github/copilot-instructions.md', project.path('~/private.md'));
  expect(codes(project.json('init'))).toEqual(['could-share']);
  const problems = codes(project.json('adopt', '--instructions'));
  expect(problems.sort()).toEqual(['not-adopted', 'not-adopted', 'not-adopted', 'outside-project']);
  const shared = Object.entries(filesIn(project)).filter(([path]) => path.endsWith('AGENTS.md'));
  expect(shared).toEqual([['AGENTS.md', 'Team rules.\n']]);
  project.ok('sync', '--check');
});

test("a file stays where it is if its text would push any past Codex's limit", () => {
  const rules = (letter) => Array.from({ length: 1500 }, (_, index) => `- Rule ${letter}${index}\n`).join('');
  const project = projectWith({ 'AGENTS.md': rules('A'), 'CLAUDE.md': rules('B'), 'pkg/AGENTS.md': 'Package.\n' });
  expect(adopted(project, ['not-adopted'])['AGENTS.md']).toBe(rules('A'));
  expect(statesOf(project, 'pkg/AGENTS.md')).toEqual({ claude: 'on', codex: 'on', copilot: 'on' });
  project.write('.codex/config.toml', 'project_doc_max_bytes = 65536\n');
  project.run('adopt', '--instructions');
  expect(project.read('AGENTS.md')).toContain('Rule B1499');
});

test('at home, adopt settles the conflict with a hand-written file', () => {
  const home = fill(sandbox(), {
    '.agents/AGENTS.md': 'Shared.\n',
    '.codex/AGENTS.md': 'From Codex.\n',
    '.claude/CLAUDE.md': 'From Claude.\n\n@notes.md\n',
    '.copilot/copilot-instructions.md': 'From Codex.\r\n',
  });
  home.config('instructions = true');
  expect(home.json('sync').problems).toMatchObject([{ code: 'differs-from-store', tools: ['codex'] }]);
  expect(home.run('diff').stdout).toContain('+From Codex.');
  expect(adopted(home)).toEqual({
    '.agents/AGENTS.md': 'Shared.\n\nFrom Claude.\n\nFrom Codex.\n',
    '.claude/CLAUDE.md': '@notes.md\n@~/.agents/AGENTS.md\n',
    '.codex/AGENTS.md': '-> ../.agents/AGENTS.md',
    '.copilot/copilot-instructions.md': '-> ../.agents/AGENTS.md',
  });
});

test('rules that two files have in common appear once, and can then be switched off', () => {
  const home = fill(sandbox(), {
    '.claude/CLAUDE.md': '# Claude\n- One\n- Two\n',
    '.copilot/copilot-instructions.md': '# Copilot\n- One\n- Two\n',
  });
  expect(adopted(home)['.agents/AGENTS.md']).toBe('# Claude\n- One\n- Two\n\n# Copilot\n');
  expect(codes(home.json('disable', 'instructions/AGENTS.md'))).toEqual([]);
  expect(Object.keys(filesIn(home))).toEqual(['.agents/AGENTS.md']);
});

test('at home, a file keeps its import lines and gains ours', () => {
  const home = fill(sandbox(), { '.claude/CLAUDE.md': 'Rule.\n@notes.md\n' });
  expect(adopted(home)['.claude/CLAUDE.md']).toBe('@notes.md\n\n@~/.agents/AGENTS.md\n');
});

const OWN = ['.claude/CLAUDE.md', '.codex/AGENTS.md', '.copilot/copilot-instructions.md', '.gemini/GEMINI.md'];

function stowed(files) {
  const home = sandbox();
  const dotfiles = fill(home.repository('home/dotfiles'), files);
  dotfiles.commit();
  for (const path of Object.keys(files)) home.link(path, `../dotfiles/${path}`);
  return home;
}

test('files that are one by links are shared already, and stay one', () => {
  const home = stowed(Object.fromEntries(OWN.map((path, index) => [path, index ? `-> ../${OWN[0]}` : 'Brief.\n'])));
  expect(codes(home.json('init', '-g'))).not.toContain('could-share');
  const before = filesIn(home);
  expect(adopted(home)).toEqual({ ...before, '.agents/AGENTS.md': `-> ../dotfiles/${OWN[0]}` });
  appendFileSync(home.path(`dotfiles/${OWN[0]}`), 'New.\n');
  expect(new Set([...OWN, '.agents/AGENTS.md'].map((path) => home.read(path)))).toEqual(new Set(['Brief.\nNew.\n']));
  // This sync only keeps a version of the edit.
  expect(home.json('sync').changes).toEqual([]);
  expectSettled(home);
});

test('different files in a dotfiles repository become one there', () => {
  const home = stowed({ [OWN[0]]: 'One.\n', [OWN[1]]: 'Two.\n' });
  home.write('.agents/AGENTS.md', 'Three.\n');
  expect(adopted(home, ['enters-git'])).toMatchObject({
    [`dotfiles/${OWN[0]}`]: 'One.\n\nThree.\n\nTwo.\n',
    [`dotfiles/${OWN[1]}`]: `-> ../${OWN[0]}`,
    '.agents/AGENTS.md': `-> ../dotfiles/${OWN[0]}`,
  });
});

test.each([OWN[1], '.agents/AGENTS.md'])('the text of a private %s stays out of a dotfiles repository', (path) => {
  const home = stowed({ [OWN[0]]: 'One.\n' });
  home.write(path, 'Private.\n', 0o600);
  expect(codes(home.json('adopt', '--instructions'))).toContain('not-adopted');
  expect(home.read(path)).toBe('Private.\n');
  expect(home.at('dotfiles').git('diff')).not.toContain('Private');
});

test('private text stays out of a home folder that is a repository, whichever command is tried', () => {
  const home = fill(sandbox().repository('home'), { '.agents/AGENTS.md': 'One.\n' });
  home.commit();
  home.write(OWN[1], 'Private.\n', 0o600);
  expect(codes(home.json('adopt', '--instructions'))).toContain('not-adopted');
  expect(codes(home.json('resolve', 'instructions/AGENTS.md', '--keep', 'codex'))).toContain('would-expose');
  expect(home.read('.agents/AGENTS.md')).toBe('One.\n');
  chmodSync(home.path(OWN[1]), 0o644);
  expect(codes(home.json('adopt', '--instructions'))).toEqual(['enters-git']);
  expect(home.read('.agents/AGENTS.md')).toContain('Private.');
});

test.each([
  ['AGENTS.md', { 'AGENTS.md': 'One.\n', 'sub/AGENTS.md': '-> ../AGENTS.md' }],
  ['sub/AGENTS.md', { 'sub/CLAUDE.md': 'One.\n' }],
  ['AGENTS.md sub/AGENTS.md', { 'AGENTS.md': 'One.\n', 'sub/AGENTS.md': 'Two.\n' }],
  ['AGENTS.md sub/AGENTS.md', { 'AGENTS.md': 'One.\n', 'sub/AGENTS.md': '-> ../AGENTS.md' }],
])('removing %s ends the sharing if no other instructions are left', (names, files) => {
  const project = projectWith(files);
  project.ok('adopt', '--instructions');
  project.ok('remove', ...names.split(' ').map((name) => `instructions/${name}`));
  expect([project.list('sub'), project.json('sync').problems]).toEqual([[], []]);
});

test.for([
  ['remove', 'instructions/AGENTS.md'],
  ['sync', '--prune'],
])("`%s %s` gives up the root's instructions and keeps those of a folder", (command) => {
  const project = projectWith({ 'AGENTS.md': 'One.\n', 'sub/AGENTS.md': 'Two.\n', 'CLAUDE.local.md': 'Mine.\n' });
  project.ok('adopt', '--instructions');
  expect(project.kind('.claude/CLAUDE.md')).toBe('link');
  if (command[0] === 'sync') {
    project.remove('AGENTS.md');
    expect(codes(project.json('sync', '--check'))).toContain('source-missing');
  }
  project.ok(...command);
  expect([project.kind('.claude/CLAUDE.md'), project.json('sync').problems]).toEqual(['absent', []]);
  expect(project.json('status').dotfiles.map(({ id }) => id)).toEqual(['instructions/sub/AGENTS.md']);
});

test("a teammate follows the removal of the root's instructions", () => {
  const project = projectWith({ 'AGENTS.md': 'One.\n', 'sub/AGENTS.md': 'Two.\n' });
  project.config(`instructions = true\n${ALL_TOOLS}`);
  project.ok('sync');
  project.commit();
  project.git('clone', '-q', '.', '../clone');
  const clone = project.at('../clone');
  clone.ok('sync');
  project.ok('remove', 'instructions/AGENTS.md');
  project.commit();
  clone.git('pull', '-q');
  expect([clone.json('sync').problems, clone.git('status', '--short')]).toEqual([[], '']);
});

test("removing the user's instructions takes hand-made links to them along", () => {
  const home = fill(sandbox(), { '.agents/AGENTS.md': 'One.\n', [OWN[0]]: '-> ../.agents/AGENTS.md' });
  home.ok('adopt', '--instructions');
  home.ok('remove', 'instructions/AGENTS.md');
  expect(OWN.map((path) => home.kind(path))).toEqual(OWN.map(() => 'absent'));
});

test('a folder with an empty .git is part of the project until that becomes a repository', () => {
  const project = projectWith({ 'AGENTS.md': 'One.\n', 'sub/AGENTS.md': 'Two.\n' });
  project.at('sub/.git');
  project.ok('adopt', '--instructions');
  const ids = () => project.json('status').dotfiles.map(({ id }) => id);
  expect(ids()).toContain('instructions/sub/AGENTS.md');
  project.at('sub').git('init', '-q');
  expect(ids()).toEqual(['instructions/AGENTS.md']);
});

test('removing adopted instructions leaves no dead link', () => {
  const project = projectWith({ 'CLAUDE.md': 'One.\n', 'GEMINI.md': '-> CLAUDE.md', 'pkg/CLAUDE.md': 'Two.\n' });
  project.ok('adopt', '--instructions');
  project.ok('remove', 'instructions/pkg/AGENTS.md');
  expect([project.list('pkg'), project.read('GEMINI.md')]).toEqual([[], 'One.\n']);
  project.ok('undo');
  expect(project.read('pkg/CLAUDE.md')).toBe('Two.\n');
});

test("adopting in a dotfiles repository keeps that project's rules out of the user's file", () => {
  const home = stowed({ [OWN[0]]: 'Everywhere.\n' });
  const dotfiles = fill(home.at('dotfiles'), { 'CLAUDE.md': 'Only here.\n' });
  expect(codes(dotfiles.json('adopt', '--instructions'))).toEqual(['not-adopted']);
  expect([home.read(OWN[0]), dotfiles.read('AGENTS.md')]).toEqual(['Everywhere.\n', 'Only here.\n']);
});

test("OpenCode keeps Claude Code's file, even if it is not managed", () => {
  const home = fill(sandbox(), { '.claude/CLAUDE.md': 'Rule.\n', '.config/opencode/opencode.json': '{}' });
  expect(adopted(home)['.claude/CLAUDE.md']).toBe('-> ../.agents/AGENTS.md');
});

test.each([
  ['# CLAUDE.md\n\nSee @AGENTS.md\n', ''],
  ['Please follow the instructions in @AGENTS.md\n', ''],
  ['Never skip @AGENTS.md\n', '\nNever skip AGENTS.md\n'],
])('a file that only points to AGENTS.md adds nothing to it: %j', (text, added) => {
  const files = adopted(projectWith({ 'AGENTS.md': 'Use tabs.\n', 'CLAUDE.md': text }));
  expect(files).toMatchObject({ 'AGENTS.md': `Use tabs.\n${added}`, 'CLAUDE.md': LINK });
});
