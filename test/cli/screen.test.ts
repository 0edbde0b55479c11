import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.ts';
import { sandbox, skillText } from '../support/sandbox.ts';
import { machine, withUpstream } from '../support/upstream.ts';

const named = (stem, length) => Array.from({ length }, (_, index) => `${stem}-with-a-long-name-${index}`);
const front = (fields, body = 'Do it.') => `---\n${fields}\n---\n${body}\n`;
const NAMES = COMMANDS.map(({ usage }) => usage.split(' ')[0]);

/** 150 items of every kind in the tools' own folders, with the flaws that real ones have. */
function crowd(home) {
  const flaws = ['', '', 'disable-model-invocation: true\n', 'allowed-tools: Bash\n', 'argument-hint: [file]\n'];
  for (const [index, name] of named('skill', 80).entries()) {
    const text = front(`${flaws[index % 5]}name: ${name}\ndescription: ${'Use it for a task. '.repeat(25)}`);
    home.write(`.${index < 60 ? 'claude' : 'codex'}/skills/${name}/SKILL.md`, text);
  }
  for (const name of named('command', 15)) home.write(`.claude/commands/${name}.md`, 'Fix $ARGUMENTS.\n');
  for (const [index, name] of named('agent', 27).entries()) {
    const extra = index % 2 ? 'tools: Read, Grep' : 'model: opus';
    home.write(`.claude/agents/${name}.md`, front(`name: ${name}\ndescription: Helps.\n${extra}`));
  }
  for (const name of named('rule', 10))
    home.write(`.claude/rules/${name}.md`, front('paths: ["src/**"]', `Follow ${name}.`));
  const mcpServers = Object.fromEntries(named('server', 10).map((name) => [name, { command: name }]));
  home.write('.claude.json', JSON.stringify({ mcpServers }));
  const hooks = named('hook', 6).map((command) => ({ matcher: 'Edit', hooks: [{ type: 'command', command }] }));
  home.write('.claude/settings.json', JSON.stringify({ hooks: { PostToolUse: hooks } }));
  home.write('.claude/CLAUDE.md', 'Be brief.\n');
  home.write('.claude/status.sh', 'echo ready\n');
}

function onOneScreen(place, ...args) {
  const { code, output } = place.run(...args);
  const lines = output.trimEnd().split('\n');
  const told = `skills-sync ${args.join(' ')}\n${output}`;
  expect(code, told).toBeLessThan(2);
  expect.soft(lines.length, told).toBeLessThanOrEqual(24);
  expect.soft(Math.max(...lines.map((line) => stringWidth(line))), told).toBeLessThanOrEqual(80);
  return output;
}

test('with 150 items, every command fits 24 lines of 80 columns', { timeout: 600_000 }, () => {
  const { home, upstream, publish } = withUpstream();
  const collection = (body) =>
    Object.fromEntries(named('new', 30).map((id) => [`${id}/SKILL.md`, skillText(id, body)]));
  publish(collection('One.'));
  home.git('init', '-q', '--bare', 'remote.git');
  crowd(home);
  const [first, second] = named('skill', 2);
  const tried = new Set();
  const run = (line, place = home) => {
    const args = line.split(' ');
    tried.add(args[0]);
    return onOneScreen(place, ...args);
  };

  run('init --global --yes');
  run('adopt --all --dry-run');
  run('adopt --all --yes');
  run('adopt .claude/status.sh');
  expect(home.json('list').items).toHaveLength(150);
  for (const line of ['status', 'list', 'usage', `why ${first}`, 'validate', 'audit', 'doctor', 'doctor --fix -n'])
    run(line);

  home.remove('.claude/agents');
  home.remove('.claude/skills');
  for (const line of ['status', 'diff', 'sync --check', 'sync', 'disable skill-* subagents/*', 'undo']) run(line);
  for (const line of ['enable command-*', 'new notes', `manual ${second}`, 'doctor --fix --yes']) run(line);

  run('profile create lean skill-*-1*');
  run('profile use lean');
  expect(run('status')).toMatch(/The profile "lean" is in use[^]*On: skill-with-a-long-name-1, /);
  run('profile off');

  home.remove(`.claude/skills/${first}`);
  home.skill(first, { root: '.claude/skills', body: 'Another line.\n'.repeat(50) });
  for (const line of ['status', 'diff', `resolve ${first} --keep claude`, `versions ${first}`, `restore ${first}`])
    run(line);

  expect(run(`add ${upstream.dir} --yes`)).toContain('overflow a listing');
  publish(collection('Two.'));
  run('update --check');
  expect(run('update')).not.toContain('overflow a listing');
  for (const id of named('new', 30)) home.remove(`.agents/skills/${id}`);
  run('versions');
  expect(run('install')).toContain('overflow a listing');

  run('init --yes --tool claude,codex,copilot,gemini,opencode,vscode,cursor');
  for (const line of ['status', `why ${second}`, 'doctor']) run(line);

  const other = machine();
  run(`push ${home.path('remote.git')}`);
  run(`init --from ${home.path('remote.git')} --yes`, other);
  run('remove new-* command-*');
  run('push');
  run('pull', other);
  for (const line of ['history', 'service status', 'eject', 'eject --yes']) run(line);

  // These take over the terminal, run until stopped, or print a script.
  expect(NAMES.filter((name) => !tried.has(name))).toEqual(['pick', 'completion', 'watch']);
});

test('errors keep their room among many milder problems, and --verbose has them all', () => {
  const home = sandbox();
  for (const name of named('a', 40))
    home.write(`.agents/skills/${name}/SKILL.md`, front(`name: ${name}\ndescription: A.\nodd: 1`));
  home.write('.agents/skills/z/SKILL.md', front('name: z\ndescription: Z.\nargument-hint: [file]'));
  expect(onOneScreen(home, 'validate')).toMatch(/^41 skills checked: 1 error, 41 warnings.\nerror: .*\/z\/SKILL.md/);
  expect(home.run('validate', '--verbose').stdout.match(/\[unknown-key\]/g)).toHaveLength(40);
  home.ok('sync');
  expect(home.run('status', '--verbose').stdout.match(/^ {2}a-with\S+ +on /gm)).toHaveLength(40);
});

test('wide characters keep a table aligned', () => {
  const home = sandbox();
  for (const name of ['plain', '日本語', '長'.repeat(40), 'cafe\u0301']) home.skill(name);
  home.run('sync');
  const rows = home.run('status').stdout.match(/^ {2}\S+ +(?=(on|rejected) +\w+ +\w+$)/gm);
  expect(rows).toHaveLength(4);
  expect(new Set(rows.map((row) => stringWidth(row))).size).toBe(1);
  onOneScreen(home, 'list');
});

test("the help names every command on one screen, and each command's help has an example with its own flags", () => {
  const home = sandbox();
  const grouped = [...onOneScreen(home, '--help').matchAll(/^[A-Z][\w ,]+: ([a-z, ]+)$/gm)];
  expect(grouped.flatMap(([, names]) => names.split(', ')).sort()).toEqual(NAMES.toSorted());
  for (const name of NAMES) {
    const [options, example] = onOneScreen(home, name, '--help').split('Example:\n');
    expect(example).toContain(`skills-sync ${name} `);
    for (const flag of example.match(/--[\w-]+/g) ?? []) expect(options).toContain(flag);
  }
});

test("with many tools, an item's cells break between the tools, and `why` fits", () => {
  const home = sandbox();
  const tools = ['gemini', 'kiro', 'amp', 'zed', 'trae', 'windsurf'];
  home.config(`[mcp.docs]\ncommand = "docs"\n${tools.map((tool) => `[tools.${tool}]\n`).join('')}`);
  home.ok('sync');
  const output = onOneScreen(home, 'status');
  for (const tool of tools) expect(output).toMatch(new RegExp(`  ${tool} (on|unsupported)\\b`));
  expect(onOneScreen(home, 'why', 'mcp/docs')).toContain('Windsurf');
});

test("a mistake in a command points to that command's help", () => {
  const home = sandbox();
  expect(home.run('resolve', 'x').stderr).toContain('`skills-sync resolve --help`');
  expect(home.json('resolve', 'x').problems[0].fix).toContain('`skills-sync resolve --help`');
  expect(home.run('resolv').stderr).toContain('`skills-sync --help`');
});
