import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { LOCK } from '../support/upstream.ts';
import { append, CONFIG, codes, replace, twoMachines, world } from './machines.ts';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const NOTES = '.agents/skills/pdf/notes.md';
const withNotes = (home) => {
  home.skill('pdf', { files: { 'notes.md': LINES } });
  home.skill('other');
};

test('a second machine gets every item, the config and the lock, from a remote that a person can read', () => {
  const { a, b, files, remote } = twoMachines((home) => {
    const upstream = home.repository('upstream');
    upstream.skill('pinned', { root: 'skills' });
    upstream.commit();
    home.skill('docs/pdf', { files: { 'data.bin': Buffer.from([0, 255]), '.gitattributes': '* text eol=crlf\n' } });
    home.write('.agents/skills/docs/pdf/run.sh', '#!/bin/sh\n', 0o755);
    home.link('.agents/skills/docs/pdf/alias', 'run.sh');
    home.skill('linked', { root: 'code' });
    home.link('.agents/skills/linked', '../../code/linked');
    home.write('.agents/AGENTS.md', 'Be brief.\n');
    home.write('.agents/agents/reviewer.md', skillText('reviewer'));
    home.write('.agents/files/format.sh', 'true\n', 0o755);
    home.write('notes/style.md', 'Style.\n');
    home.config(
      '# Mine.\ninstructions = true\nsubagents = true\n\n[mcp.docs]\nurl = "https://docs.invalid/mcp"\n\n[[files]]\nsource = "~/notes/style.md"\ntargets = ["~/.claude/style.md"]\n',
    );
    home.ok('add', `file://${upstream.dir}`, '--yes');
    home.ok('disable', 'pdf', '--tool', 'claude');
    home.ok('disable', 'pinned', '--global', '--local');
  });
  expect(files()).toEqual(
    expect.arrayContaining([
      'AGENTS.md',
      'agents/reviewer.md',
      'config.toml',
      'skills-sync.lock',
      'skills/docs/pdf/SKILL.md',
    ]),
  );
  for (const path of ['.agents/skills/docs', '.agents/skills/pinned', '.agents/agents', '.agents/files', 'notes'])
    expect(b.snapshot(path)).toEqual(a.snapshot(path));
  for (const path of [CONFIG, LOCK, '.agents/skills/linked/SKILL.md', '.claude/style.md', '.codex/AGENTS.md'])
    expect(b.read(path)).toBe(a.read(path));
  expect(b.list('.claude/skills')).toEqual(['linked', 'pinned']);

  const before = b.snapshot('.agents', { stamps: true });
  expect([b.json('push'), a.json('push')]).toMatchObject([0, 1].map(() => ({ changes: [], pushed: [] })));
  expect([b.snapshot('.agents', { stamps: true }), remote.git('rev-list', '--count', 'HEAD')]).toEqual([before, '1\n']);

  append(b, '.agents/skills/linked/SKILL.md', 'More.\n');
  b.ok('remove', 'pinned', 'subagents/reviewer');
  b.ok('push');
  a.ok('pull');
  expect([a.kind('.agents/skills/linked'), a.read('code/linked/SKILL.md')]).toEqual([
    'link',
    expect.stringContaining('More.'),
  ]);
  expect([a.kind('.agents/skills/pinned'), a.list('.agents/agents'), a.read(LOCK)]).toEqual([
    'absent',
    [],
    b.read(LOCK),
  ]);
});

test('edits, switches and comments of two machines merge, and undo takes a pull back', () => {
  const { a, b } = twoMachines(withNotes);
  replace(a, NOTES, 'one', 'ONE');
  a.ok('disable', 'pdf', '--tool', 'codex');
  append(a, CONFIG, '# From a.\n');
  a.ok('push');
  replace(b, NOTES, 'five', 'FIVE');
  b.ok('disable', 'pdf', 'other', '--tool', 'claude');
  const before = [b.read(NOTES), b.read(CONFIG)];
  expect(b.json('push', '--dry-run').changes).toContainEqual(
    expect.objectContaining({ action: 'merge', skill: 'pdf' }),
  );
  for (const command of ['pull', 'push']) {
    b.ok(command);
    b.ok('undo');
    expect([b.read(NOTES), b.read(CONFIG)]).toEqual(before);
  }
  b.ok('push');
  a.ok('push');
  for (const home of [a, b]) {
    expect(home.read(NOTES)).toBe('ONE\ntwo\nthree\nfour\nFIVE\n');
    expect(home.read(CONFIG)).toContain('# From a.');
    const { tools } = home.json('status').skills.find(({ id }) => id === 'pdf');
    expect([tools.claude.loads, tools.codex.loads, tools.copilot.loads]).toEqual([false, false, true]);
  }
  expect(b.json('push').pushed).toEqual([]);
});

test('a rename takes along the edits and private files of the other machine', () => {
  const { a, b } = twoMachines(withNotes);
  a.at('.agents/skills/docs');
  renameSync(a.path('.agents/skills/pdf'), a.path('.agents/skills/docs/paper'));
  replace(a, '.agents/skills/docs/paper/SKILL.md', 'name: pdf', 'name: paper');
  a.ok('push');
  replace(b, NOTES, 'two', 'TWO');
  b.write('.agents/skills/pdf/.env', 'A=b');
  b.ok('push');
  a.ok('pull');
  expect(b.list('.claude/skills')).toEqual(['other', 'paper']);
  expect(b.read('.agents/skills/docs/paper/.env')).toBe('A=b');
  expect(b.read('.agents/skills/docs/paper/SKILL.md')).toContain('name: paper');
  expect(a.read('.agents/skills/docs/paper/notes.md')).toContain('TWO');
});

test('a skill that has moved to skills-off is the same skill', () => {
  const { a, b } = twoMachines(withNotes);
  b.write('.config/skills-sync/config.local.toml', '[skills]\npdf = false\n');
  append(b, CONFIG, '[tools.vscode]\n');
  b.ok('push');
  b.ok('sync');
  expect(b.json('push').pushed).toEqual([]);
  append(a, NOTES, 'six\n');
  a.ok('push');
  b.ok('pull');
  expect([b.list('.agents/skills'), b.read('.agents/skills-off/pdf/notes.md')]).toEqual([['other'], `${LINES}six\n`]);
});

test.each([
  ['store', 'from b'],
  ['remote', 'from a'],
  ['merged', 'from both'],
])('a clash blocks only its item, and --keep %s settles it', (side, result) => {
  const { a, b } = twoMachines(withNotes);
  replace(a, NOTES, 'two', 'from a');
  a.skill('new');
  a.ok('push');
  replace(b, NOTES, 'two', 'from b');
  b.skill('mine');
  const { problems, pushed } = b.json('push');
  expect([codes({ problems }), pushed]).toEqual([['remote-clash'], [{ id: 'mine', change: 'add' }]]);
  expect([b.read(NOTES), b.kind('.agents/skills/new')]).toEqual([LINES.replace('two', 'from b'), 'folder']);
  if (side === 'merged') {
    expect(b.run('resolve', 'pdf', '--keep', side).stderr).toContain('conflict markers');
    b.write(`${/files in (.*), then/.exec(problems[0].fix)[1]}/notes.md`, LINES.replace('two', result));
  }
  b.ok('resolve', 'pdf', '--keep', side);
  b.ok('push');
  a.ok('pull');
  for (const home of [a, b]) expect(home.read(NOTES)).toBe(LINES.replace('two', result));
});

test('a removal clashes with an edit, and a key with another value for it', () => {
  const { a, b } = twoMachines((home) => {
    withNotes(home);
    home.config('[mcp.docs]\nurl = "https://one.invalid/mcp"\n');
  });
  a.ok('remove', 'pdf');
  replace(a, CONFIG, 'one.', 'two.');
  a.ok('push');
  append(b, NOTES, 'six\n');
  replace(b, CONFIG, 'one.', 'three.');
  expect(b.json('push').problems.map(({ skill }) => skill)).toEqual(['pdf', 'mcp/docs']);
  b.run('resolve', 'pdf', '--keep', 'store');
  b.ok('resolve', 'mcp/docs', '--keep', 'remote');
  b.ok('push');
  a.ok('pull');
  expect([a.read(NOTES), b.read(CONFIG)]).toEqual([`${LINES}six\n`, expect.stringContaining('two.invalid')]);
});

test('an emptied store is not pushed, and an emptied or rewritten remote removes nothing', () => {
  const { a, b, url, files, edit, remote } = twoMachines(withNotes);
  const [pushed, store] = [files(), a.snapshot('.agents/skills')];
  b.remove('.agents/skills');
  expect([codes(b.json('push')), files()]).toEqual([['store-emptied'], pushed]);
  b.ok('init', '--from', url);
  expect(b.snapshot('.agents/skills')).toEqual(store);

  edit((clone) => clone.remove('skills'));
  expect(codes(a.json('pull'))).toEqual(['remote-emptied']);
  b.ok('pull', '--prune');
  expect(b.list('.agents/skills')).toEqual([]);
  remote.git('update-ref', '-d', 'refs/heads/trunk');
  expect(codes(a.json('pull'))).toEqual(['remote-emptied']);
  b.skill('fresh');
  b.ok('push');
  a.ok('pull');
  expect(a.list('.agents/skills')).toEqual(['fresh', 'other', 'pdf']);
});

test('a push says that a loss which nobody has confirmed goes to the other machines', () => {
  const { a } = twoMachines(withNotes);
  a.remove('.agents/skills/pdf');
  expect(a.json('push').problems).toMatchObject([
    { code: 'item-lost', message: expect.stringContaining('other machines') },
  ]);
});

test('a missing folder of subagents is not pushed, however many skills remain', () => {
  const { a, files } = twoMachines((home) => {
    withNotes(home);
    home.write('.agents/agents/reviewer.md', skillText('reviewer'));
    home.config('subagents = true\n');
  });
  a.remove('.agents/agents');
  expect([codes(a.json('push')), files()]).toEqual([['store-emptied'], expect.arrayContaining(['agents/reviewer.md'])]);
  a.run('push', '--prune');
  expect(files()).not.toContain('agents/reviewer.md');
});

test('rules and hooks travel, with the script that a hook runs', () => {
  const { a, b } = twoMachines((home) => {
    home.write('.agents/rules/web/style.md', '---\npaths: ["*.css"]\n---\nUse tabs.\n');
    home.write('.agents/files/format.sh', 'true\n', 0o755);
    home.config('rules = true\n[hooks.format]\nevent = "PostToolUse"\ncommand = "~/.agents/files/format.sh"\n');
  });
  expect(b.snapshot('.agents/files')).toEqual(a.snapshot('.agents/files'));
  expect(b.read('.claude/rules/web/style.md')).toContain('Use tabs.');
  expect(b.read('.claude/settings.json')).toContain('format.sh');
});

test('push names the skills that stay behind because they are not in the store', () => {
  const { first, url } = world();
  first.skill('stray', { root: '.claude/skills' });
  expect(first.ok('push', url).stdout).toMatch(/pushed:\sstray[^]*skills-sync adopt --global/);
  first.ok('adopt', '--global', '--yes');
  expect(first.ok('push').stdout).not.toContain('not in the store');
});
