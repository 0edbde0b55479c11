import { chmodSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { ALL_TOOLS, expectSettled, filesIn, fill, statesOf } from './support.ts';

const ON = `instructions = true\n${ALL_TOOLS}`;
const homeWith = (files) => fill(sandbox(), { '.agents/AGENTS.md': 'Shared.\n', ...files });

test('they reach each tool beside hand-written files, which are the same again once sharing is off', () => {
  const home = homeWith({
    'dotfiles/claude.md': '\uFEFF# Mine\r\n</details>',
    '.claude/CLAUDE.md': '-> ../dotfiles/claude.md',
    '.copilot/copilot-instructions.md': 'Mine.\n',
    '.gemini/GEMINI.md': 'Mine.\n',
  });
  const before = filesIn(home);
  home.config(ON);
  home.ok('sync');
  expect(home.read('dotfiles/claude.md')).toBe('\uFEFF# Mine\r\n</details>\r\n\r\n@~/.agents/AGENTS.md');
  expect(filesIn(home)).toMatchObject({
    '.codex/AGENTS.md': '-> ../.agents/AGENTS.md',
    '.copilot/instructions/skills-sync.instructions.md': '-> ../../.agents/AGENTS.md',
    '.gemini/GEMINI.md': 'Mine.\n\n@./skills-sync.md\n',
    '.gemini/skills-sync.md': 'Shared.\n',
    '.config/opencode/skills-sync.md': '-> ../../.agents/AGENTS.md',
  });
  // An AGENTS.md of its own would hide the CLAUDE.md that OpenCode has been reading.
  expect(home.kind('.config/opencode/AGENTS.md')).toBe('absent');
  expectSettled(home);
  home.config('');
  home.ok('sync');
  expect(filesIn(home)).toEqual(before);
});

test('links and imports made by hand are enough, stay, and cannot be switched off', () => {
  const home = homeWith({
    '.claude/CLAUDE.md': 'See @../.agents/AGENTS.md for more.\n',
    '.codex/AGENTS.md': '-> ../.agents/AGENTS.md',
  });
  home.link('.copilot/copilot-instructions.md', home.path('.agents/AGENTS.md'));
  for (const config of ['', 'instructions = true']) {
    home.config(config);
    expect(home.json('sync')).toMatchObject({ changes: [], problems: [] });
  }
  const { problems } = home.json('disable', 'instructions/AGENTS.md');
  expect(problems.map(({ code }) => code)).toEqual(Array(3).fill('cannot-switch'));
});

test.for([
  ['.copilot/copilot-instructions.md', 'Shared.\nAnd more.\n', ['note']],
  ['.copilot/copilot-instructions.md', 'Shared.\nThe rest is my own.\n', []],
  ['.claude/CLAUDE.md', 'Shared.\r\nAnd more.\r\n', ['note']],
  ['.claude/CLAUDE.md', 'Shared.\nAnd more.\nAdded since.\n', ['warning']],
])('an earlier copy of the text in %s is named: %j', ([path, text, severities]) => {
  const home = homeWith({ '.agents/AGENTS.md': 'Shared.\nAnd more.\nAdded since.\n', [path]: text });
  home.config('instructions = true');
  home.ok('sync');
  const twice = home.json('status').problems.filter(({ code }) => code === 'instructions-twice');
  expect(twice).toMatchObject(severities.map((severity) => ({ severity, path: home.path(path) })));
});

test('a missing source removes nothing', () => {
  const home = homeWith({});
  home.config('instructions = true\n[tools.codex]\nmode = "copy"');
  home.ok('sync');
  home.remove('.agents/AGENTS.md');
  expect(home.json('sync')).toMatchObject({
    changes: [],
    problems: [{ code: 'source-missing' }, { code: 'item-lost' }],
  });
  expect(home.read('.codex/AGENTS.md')).toBe('Shared.\n');
});

test('imported text is written out once, kept up to date, and as private as it was', () => {
  const home = homeWith({ '.agents/more.md': 'More.\n@AGENTS.md\n' });
  chmodSync(home.path('..'), 0o755);
  home.config(ON);
  home.ok('sync');
  home.write('.agents/AGENTS.md', 'Shared.\n\n@style.md\n\nSee @~/.agents/more.md too.\n');
  home.write('.agents/style.md', 'Tabs.\n', 0o600);
  home.ok('sync');
  expect(home.read('.codex/AGENTS.md')).toMatch(/-->\n\nShared.\n\nTabs.\n\nSee ~\/.agents\/more.md too.\n\nMore.\n$/);
  expect(statSync(home.path('.codex/AGENTS.md')).mode & 0o077).toBe(0);
  home.write('.agents/style.md', 'Spaces.\n');
  expect(statesOf(home).codex).toBe('drift');
  home.ok('sync');
  expect(home.read('.gemini/GEMINI.md')).toContain('Spaces.');
  home.write('.agents/AGENTS.md', 'Shared.\n');
  home.ok('sync');
  expect(home.kind('.codex/AGENTS.md')).toBe('link');
});
