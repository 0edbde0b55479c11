import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { withGitHook } from '../support/upstream.ts';

const CLAUDE = '.claude/skills';
const SECRET = { '.env': 'TOKEN=FAKE\n' };
const committable = (place) => place.git('add', '-An');
const codes = ({ problems }) => problems.map(({ code }) => code);

function projectWith(rules, root = CLAUDE, skill = { files: SECRET }) {
  const project = sandbox().repository();
  project.skill('deploy', { root, ...skill });
  project.write('.gitignore', rules);
  return project;
}

function cloneOf(project) {
  project.git('clone', '-q', '.', '../teammate');
  return project.at('../teammate');
}

describe('what git ignored stays ignored', () => {
  test('when the store moves, and a dry run shows it', () => {
    const project = projectWith('.agents/skills/*/.env\n', '.agents/skills');
    project.ok('init', '--yes');
    const before = [project.snapshot(), project.read('.git/info/exclude')];
    expect(project.ok('init', '--store', 'skills', '--dry-run').stdout).toContain('keep out of git');
    expect([project.snapshot(), project.read('.git/info/exclude')]).toEqual(before);
    project.ok('init', '--store', 'skills', '--yes');
    expect(project.read('skills/deploy/.env')).toBe(SECRET['.env']);
    expect(committable(project)).toContain('skills/deploy/SKILL.md');
    expect(committable(project)).not.toContain('.env');
  });

  test('when an undo leaves the skill in the store', () => {
    const project = projectWith('.claude/skills/*/.env\n');
    project.ok('init', '--yes');
    project.write('.agents/skills/deploy/SKILL.md', '---\ndescription: edited\n---\n');
    project.run('undo');
    expect(project.kind('.agents/skills/deploy/.env')).toBe('file');
    expect(committable(project)).not.toContain('.env');
  });

  test('and a whole undo gives back the same exclude file', () => {
    const project = projectWith('.claude/skills/*/.env\n.claude/skills/mine/\n');
    project.skill('mine', { root: CLAUDE });
    const before = [project.snapshot(), project.read('.git/info/exclude')];
    project.ok('init', '--yes');
    expect(committable(project)).not.toMatch(/mine|\.env/);
    project.ok('undo');
    expect([project.snapshot(), project.read('.git/info/exclude')]).toEqual(before);
  });

  test('when an undo moves it back after the rule has followed it', () => {
    const project = projectWith('.claude/skills/*/.env\n');
    project.ok('init', '--yes');
    project.write('.gitignore', '.agents/skills/*/.env\n');
    project.ok('undo');
    expect(project.kind(`${CLAUDE}/deploy`)).toBe('folder');
    expect(committable(project)).not.toContain('.env');
  });

  test.each([[['undo']], [['restore', 'deploy']]])('when %s brings it back after its rule has gone', (command) => {
    const project = projectWith('.agents/skills/deploy/.env\n', '.agents/skills');
    project.ok('init', '--yes');
    project.ok('remove', 'deploy', '--yes');
    project.write('.gitignore', '');
    project.ok(...command);
    expect(project.read('.agents/skills/deploy/.env')).toBe(SECRET['.env']);
    expect(committable(project)).toContain('.agents/skills/deploy/SKILL.md');
    expect(committable(project)).not.toContain('.env');
  });

  test('unless someone has committed it since its version was saved', () => {
    const project = projectWith('.agents/\n', '.agents/skills');
    project.ok('init', '--yes');
    project.write('.gitignore', '');
    project.commit();
    project.remove('.agents/skills/deploy');
    expect(project.ok('restore', 'deploy').stdout).not.toContain('keep out of git');
  });

  test("when a tool's version replaces the store's", () => {
    const project = projectWith('.claude/\n', CLAUDE, { files: SECRET, body: 'Another text.' });
    project.skill('deploy');
    project.run('init', '--yes');
    project.ok('resolve', 'deploy', '--keep', 'claude', '--yes');
    expect(project.kind('.agents/skills/deploy/.env')).toBe('file');
    expect(committable(project)).toContain('.agents/skills/deploy/SKILL.md');
    expect(committable(project)).not.toContain('.env');
  });

  test("when the version that wins lacks the skill's own .gitignore", () => {
    const project = projectWith('', '.agents/skills', { files: { ...SECRET, '.gitignore': '.env\n' } });
    project.skill('deploy', { root: CLAUDE, body: 'Another text.' });
    project.config('[tools.claude]\nmode = "copy"\n');
    project.ok('resolve', 'deploy', '--keep', 'claude', '--yes');
    expect(project.kind('.agents/skills/deploy/.env')).toBe('file');
    expect(committable(project)).not.toContain('.env');
  });

  test('from one repository to another, by a move and by a copy', () => {
    const home = sandbox();
    const [claude, agents, copilot] = ['.claude', '.agents', '.copilot'].map((name) => home.at(name));
    for (const place of [claude, agents, copilot]) place.git('init', '-q');
    home.skill('deploy', { root: CLAUDE, files: SECRET });
    claude.write('.gitignore', '.env\n');
    home.config('[tools.copilot]\nmode = "copy"\n');
    home.ok('init', '-g', '--yes');
    for (const place of [agents, copilot]) {
      expect(place.kind('skills/deploy/.env')).toBe('file');
      expect(committable(place)).toContain('SKILL.md');
      expect(committable(place)).not.toContain('.env');
    }
  });

  test('when the store had a committed link of that name', () => {
    const project = projectWith('.claude/\n');
    project.link('.agents/skills/deploy', '../../elsewhere');
    project.commit();
    project.remove('.agents/skills/deploy');
    project.ok('init', '--yes');
    expect(project.kind('.agents/skills/deploy/.env')).toBe('file');
    expect(committable(project)).not.toMatch(/\.env|SKILL/);
  });

  test('or stays where it is, if a rule at the new place would let it in', () => {
    const project = projectWith('.env\n!.agents/**\n');
    expect(codes(project.json('init', '--yes'))).toContain('would-expose');
    expect(project.kind(`${CLAUDE}/deploy`)).toBe('folder');
    expect(committable(project)).not.toContain('.env');
  });
});

describe('a value from an ignored config file', () => {
  const servers = (url) => JSON.stringify({ mcpServers: { inner: { type: 'http', url } } });
  const PRIVATE = 'https://private.example.invalid/mcp';
  const expectUncommitted = (project) => {
    project.commit();
    expect(project.git('log', '-p')).not.toContain(PRIVATE);
    expect(project.read('.mcp.json')).toContain(PRIVATE);
  };

  test('is not adopted into a committed one', () => {
    const project = projectWith('.mcp.json\n', '.agents/skills', {});
    project.write('.mcp.json', servers(PRIVATE));
    project.ok('init', '--yes');
    expect(codes(project.json('adopt', '--mcp', '--yes'))).toContain('would-expose');
    expectUncommitted(project);
  });

  test('does not win a conflict with a committed one', () => {
    const project = projectWith('.mcp.json\n', '.agents/skills', {});
    project.config('[mcp.inner]\nurl = "https://public.example.invalid/mcp"\n');
    project.ok('sync');
    project.write('.mcp.json', servers(PRIVATE));
    expect(project.run('resolve', 'mcp/inner', '--keep', 'claude', '--yes').output).toContain('would-expose');
    expectUncommitted(project);
  });
});

describe('what git tracked stays tracked', () => {
  test.each(['.agents/', '.claude/'])('with %s ignored', (rule) => {
    const project = projectWith(`${rule}\n`, CLAUDE, {});
    project.git('add', '-Af');
    project.commit();
    expect(project.ok('init', '--yes').stdout).not.toContain('every clone');
    project.commit();
    const clone = cloneOf(project);
    expect(clone.read(`${CLAUDE}/deploy/SKILL.md`)).toContain('How to deploy.');
    expect(clone.list('.agents/skills')).toEqual(rule === '.agents/' ? [] : ['deploy']);
  });

  test("when git keeps a tool's commands, and ignores its skills", () => {
    const project = sandbox().repository();
    project.write('.gitignore', '.claude/*\n!.claude/commands/\n');
    project.write('.claude/commands/ship.md', 'Ship it.\n');
    project.commit();
    expect(codes(project.json('adopt', '--commands', '--yes'))).toContain('would-untrack');
    project.commit();
    expect(cloneOf(project).read('.claude/commands/ship.md')).toBe('Ship it.\n');
  });

  test('when the rules let in a folder, but not a link in its place', () => {
    const project = projectWith('*\n!*/\n!*.md\n!*.toml\n!.gitignore\n', CLAUDE, {});
    project.write('notes/todo.md', 'Ship it.\n');
    project.commit();
    project.ok('init', '--yes');
    expect(codes(project.json('adopt', './notes'))).toContain('folder-kept');
    project.commit();
    const clone = cloneOf(project);
    expect(clone.read(`${CLAUDE}/deploy/SKILL.md`)).toContain('How to deploy.');
    expect(clone.read('notes/todo.md')).toBe('Ship it.\n');
  });

  test("when a skill's own .gitignore covers a file that was added by force", () => {
    const home = sandbox();
    home.git('init', '-q');
    home.skill('deploy', { root: CLAUDE, files: { '.gitignore': '*.log\n', 'sample.log': 'kept' } });
    home.git('add', '-Af');
    expect(codes(home.json('init', '-g', '--yes'))).toContain('would-untrack');
    expect(home.git('ls-files', '--deleted')).toBe('');
  });

  test('when the store is to move to an ignored folder', () => {
    const project = projectWith('/build\n', '.agents/skills', {});
    project.ok('init', '--yes');
    project.commit();
    expect(project.run('init', '--store', 'build/skills', '--yes').output).toContain('would-untrack');
    expect(project.git('status', '--porcelain')).toBe('');
  });
});

describe("a teammate's pull deletes nothing", () => {
  function pullAfter(project, folder, change) {
    project.commit();
    const teammate = cloneOf(project);
    teammate.write(`${folder}/.env`, 'TOKEN=TEAMMATES');
    change();
    project.commit();
    teammate.git('pull', '-q');
    expect(teammate.read(`${folder}/.env`)).toBe('TOKEN=TEAMMATES');
    expect(committable(teammate)).toBe('');
    return teammate;
  }

  test.each([
    ['names the folder', '.claude/skills/*/.env\n', {}],
    ['names it from anywhere', '**/deploy/.env\n', {}],
    ['matches a file that the skill has', '.env\n', { files: SECRET }],
    ['matches a file that the skill mentions', '.env\n', { body: 'Put your token into .env.' }],
    ['matches a file that the skill has a sample of', '**/.env\n', { files: { '.env.example': 'TOKEN=' } }],
    ['lies in the skill', '', { files: { '.gitignore': '.env\n' } }],
  ])('where a rule %s', (_, rules, skill) => {
    const project = projectWith(rules, CLAUDE, skill);
    const teammate = pullAfter(project, `${CLAUDE}/deploy`, () => project.ok('init', '--yes'));
    expect(teammate.read('.agents/skills/deploy/SKILL.md')).toContain('name: deploy');
    teammate.ok('sync', '--check');
  });

  test('where two tools have the skill', () => {
    const project = projectWith('.env\n', CLAUDE, { body: 'Read .env' });
    project.skill('deploy', { body: 'Read .env' });
    pullAfter(project, `${CLAUDE}/deploy`, () => project.ok('init', '--yes'));
    project.ok('sync', '--check');
  });

  test('where copies are to become links', () => {
    const project = projectWith('.env\n', '.agents/skills', { body: 'Read .env' });
    project.ok('init', '--yes', '--mode', 'copy');
    pullAfter(project, `${CLAUDE}/deploy`, () => project.ok('init', '--yes', '--mode', 'link'));
  });

  test.each([
    ['by init', (project) => project.run('init', '--store', 'skills', '--yes')],
    ['in the config', (project) => project.config('store = "skills"\n') ?? project.run('sync')],
  ])('where the store is moved %s', (_, move) => {
    const project = projectWith('.agents/skills/*/.env\n', '.agents/skills');
    project.ok('init', '--yes');
    const teammate = pullAfter(project, '.agents/skills/deploy', () =>
      expect(move(project).output).toContain('folder-kept'),
    );
    expect(teammate.kind('.agents/skills/deploy/SKILL.md')).toBe('file');
    expect(teammate.kind(`${CLAUDE}/deploy/SKILL.md`)).toBe('file');
  });

  test('and a skill that no rule concerns still moves', () => {
    const rules = '.env\nnode_modules/\n*.py[cod]\n**/build/out\n.claude/settings.local.json\n';
    const project = projectWith(rules, CLAUDE, { body: 'Packages go to node_modules/.' });
    project.commit();
    expect(project.ok('init', '--yes').stdout).toContain('every clone');
    expect(project.kind(`${CLAUDE}/deploy`)).toBe('link');
  });
});

test('a copy keeps out what the project ignores of a skill that is a repository of its own', () => {
  const project = projectWith('/.agents/skills/deploy/.env\n', '.agents/skills');
  project.skill('plain');
  project.at('.agents/skills/deploy').git('init', '-q');
  project.config('[tools.claude]\nmode = "copy"\n');
  project.ok('sync');
  expect(project.git('add', '-An', CLAUDE)).toContain('deploy/SKILL.md');
  expect(project.git('add', '-An', CLAUDE)).not.toContain('.env');
});

test('git is not started once for each skill', () => {
  const starts = (count) => {
    const project = projectWith('.claude/skills/*/.env\n');
    for (let index = 1; index < count; index++) project.skill(`s${index}`, { root: CLAUDE, files: SECRET });
    withGitHook(project, 'echo >> "$HOME/../starts"').ok('init', '--yes', '--mode', 'copy');
    expect(committable(project)).not.toContain('.env');
    return project.read('../starts').length;
  };
  // Whether one of git's answers could be kept depends on the clock.
  expect(starts(30)).toBeLessThan(starts(1) + 8);
});

test('the record is not written through a link', () => {
  const project = projectWith('.env\n', '.agents/skills', {});
  project.write('.env', SECRET['.env']);
  project.link('.agents/skills-sync.record', '../.env');
  project.ok('init', '--yes', '--mode', 'copy');
  expect(project.read('.env')).toBe(SECRET['.env']);
});

describe('a file with the name of a secret', () => {
  const files = { ...SECRET, '.env.example': 'TOKEN=\n', 'tokens.json': '{}' };

  test('is kept out of git when it comes from outside any repository', () => {
    const home = sandbox();
    const dotfiles = home.repository('home/dotfiles');
    home.skill('deploy', { root: CLAUDE, files });
    home.write(`${CLAUDE}/deploy/credentials.json`, '{}', 0o600);
    home.ok('init', '--store', '~/dotfiles/skills', '--yes');
    expect(committable(dotfiles).match(/\w+\.json/g)).toEqual(['tokens.json']);
    expect(dotfiles.read('skills/deploy/.env')).toBe(SECRET['.env']);
    expect(committable(dotfiles).match(/\.env[.\w]*/g)).toEqual(['.env.example']);
  });

  test('comes back as shared as it was', () => {
    const project = projectWith('', '.agents/skills', { files });
    project.ok('init', '--yes');
    project.commit();
    project.write('.agents/skills/deploy/.env', 'TOKEN=OTHER\n');
    project.ok('restore', 'deploy', '--yes');
    project.ok('remove', 'deploy', '--yes');
    project.commit();
    project.ok('restore', 'deploy', '--yes');
    expect(committable(project)).toContain("deploy/.env'");
  });

  test('can be committed if a git source has it, but not if a plain folder does', () => {
    const home = sandbox();
    const [upstream, project] = [home.repository('upstream'), home.repository()];
    upstream.skill('published', { root: 'skills', files });
    upstream.commit();
    home.skill('mine', { root: 'drafts', files });
    project.ok('init', '--yes');
    for (const source of [`file://${upstream.dir}`, home.path('drafts/mine')]) project.ok('add', source, '--yes');
    expect(committable(project).match(/\w+\/\.env'/g)).toEqual(["published/.env'"]);
  });
});
