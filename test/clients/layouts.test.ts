import { linkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { expectAgreement, inEach } from './agreement.ts';
import { ALL_CLIENTS, ask, clientSandbox, MAIN_CLIENTS } from './clients.ts';

const EVERY_TOOL = '[tools.gemini]\n[tools.opencode]\n';

function oddStore(home) {
  const at = (path, name) => home.write(`.agents/skills/${path}`, skillText(name));
  for (const name of ['plain', 'a/two', 'a/b/three', 'a/b/c/d/e/six', 'spaced folder']) home.skill(name);
  home.skill('absolute', { root: 'elsewhere' });
  home.skill('chained', { root: 'elsewhere' });
  home.skill('linked-file', { root: 'elsewhere' });
  home.skill('hard-linked', { root: 'elsewhere' });
  home.skill('in-linked-category', { root: 'elsewhere/category' });
  home.link('.agents/skills/absolute', home.path('elsewhere/absolute'));
  home.link('hop', 'elsewhere/chained');
  home.link('.agents/skills/chained', '../../hop');
  home.link('.agents/skills/category', '../../elsewhere/category');
  home.link('.agents/skills/linked-file/SKILL.md', home.path('elsewhere/linked-file/SKILL.md'));
  linkSync(home.path('elsewhere/hard-linked/SKILL.md'), home.at('.agents/skills/hard-linked').path('SKILL.md'));
  home.link('.agents/skills/dangling', 'nowhere');
  home.link('.agents/skills/loop', 'loop');
  at('lowercase/skill.md', 'lowercase');
  at('loose.md', 'loose');
  home.write('.agents/skills/.DS_Store', '');
  home.write('.agents/skills/checked-out-link', '../../elsewhere/absolute');
}

test.for(['auto', 'link', 'copy'])('links, categories and strays in the store, in %s mode', async (mode) => {
  const home = clientSandbox();
  oddStore(home);
  home.config(EVERY_TOOL);
  home.run('init', '--yes', '--mode', mode);
  const offered = await expectAgreement(home);
  expect(offered.claude).toHaveLength(10);
  expect(offered.codex).not.toContain('linked-file');
  home.run('disable', '*');
  expect(await expectAgreement(home)).toEqual(inEach(ALL_CLIENTS, []));
});

test('leftover siblings that carry the same name', async () => {
  const home = clientSandbox();
  for (const [name, suffix] of Object.entries({ a: '.bak', b: '-old', c: '.tmp-123', d: ' copy' })) {
    home.skill(name);
    home.write(`.agents/skills/${name}${suffix}/SKILL.md`, skillText(name, 'Older.'));
  }
  home.write('.agents/skills/0-first/SKILL.md', skillText('z', 'Older.'));
  home.write('.agents/skills/Z-capital/SKILL.md', skillText('y', 'Older.'));
  home.write('.agents/skills/category/x-deeper/SKILL.md', skillText('x', 'Older.'));
  for (const name of ['x', 'y', 'z']) home.skill(name);
  home.config('[tools.gemini]\n');
  home.ok('sync');
  const offered = await expectAgreement(home);
  expect(offered.codex).toHaveLength(14);
  expect(offered.copilot).toHaveLength(7);
});

const HAND_MADE = {
  'a link for each skill': (home) => {
    for (const root of ['.claude', '.codex', '.copilot'])
      home.link(`${root}/skills/review`, home.path('.agents/skills/review'));
  },
  'roots linked to the store': (home) => {
    for (const root of ['.claude', '.codex', '.copilot']) home.link(`${root}/skills`, '../.agents/skills');
  },
  "the store linked to Claude's root": (home) => {
    home.remove('.agents');
    for (const name of ['deploy', 'review']) home.skill(name, { root: '.claude/skills' });
    home.link('.agents/skills', '../.claude/skills');
  },
  'homes linked into a dotfiles repository': (home) => {
    home.remove('.agents');
    for (const name of ['deploy', 'review']) home.skill(name, { root: 'dotfiles/agents/skills' });
    for (const name of ['agents', 'claude', 'codex', 'copilot']) home.link(`.${name}`, home.at(`dotfiles/${name}`).dir);
  },
  'linked config files': (home) => {
    const files = { '.codex/config.toml': '# mine\n', '.copilot/settings.json': '// mine\n{}' };
    for (const [path, text] of Object.entries(files)) {
      home.write(`dotfiles/${path}`, text);
      home.link(path, home.path(`dotfiles/${path}`));
    }
  },
  "skills scattered over the tools' folders": (home) => {
    home.remove('.agents');
    home.skill('deploy', { root: '.codex/skills' });
    for (const root of ['.claude', '.copilot']) home.skill('review', { root: `${root}/skills` });
  },
  'a store elsewhere': (home) => {
    home.config('store = "~/dotfiles/skills"\n');
    home.remove('.agents/skills/review');
    home.skill('review', { root: 'dotfiles/skills' });
  },
};

function homeWithTwo(env) {
  const home = clientSandbox();
  home.skill('deploy');
  home.skill('review');
  return home.at('.', env?.(home));
}

async function expectSwitching(home, tools = MAIN_CLIENTS) {
  home.ok('init', '--yes');
  expect(await expectAgreement(home)).toEqual(inEach(tools, ['deploy', 'review']));
  home.ok('disable', 'review');
  expect(await expectAgreement(home)).toEqual(inEach(tools, ['deploy']));
  home.ok('enable', 'review');
  expect(await expectAgreement(home)).toEqual(inEach(tools, ['deploy', 'review']));
}

test.for(Object.keys(HAND_MADE))('a hand-made layout: %s', async (layout) => {
  const home = homeWithTwo();
  HAND_MADE[layout](home);
  await expectSwitching(home);
});

test('homes moved by their variables', async () => {
  const variables = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'GEMINI_CLI_HOME', 'XDG_CONFIG_HOME'];
  const home = homeWithTwo((place) => Object.fromEntries(variables.map((name) => [name, place.at(name).dir])));
  home.write('XDG_CONFIG_HOME/skills-sync/config.toml', EVERY_TOOL);
  await expectSwitching(home, ALL_CLIENTS);
});

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR'],
  ['codex', 'CODEX_HOME'],
  ['copilot', 'COPILOT_HOME'],
])('a second home of %s is switched apart from the first', async (tool, variable) => {
  const home = homeWithTwo();
  home.config(`[tools.work]\npath = "~/work/skills"\nlike = "${tool}"\n`);
  home.ok('disable', 'review', '--tool', 'work');
  const second = await ask(home.at('.', { [variable]: home.path('work') }), tool);
  expect(second.skills.map(({ name }) => name)).toEqual(['deploy']);
  expect(home.json('status').skills.map(({ tools }) => tools.work.loads)).toEqual([true, false]);
  expect(await expectAgreement(home, { tools: [tool] })).toEqual({ [tool]: ['deploy', 'review'] });
});

test('a store inside a Claude Code plugin, where Codex renames its skills', async () => {
  const home = clientSandbox();
  home.write('kit/.claude-plugin/plugin.json', '{ "name": "kit" }');
  for (const name of ['deploy', 'review']) home.skill(name, { root: 'kit/skills' });
  home.link('.agents/skills', '../kit/skills');
  await expectSwitching(home);
  home.write(
    '.codex/config.toml',
    '[[skills.config]]\nname = "kit:review"\nenabled = false\n[[skills.config]]\nname = "deploy"\nenabled = false\n',
  );
  expect(await expectAgreement(home, { tools: ['codex'] })).toEqual({ codex: ['deploy'] });
});

test.for(['by a link for each skill', 'by one link to the store'])(
  'names that clients treat specially, %s',
  async (how) => {
    const home = clientSandbox();
    for (const name of [
      'plain',
      '.staging',
      'Synced',
      'anthropic-skills',
      'node_modules/package',
      'a/b/c/d/e/f/seven',
      'help',
    ]) {
      home.skill(name, { files: { 'SKILL.md': skillText(name.split(/[./]/).at(-1).toLowerCase()) } });
    }
    home.skill('plugin', { files: { '.claude-plugin/plugin.json': '{ "name": "plugin" }' } });
    home.skill('manual', { files: { 'agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n' } });
    home.write('.claude/commands/plain.md', 'A command of the same name.');
    home.skill('plain', { root: '.copilot/skills', body: 'A stale copy.' });
    home.skill('extra', { root: 'listed' });
    home.skill('from-variable', { root: 'variable' });
    home.write('.copilot/settings.json', JSON.stringify({ skillDirectories: [home.path('listed')] }));
    if (how.includes('one link')) home.link('.claude/skills', '../.agents/skills');
    home.config(EVERY_TOOL);
    home.run('sync');

    const place = home.at('.', { COPILOT_SKILLS_DIRS: home.path('variable') });
    const probed = place.json('doctor', '--probe').problems.filter(({ code }) => code.startsWith('probe-'));
    expect(probed.map(({ tools, message }) => `${tools}: ${message}`)).toEqual([]);
  },
);

test.each([
  ['side by side', (index) => `skill-${index}`, 2100, 1999],
  [
    'in categories, beside folders inside skills',
    (index) => (index < 600 ? `m-${index}` : `${'az'[index % 2]}/s-${index}`),
    1000,
    800,
  ],
])('Codex stops after 2,000 folders: skills %s', async (_layout, pathOf, count, loaded) => {
  const home = clientSandbox();
  home.skill('.hidden');
  for (let index = 0; index < count; index++)
    home.skill(pathOf(index), { files: { 'scripts/run.sh': '', 'references/a.md': '' } });
  home.link('.agents/skills/0-dangling', 'nowhere');
  home.ok('sync');
  expect((await expectAgreement(home, { tools: ['codex'] })).codex).toHaveLength(loaded);
});
