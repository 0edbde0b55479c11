import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const SERVERS = '{"mcpServers":{"a":{"command":"npx","args":["a-mcp"]}}}';
const codes = (place, ...args) => place.json(...args).problems.map(({ code }) => code);
const committable = (project) => project.git('add', '-An');

function projectWith(files) {
  const project = sandbox().repository('app');
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  project.ok('init', '--yes');
  return project;
}

function cloneOf(project) {
  project.commit();
  const clone = project.at('../clone');
  clone.git('clone', '-q', project.dir, '.');
  return clone;
}

describe('what an undo hands back is not removed by the next sync', () => {
  test('if another item has to stay', () => {
    const project = projectWith({
      'CLAUDE.md': 'Be brief.\n',
      '.claude/rules/mine.md': 'My rule.\n',
      '.mcp.json': SERVERS,
    });
    project.ok('adopt', '--all', '--yes');
    fs.appendFileSync(project.path('AGENTS.md'), 'More.\n');
    expect(codes(project, 'undo')).toEqual(['changed-since']);
    expect(project.json('sync').changes).toEqual([]);
    expect([project.read('.mcp.json'), project.read('.claude/rules/mine.md')]).toEqual([SERVERS, 'My rule.\n']);
  });

  test('if a later run has changed the record', () => {
    const project = projectWith({ '.mcp.json': SERVERS, '.agents/rules/ours.md': 'One.\n' });
    const { run } = project.json('adopt', '--mcp', '--yes');
    project.write('.agents/rules/ours.md', 'Two.\n');
    project.ok('sync');
    project.ok('undo', String(run));
    project.ok('sync');
    expect(project.read('.mcp.json')).toBe(SERVERS);
  });

  test('if a later run is undone after it', () => {
    const project = projectWith({ '.mcp.json': SERVERS });
    const runs = [project.json('adopt', '--mcp', '--yes').run, project.json('disable', 'mcp/a', '--tool', 'codex').run];
    for (const run of runs) project.run('undo', String(run));
    project.ok('sync');
    expect(project.read('.mcp.json')).toBe(SERVERS);
  });
});

describe("a git-ignored item's copy stays ignored for as long as it is there", () => {
  const [SOURCE, COPY] = ['.agents/agents/a.local.md', '.codex/agents/a.local.toml'];
  test.each([
    ['edited and switched off', COPY, 'model = "x"\n', ['disable', 'subagents/a.local']],
    ['edited and removed', COPY, 'model = "x"\n', ['remove', 'subagents/a.local']],
    ['with a source that cannot be read', SOURCE, Buffer.from('caf\xe9\n', 'latin1'), ['sync']],
  ])('%s', (_, path, addition, command) => {
    const project = projectWith({
      '.gitignore': '*.local.md\n',
      '.claude/agents/a.local.md': '---\nname: a\ndescription: R\n---\nPrivate.\n',
    });
    project.ok('adopt', '--subagents', '--yes');
    fs.appendFileSync(project.path(path), addition);
    for (const words of [command, ['sync']]) {
      project.run(...words);
      expect([project.kind(COPY), committable(project).includes('a.local')]).toEqual(['file', false]);
    }
    project.remove(COPY);
    project.remove(SOURCE);
    project.run('sync', '--prune');
    expect(project.read('.git/info/exclude')).not.toContain('a.local.toml');
  });
});

test('a folder that takes the place of an ignored link is not hidden from git', () => {
  const project = projectWith({ '.gitignore': '.agents/skills/deploy\n' });
  project.skill('deploy');
  project.ok('sync');
  project.remove('.claude/skills/deploy');
  fs.renameSync(project.path('.agents/skills/deploy'), project.path('.claude/skills/deploy'));
  project.ok('sync', '--prune');
  expect(committable(project)).toContain('.claude/skills/deploy/SKILL.md');
});

describe('any other file', () => {
  test('a .gitignore never becomes a link, which git would not read', () => {
    const project = projectWith({ '.gitignore': '.env\n', 'web/.key': '', 'shared-rules': '.key\n' });
    expect(codes(project, 'adopt', '.gitignore', '--yes')).toEqual(['would-break']);
    project.config('[[files]]\nsource = "shared-rules"\ntargets = ["web/.gitignore"]\n');
    project.ok('sync');
    expect(committable(project)).not.toContain('.key');
  });

  test('one that git ignores is missed only in the checkout that had it', () => {
    const project = projectWith({ '.gitignore': '.claude/x.sh\n', '.claude/x.sh': 'echo\n' });
    project.ok('adopt', '.claude/x.sh', '--yes');
    const clone = cloneOf(project);
    for (const command of [['sync', '--check'], ['sync'], ['status']]) clone.ok(...command);
    expect(clone.git('status', '--porcelain')).toBe('');
    project.remove('.agents/files/x.sh');
    expect(codes(project, 'sync')).toContain('source-missing');
    clone.config('[[files]]\nsource = "mistyped.sh"\ntargets = [".claude/x.sh"]\n');
    expect(codes(clone, 'sync')).toContain('source-missing');
  });

  test('one that was removed can be restored', () => {
    const home = sandbox();
    home.write('.claude/status.sh', 'echo\n');
    home.ok('adopt', home.path('.claude/status.sh'), '--yes');
    for (const command of ['remove', 'restore']) home.ok(command, 'files/.agents/files/status.sh', '--yes');
    expect(home.read('.claude/status.sh')).toBe('echo\n');
  });
});

test('instructions keep their Markdown links when they move', () => {
  const project = projectWith({
    'CLAUDE.md': 'Be brief.\n',
    '.github/copilot-instructions.md':
      'See [a](../docs/a.md#top), [b](docs/a.md) and [c](https://example.com/c). `x[0](../docs)`\n',
    'docs/a.md': '',
  });
  project.ok('adopt', '--instructions', '--yes');
  expect(project.read('AGENTS.md')).toContain(
    '[a](docs/a.md#top), [b](docs/a.md) and [c](https://example.com/c). `x[0](../docs)`',
  );
});

test("a hook whose runner was changed in a tool's file is a conflict, and does not run twice", () => {
  const home = sandbox();
  const settings = (command) =>
    JSON.stringify({ hooks: { PostToolUse: [{ matcher: 'Edit', hooks: [{ type: 'command', command }] }] } });
  home.write('.claude/settings.json', settings('npx prettier --write .'));
  home.ok('adopt', '--hooks', '--yes');
  home.write('.claude/settings.json', settings('pnpm exec prettier --write .'));
  expect(codes(home, 'sync')).toContain('hook-differs');
  home.ok('resolve', 'hooks/prettier', '--keep', 'claude');
  expect(home.read('.claude/settings.json')).toBe(settings('pnpm exec prettier --write .'));
  home.write('.claude/settings.json', settings('npx eslint --write .'));
  home.ok('sync');
});

test("the comments within a server's arguments outlast a change and a removal", () => {
  const home = sandbox();
  const CODEX = '.codex/config.toml';
  const server = (name) =>
    `[mcp_servers.${name}]\ncommand = "npx"\nargs = [\n  "-y", # for ${name}\n  "a-mcp",\n  # "--debug",\n]\n`;
  home.write(CODEX, server('a') + server('b'));
  home.ok('adopt', '--mcp', '--yes');
  const config = '.config/skills-sync/config.toml';
  home.write(config, home.read(config).replace('"a-mcp"', '"a-mcp@2"'));
  home.ok('remove', 'mcp/b', '--yes');
  expect(home.read(CODEX)).toContain('# for a\n# "--debug",\nargs = ["-y", "a-mcp@2"]\n# for b\n# "--debug",\n');
});

test('undo at the root takes back the last command, also one that was typed in a package', () => {
  const project = sandbox().repository('app');
  project.skill('top');
  const api = project.at('packages/api');
  api.skill('api');
  project.ok('init', '--yes');
  project.commit();
  api.ok('disable', 'api');
  project.ok('undo');
  expect(project.git('status', '--porcelain')).toBe('');
});
