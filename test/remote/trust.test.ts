import { chmodSync, linkSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { holdsToken } from '../../src/system/credentials.ts';
import { append, CONFIG, codes, replace, twoMachines, world } from './machines.ts';

const TOKEN = ['ghp', 'A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8'].join('_');

test.each([
  [`token: ${TOKEN}`, true],
  [`-----BEGIN OPENSSH ${'PRIVATE'} KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA`, true],
  ['API_KEY="9f8e7d6c5b4a39281706f5e4"', true],
  ['export GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', false],
  ['AKIAIOSFODNN7EXAMPLE and sk-ant-your-api-key-goes-here', false],
  ['{"rowKey": "6ba7b810-9dad-11d1-80b4-00c04fd430c8"}', false],
  ['token = response.json_body_of_the_answer()', false],
])('whether %j holds a key', (text, holds) => {
  expect(holdsToken(text)).toBe(holds);
});

test('secrets stay home, are named, and outlast a pull', () => {
  const { first: a, url, home, everything } = world();
  const files = { '.env': 'HUSH1', '.gitignore': 'out/\n', 'out/log': 'HUSH2', id_rsa: 'HUSH3', 'call.sh': TOKEN };
  a.skill('api', { files: { ...files, '.env.example': 'A=\n' } });
  a.write('.agents/skills/api/closed.txt', 'HUSH4', 0o600);
  a.config(
    `# old password = HUSH5\n[mcp.git]\ncommand = "git-mcp"\nenv = { API_TOKEN = "HUSH6" } # was token=HUSH7\n\n[mcp.db]\ncommand = "db"\nargs = ["--password", "HUSH8"]\n`,
  );
  expect(a.json('push', url).notPushed.map(({ path }) => path.replace('~/.agents/skills/api/', ''))).toEqual([
    '.env',
    'call.sh',
    'closed.txt',
    'id_rsa',
    'out/log',
    'mcp.git.env.API_TOKEN in the config',
    'mcp.db in the config',
    'a comment in the config',
  ]);
  const b = home('b');
  b.ok('init', '--from', url);
  expect(b.list('.agents/skills/api')).toEqual(['.env.example', '.gitignore', 'SKILL.md']);
  expect(b.read(CONFIG)).toMatch(/API_TOKEN = "\$\{API_TOKEN}"/);
  replace(b, CONFIG, 'git-mcp', 'git-mcp-next');
  append(b, '.agents/skills/api/SKILL.md', 'More.\n');
  b.ok('push');
  expect(a.json('push').pushed).toEqual([]);
  expect(a.read(CONFIG)).toMatch(/HUSH5.*git-mcp-next.*HUSH6.*HUSH8/s);
  for (const [path, text] of Object.entries(files)) expect(a.read(`.agents/skills/api/${path}`)).toBe(text);
  expect(everything()).not.toMatch(new RegExp(`HUSH|${TOKEN}`));
});

test('a remote writes nothing outside the store, and nothing over credentials', () => {
  const { b, edit, url } = twoMachines((home) => home.skill('pdf'));
  b.write('.codex/auth.json', 'mine');
  b.link('.agents/door', '../.codex');
  edit((clone) => {
    for (const path of ['home/.codex/auth.json', 'home/.profile', 'door/prompts/x.md']) clone.write(path, 'theirs');
    clone.skill('leaky', { root: 'skills' });
    clone.link('skills/leaky/out', '../../../.codex/auth.json');
    clone.skill('fine', { root: 'skills' });
    clone.write('files/x', 'theirs');
    clone.write(
      'config.toml',
      'store = "~/elsewhere"\n[remote]\nurl = "file:///nowhere"\n[[files]]\nsource = "~/.agents/files/x"\ntargets = ["~/.claude/.credentials.json"]\n',
    );
  });
  expect(codes(b.json('pull', '--yes'))).toEqual(Array(5).fill('remote-refused'));
  expect([b.read('.codex/auth.json'), b.list('.agents/skills')]).toEqual(['mine', ['fine', 'pdf']]);
  for (const path of ['.profile', '.codex/prompts', 'elsewhere', '.claude/.credentials.json'])
    expect(b.kind(path)).toBe('absent');
  expect(b.read(CONFIG)).toContain(url);

  edit((clone) => clone.write('config.toml', '[[files]]\nsource = "~/.agents/files/x"\ntargets = ["~/.bashrc"]\n'));
  expect([codes(b.json('pull')), b.kind('.bashrc')]).toEqual([
    expect.arrayContaining(['remote-reaches-out']),
    'absent',
  ]);
  b.run('pull', '--yes');
  expect(b.read('.bashrc')).toBe('theirs');
});

test('with nobody there, ssh is told to ask nobody', () => {
  const { first } = world();
  first.skill('pdf');
  first.write('ssh', '#!/bin/sh\necho "$SSH_ASKPASS_REQUIRE $SSH_ASKPASS $GIT_TERMINAL_PROMPT" >&2\nexit 255\n', 0o755);
  const home = first.at('.', { GIT_ALLOW_PROTOCOL: 'ssh', GIT_SSH_COMMAND: first.path('ssh') });
  expect(home.json('push', 'git@remote.invalid:agents.git').problems).toMatchObject([
    { code: 'remote-unreachable', message: expect.stringContaining('force false 0') },
  ]);
});

test('a config that git ignores stays home', () => {
  const { first: home, url, everything } = world();
  home.at('.config').git('init', '-q');
  home.write('.config/.gitignore', 'skills-sync/\n');
  home.skill('a');
  home.config('[mcp.inner]\nurl = "https://private.example.invalid/mcp"\n');
  expect(home.ok('push', url).output).toContain('git ignores it');
  expect(everything()).toContain('How to a.');
  expect(everything()).not.toContain('private.example');
});

test('a private skill arrives private, and a pulled change keeps the hard links of a file', () => {
  const { a, b } = twoMachines((home) => {
    chmodSync(home.path('..'), 0o755);
    home.skill('a');
    chmodSync(home.path('.agents/skills/a'), 0o700);
    home.write('.agents/AGENTS.md', 'One.\n');
    home.config('instructions = true\n');
  });
  expect(statSync(b.path('.agents/skills/a')).mode & 0o77).toBe(0);
  linkSync(b.path('.agents/AGENTS.md'), b.path('twin'));
  append(a, '.agents/AGENTS.md', 'Two.\n');
  a.ok('push');
  b.ok('pull');
  expect(b.read('twin')).toBe('One.\nTwo.\n');
});

test('a private folder in a skill stays home, and so does what the store ignores of a skill in skills-off', () => {
  const { first: home, url, everything, files } = world();
  home.skill('open', { files: { 'closed/notes.md': 'HUSH1' } });
  chmodSync(home.path('.agents/skills/open/closed'), 0o700);
  home.skill('off', { files: { 'notes.txt': 'HUSH2' } });
  home.write('.agents/skills/.gitignore', '*.txt\n');
  home.config('[skills]\noff = false\n[tools.vscode]\n');
  home.ok('push', url);
  expect(home.list('.agents/skills-off')).toContain('off');
  expect(files()).toEqual(['config.toml', 'skills/off/SKILL.md', 'skills/open/SKILL.md']);
  expect(everything()).not.toContain('HUSH');
});

test('a skill in skills-off has versions, arrives there on a new machine, and is restored there', () => {
  const { a, b } = twoMachines((home) => {
    for (const name of ['off', 'on']) home.skill(name);
    home.config('[skills]\noff = false\n[tools.vscode]\n');
  });
  const before = a.snapshot('.agents/skills-off/off');
  expect([b.list('.agents/skills'), b.snapshot('.agents/skills-off/off')]).toEqual([['on'], before]);
  expect(codes(a.json('sync'))).not.toContain('item-lost');
  a.remove('.agents/skills-off/off');
  expect(codes(a.json('sync'))).toContain('item-lost');
  a.ok('restore', 'off');
  expect([a.list('.agents/skills'), a.snapshot('.agents/skills-off/off')]).toEqual([['on'], before]);
  expect(a.json('push').pushed).toEqual([]);
});

test("a hook's secrets stay home, and one that reads its key from a variable travels", () => {
  const { first: home, url, everything } = world();
  const hook = (name, rest) => `[hooks.${name}]\nevent = "Stop"\n${rest}\n`;
  home.config(
    hook('env', 'command = "notify"\noptions = { env = { API_TOKEN = "HUSH1" } }') +
      hook('http', 'options = { type = "http", url = "http://localhost/", headers = { X-Api-Key = "HUSH2" } }') +
      hook('flag', 'command = "mysql -pHUSH3 logs"') +
      hook('plain', 'command = "notify --token=$NOTIFY_TOKEN"'),
  );
  home.skill('a');
  const { notPushed } = home.json('push', url);
  expect(everything()).not.toContain('HUSH');
  expect(notPushed.map(({ path }) => path)).toEqual(
    ['env', 'flag', 'http'].map((name) => `hooks.${name} in the config`),
  );
  expect(everything()).toContain('$NOTIFY_TOKEN');
});

function withConfig(config) {
  const { first: a, url, home, everything } = world();
  a.skill('old');
  a.skill('other');
  a.config(config);
  a.ok('push', url);
  const b = home('b');
  b.ok('init', '--from', url, '--yes');
  return { a, b, everything };
}

test('a server travels with variables for its tokens, and two secrets never share one', () => {
  const server = (name, key) => `[mcp.${name}]\ncommand = "${name}"\nenv = { API_KEY = "${key}" }\n`;
  const { b, everything } = withConfig(server('hub', TOKEN) + server('billing', 'HUSH1'));
  expect(b.read(CONFIG).match(/\$\{\w+}/g)).toEqual(['${HUB_API_KEY}', '${API_KEY}']);
  expect([everything().includes(TOKEN), everything().includes('HUSH')]).toEqual([false, false]);
});

test("another machine's change waits while the entry holds a secret here, and is not reverted", () => {
  const { a, b } = withConfig('[mcp.db]\ncommand = "db"\nargs = ["--password", "${PASSWORD}"]\n');
  replace(a, CONFIG, '${PASSWORD}', 'HUSH1');
  replace(b, CONFIG, '"db"', '"db-next"');
  b.ok('push');
  expect(a.ok('pull').stderr).toContain('change to mcp.db');
  replace(a, CONFIG, 'HUSH1', '${PASSWORD}');
  a.ok('push');
  b.ok('pull');
  for (const machine of [a, b]) expect(machine.read(CONFIG)).toContain('db-next');
});

test('a pull that also changes the config names the secrets and files that it takes away', () => {
  const { a, b } = withConfig('[mcp.db]\ncommand = "db"\nenv = { PASSWORD = "HUSH1" }\n');
  a.write('.agents/skills/old/.env', 'HUSH2');
  replace(b, CONFIG, '[mcp.db]', '[mcp.postgres]');
  b.ok('remove', 'old', '--yes');
  b.ok('push');
  expect(a.ok('pull').stderr).toMatch(/^(?=[^]*\.env, which only)(?=[^]*mcp\.db\.env\.PASSWORD)/);
  a.ok('restore', 'old', '--yes');
  expect(a.read('.agents/skills/old/.env')).toBe('HUSH2');
});
