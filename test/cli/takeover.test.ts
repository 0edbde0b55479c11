import { realpathSync, renameSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withEveryKind } from '../support/every-kind.ts';
import { sandbox } from '../support/sandbox.ts';

const everything = (place) => place.snapshot('.', { skip: ['.local', '.git'] });

describe.each([
  ['a home', () => withEveryKind(sandbox())],
  ['a project', () => withEveryKind(sandbox().repository())],
])('adopt --all in %s', (_, make) => {
  test('does what its dry run shows, once, and one undo takes it back', () => {
    const place = make();
    // Several kinds edit it in one run, and its mode has to come back too.
    place.config('# Mine.\n');
    const before = everything(place);
    const planned = place.json('adopt', '--all', '--dry-run');
    expect(everything(place)).toEqual(before);
    const { adopted, changes, left } = place.json('adopt', '--all');
    expect(adopted).toMatchObject({
      skills: ['pdf'],
      commands: ['fix'],
      instructions: ['AGENTS.md'],
      mcp: ['docs'],
      subagents: ['reviewer'],
    });
    expect(left).toMatchObject([{ kind: 'commands', path: place.path('.claude/commands/pdf.md') }]);
    expect(planned).toMatchObject({ adopted, left });
    expect(planned.changes).toEqual(changes);
    expect(place.json('adopt', '--all').changes).toEqual([]);
    place.ok('undo');
    expect(everything(place)).toEqual(before);
  });

  test('ends with what it left, and why', () => {
    const { stdout } = make().ok('adopt', '--all');
    expect(stdout).toMatch(/1 MCP server +docs\n.*Left where they were:\n.*commands\/pdf.md: a skill has its name/s);
  });

  test('is not what init --yes does', () => {
    const place = make();
    place.ok('init', '--yes');
    expect([place.list('.agents/skills'), place.kind('.agents/agents')]).toEqual([['pdf'], 'absent']);
  });
});

test('a problem in one kind does not stop the others', () => {
  const project = withEveryKind(sandbox().repository());
  project.write('.mcp.json', '{');
  // This one shows only when the skill is about to move.
  project.write('.claude/skills/pdf/keys.txt', 'x');
  project.write('.gitignore', '/.claude/skills/pdf/keys.txt\n!/.agents/skills/pdf/keys.txt\n');
  const { adopted, left } = project.json('adopt', '--all');
  expect(adopted).toMatchObject({ commands: ['fix'], subagents: ['reviewer'] });
  expect(Object.keys(adopted)).not.toContain('skills');
  expect(left.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['skills', 'mcp']));
  expect(project.run('adopt', '--all').code).toBe(1);
});

test('with nothing to take, it says and writes nothing more than a sync', () => {
  const home = sandbox();
  expect(home.json('adopt', '--all')).toMatchObject({ adopted: {}, left: [], changes: [], problems: [] });
  expect(home.run('adopt', 'pdf', '--all').code).toBe(2);
});

describe.each([
  ['a whole folder', ['.claude']],
  ['each folder', ['skills', 'commands', 'agents', 'rules', 'CLAUDE.md'].map((name) => `.claude/${name}`)],
  [
    'each file',
    ['skills/pdf/SKILL.md', 'commands/fix.md', 'agents/reviewer.md', 'rules/style.md', 'CLAUDE.md'].map(
      (name) => `.claude/${name}`,
    ),
  ],
])('dotfiles that are linked into the home by %s', (_, links) => {
  test('stay in their repository, once each, and undo restores them', () => {
    const home = sandbox();
    const dotfiles = withEveryKind(home.repository('home/dotfiles'));
    dotfiles.remove('.claude/commands/pdf.md');
    dotfiles.write('.claude/rules/style.md', '---\npaths: ["*.ts"]\n---\nUse tabs.\n');
    renameSync(dotfiles.path('CLAUDE.md'), dotfiles.path('.claude/CLAUDE.md'));
    dotfiles.commit();
    for (const link of links) home.link(link, relative(dirname(home.path(link)), dotfiles.path(link)));
    const before = everything(home);
    home.ok('init', '--yes');
    const planned = home.json('adopt', '--all', '--dry-run').changes;
    const { adopted, left, changes } = home.json('adopt', '--all');
    expect({ kinds: Object.keys(adopted).sort(), left, changes }).toEqual({
      kinds: ['commands', 'instructions', 'rules', 'subagents'],
      left: [],
      changes: planned,
    });
    const shared = ['skills/pdf/SKILL.md', 'skills/fix/SKILL.md', 'agents/reviewer.md', 'rules/style.md', 'AGENTS.md'];
    for (const name of shared) {
      const real = realpathSync(home.path(`.agents/${name}`));
      expect(real).toContain(dotfiles.dir);
      expect(realpathSync(home.path(`.claude/${name.replace('AGENTS', 'CLAUDE')}`))).toBe(real);
    }
    expect(home.json('adopt', '--all')).toMatchObject({ changes: [], left: [] });
    home.ok('sync', '--check');
    home.ok('undo');
    home.ok('undo');
    expect(everything(home)).toEqual(before);
  });
});

test('an adopt that finds nothing leaves a repository untouched', () => {
  const project = sandbox().repository();
  project.ok('adopt', '--all', '--yes');
  expect(project.list('.')).toEqual(['.git']);
});

test.each(['.claude', '.claude/commands', '.claude/commands/git/push.md'])(
  'dotfiles with commands alone, linked by %s, get the store',
  (link) => {
    const home = sandbox();
    const dotfiles = home.repository('home/dotfiles');
    dotfiles.write('.claude/commands/git/push.md', 'Push.\n');
    dotfiles.commit();
    home.link(link, relative(dirname(home.path(link)), dotfiles.path(link)));
    home.ok('init', '--yes');
    const before = everything(home);
    expect(home.json('adopt', '--all')).toMatchObject({ adopted: { commands: ['git-push'] }, left: [] });
    for (const folder of ['.agents', '.claude'])
      expect(realpathSync(home.path(`${folder}/skills/git-push`))).toBe(dotfiles.path('.claude/skills/git-push'));
    home.ok('sync', '--check');
    home.ok('undo');
    expect(everything(home)).toEqual(before);
  },
);

test('a mistyped server or grouped hook is an error with its line, and holds up only itself', () => {
  const project = sandbox().repository();
  project.write('.mcp.json', '{"mcpServers": {\n"ok": {"command": "srv"},\n"bad": {"command": 3}}}');
  project.write('.codex/hooks.json', '{"hooks": {"Stop": [{"hooks": [{"command": "lint"},\n{"command": 3}]}]}}');
  const { adopted, problems } = project.json('adopt', '--all', '--yes');
  expect(adopted).toEqual({ mcp: ['ok'], hooks: ['lint'] });
  expect(problems.filter(({ severity }) => severity === 'error').map(({ path, line }) => [path, line])).toEqual([
    [project.path('.codex/hooks.json'), 2],
    [project.path('.mcp.json'), 3],
  ]);
});

test('a file that is not UTF-8 is an error with its line, and holds up only itself', () => {
  const project = sandbox().repository();
  const text = (name) => `---\nname: ${name}\ndescription: Caf\u00e9.\n---\nGo.\n`;
  const bad = ['.claude/commands/bad.md', '.claude/agents/bad.md', '.claude/rules/bad.md', 'sub/CLAUDE.md'];
  for (const path of bad) {
    project.write(path, Buffer.from(text('bad'), 'latin1'));
    project.write(path.replace(/bad|sub/, 'good'), text('good'));
  }
  const { adopted, problems } = project.json('adopt', '--all', '--yes');
  expect(Object.values(adopted)).toEqual([['good'], ['good/AGENTS.md'], ['good'], ['good']]);
  const errors = problems.filter(({ code }) => code === 'not-text').map(({ path, line }) => `${path}:${line}`);
  expect(errors.sort()).toEqual(bad.map((path) => `${project.path(path)}:3`).sort());
});

test('names what a tool does not get because it could not hold its limits', () => {
  const home = sandbox();
  home.write('.claude/agents/critic.md', '---\nname: critic\ndescription: Reviews.\ntools: Read\n---\nGo.\n');
  expect(home.ok('adopt', '--all', '--yes').stdout).toContain('Not switched on in Codex: subagents/critic.');
});

test('`status` does not offer `adopt` for a skill that differs between tools', () => {
  const home = sandbox();
  for (const tool of ['claude', 'codex']) home.skill('pdf', { root: `.${tool}/skills`, body: tool });
  const { output } = home.run('status');
  expect(output).toContain('skills-sync resolve pdf');
  expect(output).not.toContain('Share with');
});
