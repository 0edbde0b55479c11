import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { cell, codes, expectSettled, modes } from '../support/world.ts';

function team(mode = 'auto') {
  const home = sandbox();
  const project = home.repository();
  for (const name of ['a', 'b', 'off']) project.skill(name, { files: { 'notes.md': 'one\ntwo\n' } });
  project.ok('init', '--yes', '--mode', mode);
  project.ok('disable', 'off');
  project.commit();
  return { home, project };
}

/** A clone on another machine: a home of its own, and no state. */
function cloneOf(project, ...options) {
  const clone = sandbox().at('../clone');
  clone.git('clone', '-q', ...options, project.dir, '.');
  return clone;
}

const dirty = (place) => place.git('status', '--porcelain', '--untracked-files=all');

describe('committed set-ups', () => {
  test.each(['auto', 'link', 'copy'])('%s: no absolute path, and a fresh clone passes --check and works', (mode) => {
    const { project } = team(mode);
    expect(JSON.stringify(project.snapshot())).not.toContain(project.path('..'));
    const clone = cloneOf(project);
    clone.ok('sync', '--check');
    expect(clone.list('~/')).toEqual([]);
    expect(clone.read('.claude/skills/a/notes.md')).toBe('one\ntwo\n');
    clone.ok('sync');
    expect([dirty(clone), cell(clone, 'off', 'codex').loads]).toEqual(['', false]);
  });

  test.each([
    ['an edited skill', (clone) => clone.skill('a', { body: 'newer' })],
    ['a new skill', (clone) => clone.skill('c')],
    ['a deleted skill', (clone) => clone.remove('.agents/skills/a')],
    ['a dropped switch', (clone) => clone.write('.github/copilot/settings.json', '{}')],
  ])('--check fails on %s, and a teammate syncs it without a conflict', (_, change) => {
    const clone = cloneOf(team('copy').project);
    change(clone);
    clone.commit();
    expect(clone.run('sync', '--check').code).toBe(1);
    clone.ok('sync');
    clone.ok('sync', '--check');
  });

  test('line endings do not make a false conflict', () => {
    const clone = cloneOf(team('copy').project, '-c', 'core.autocrlf=true');
    clone.write('.agents/skills/a/notes.md', 'three\r\n');
    clone.ok('sync');
    expect(clone.read('.github/skills/a/notes.md')).toBe('three\r\n');
  });

  test("a teammate's committed edit of a copy is a conflict", () => {
    const { project } = team('copy');
    project.write('.claude/skills/a/notes.md', 'edited in the copy');
    project.commit();
    expect(codes(cloneOf(project), 'sync')).toEqual(['differs-from-store']);
  });

  test('a pull that changes store and copies together needs nothing', () => {
    const { project } = team('copy');
    const clone = cloneOf(project);
    clone.ok('sync');
    project.skill('a', { body: 'newer' });
    project.ok('sync');
    project.commit();
    clone.git('pull', '-q');
    clone.skill('a', { body: 'newest' });
    clone.ok('sync');
    expect(clone.read('.claude/skills/a/SKILL.md')).toContain('newest');
  });

  test('a moved repository keeps working, and its Codex switch follows', () => {
    const { home, project } = team();
    renameSync(project.dir, project.path('../moved'));
    const moved = home.at('../moved');
    moved.ok('sync');
    expect([dirty(moved), home.read('.codex/config.toml').match(/(project|moved)\/\.agents/g)]).toEqual([
      '',
      ['moved/.agents'],
    ]);
  });

  test('an absolute link is made relative', () => {
    const { project } = team();
    project.remove('.claude/skills/a');
    project.link('.claude/skills/a', project.path('.agents/skills/a'));
    project.ok('sync');
    expect(dirty(project)).toBe('');
  });
});

describe('personal choices', () => {
  test('--local writes only git-ignored files, and --check passes over it', () => {
    const { project } = team();
    project.ok('disable', 'a', '--local');
    project.ok('enable', 'off', '--local', '--tool', 'claude', '--tool', 'codex');
    expect(dirty(project)).toBe('');
    expect(['a', 'off'].flatMap((id) => ['claude', 'codex'].map((tool) => cell(project, id, tool).loads))).toEqual([
      false,
      false,
      true,
      true,
    ]);
    project.ok('sync', '--check');
    expectSettled(project);
    project.write('.agents/skills-sync.local.toml', '[broken');
    project.ok('sync', '--check');
  });

  test('local off-then-on leaves nothing behind', () => {
    const { project } = team();
    const files = () => [project.snapshot(), project.read('.git/info/exclude')];
    const before = files();
    project.ok('disable', 'a', '--local');
    project.ok('enable', 'a', '--local');
    expect(files()).toEqual(before);
  });

  test("a worktree works at once, and shares the main checkout's local choices", () => {
    const { project } = team();
    project.git('worktree', 'add', '-q', '../tree');
    const tree = project.at('../tree');
    expect(cell(tree, 'a', 'claude').loads).toBe(true);
    tree.ok('disable', 'a', '--local');
    expect([tree.kind('.agents/skills-sync.local.toml'), tree.kind('.claude/settings.local.json')]).toEqual([
      'absent',
      'absent',
    ]);
    project.ok('sync');
    expect([dirty(project), dirty(tree), cell(project, 'a', 'claude').loads]).toEqual(['', '', false]);
    project.ok('enable', 'a', '--local');
    expect(cell(project, 'a', 'claude').loads).toBe(true);
    expect(codes(tree, 'sync')).toEqual([]);
    expect(cell(tree, 'a', 'claude').loads).toBe(true);
  });

  test('a personal file that has gained other settings stays out of git when our entry leaves it', () => {
    const { project } = team();
    const [file, exclude] = ['.claude/settings.local.json', '.git/info/exclude'];
    project.ok('disable', 'a', '--local');
    project.write(file, project.read(file).replace('{', '{"env":{"TOKEN":"secret"},'));
    project.ok('enable', 'a', '--local');
    expect([dirty(project), project.json('sync').changes]).toEqual(['', []]);
    expect(project.read(exclude).match(/^\/.*/gm)).toEqual([`/${file}`]);
    expectSettled(project);
  });

  test.for(['enable a --local', 'undo'])("a worktree's personal file stays out of git after `%s`", (command) => {
    const { project } = team();
    project.git('worktree', 'add', '-q', '../tree');
    const tree = project.at('../tree');
    project.ok('disable', 'a', '--local');
    tree.write('.claude/settings.local.json', '{"env":{"TOKEN":"secret"}}');
    project.ok(...command.split(' '));
    expect([dirty(project), dirty(tree)]).toEqual(['', '']);
  });

  test('a personal link that an editor has turned into a file stays out of git', () => {
    const { project } = team();
    project.write('.gitignore', 'AGENTS.md\nCLAUDE.local.md\n');
    for (const path of ['AGENTS.md', 'CLAUDE.local.md']) project.write(path, 'Private.\n');
    project.ok('adopt', '--instructions');
    project.commit();
    expect(project.kind('.claude/CLAUDE.md')).toBe('link');
    project.remove('.claude/CLAUDE.md');
    project.write('.claude/CLAUDE.md', 'Private.\nMore.\n');
    expect([codes(project, 'sync'), dirty(project)]).toEqual([['differs-from-store'], '']);
  });

  test('the mirrors of an item with ".local." in its name are shared once the item is', () => {
    const { project } = team();
    project.write('.agents/rules/db.local.md', '---\npaths: ["*.sql"]\n---\nQuote names.\n');
    project.write('.gitignore', '/.agents/rules/\n');
    project.ok('sync');
    expect(project.read('.git/info/exclude')).toContain('db.local');
    project.remove('.gitignore');
    project.ok('sync');
    expect(project.read('.git/info/exclude')).not.toContain('db.local');
  });

  test('a local config that someone deletes is missed in a worktree', () => {
    const { project } = team();
    project.git('worktree', 'add', '-q', '../tree');
    const tree = project.at('../tree');
    project.ok('disable', 'a', '--local');
    tree.ok('sync');
    project.remove('.agents/skills-sync.local.toml');
    expect(codes(tree, 'sync')).toEqual(['item-lost']);
  });

  test('an empty .git folder is no repository, as for git', () => {
    const { project } = team();
    const below = project.at('src/.git').at('..');
    below.ok('disable', 'a', '--local');
    expect([dirty(project), cell(project, 'a', 'claude').loads, below.list('.git')]).toEqual(['', false, []]);
  });

  test("Claude's root survives a commit when every skill is off", () => {
    const { project } = team();
    project.ok('disable', '*');
    project.commit();
    expect(cloneOf(project).list('.claude/skills')).toEqual(['.gitkeep']);
    project.ok('enable', 'a');
    expect(project.list('.claude/skills')).toEqual(['a']);
  });

  test("ignored files stay out of copies; ignored skills' mirrors and Codex's copies stay out of git", () => {
    const { project } = team('copy');
    project.write('.gitignore', '.agents/skills/mine\n.agents/skills/a/.env\n');
    modes(project, { claude: 'copy', codex: 'copy', copilot: 'link' });
    project.write('.agents/skills/a/.env', 'TOKEN=1');
    project.skill('mine');
    project.ok('sync');
    expectSettled(project);
    project.commit();
    expect([project.kind('.claude/skills/a/.env'), project.kind('.claude/skills/mine/SKILL.md')]).toEqual([
      'absent',
      'file',
    ]);
    expect(project.git('ls-files')).not.toMatch(/mine|\.env|\.codex/);
    cloneOf(project).ok('sync', '--check');
  });

  test('an ignored skill that is added by force gets a mirror that can be committed', () => {
    const { project } = team();
    expectSettled(project);
    project.write('.gitignore', '.agents/skills/mine\n');
    project.skill('mine');
    project.ok('sync');
    project.git('add', '--force', '.agents/skills/mine');
    project.ok('sync');
    expect(dirty(project)).toContain('.claude/skills/mine');
  });

  test('hiding a user skill gives the same committed files on a machine that lacks it', () => {
    const { home, project } = team();
    home.skill('mine');
    home.ok('sync');
    project.ok('disable', 'mine', '--project', '--tool', 'claude,copilot');
    project.commit();
    expect(cell(project, 'mine', 'claude').loads).toBe(false);
    const clone = cloneOf(project);
    clone.ok('sync');
    expect(dirty(clone)).toBe('');
  });
});

describe('scope', () => {
  test('the nearest project is used from below, and -g, -p and -C override', () => {
    const { home, project } = team();
    const scope = (place, ...args) => place.json('status', ...args).scope;
    expect([scope(project.at('src')), scope(project, '-g'), scope(home), scope(home, '-C', project.dir)]).toEqual([
      'project',
      'user',
      'user',
      'project',
    ]);
    expect(home.run('status', '-p').code).toBe(2);
  });

  test('disable acts on the scope that owns the skill', () => {
    const { home, project } = team();
    home.skill('mine');
    project.ok('disable', 'mine');
    expect([dirty(project), home.read('.config/skills-sync/config.toml')]).toEqual(['', '[skills]\nmine = false\n']);
  });

  test('a home under git is no project', () => {
    const home = sandbox();
    home.git('init', '-q');
    home.skill('a');
    expect(home.at('notes').json('init').scope).toBe('user');
  });

  test.each([
    ['store', '.agents/skills'],
    ['skill', '.agents/skills/a'],
    ['file', '.agents/skills/a/SKILL.md'],
  ])('a dotfiles repository that holds the linked %s is no project', (_, path) => {
    const home = sandbox();
    const dotfiles = home.repository('dotfiles');
    dotfiles.skill('a');
    home.link(path, dotfiles.path(path));
    expect(dotfiles.json('init').scope).toBe('user');
    expect(dotfiles.kind('.claude')).toBe('absent');
  });

  test('sync --all serves every known project, past one that is broken', () => {
    const { home, project } = team();
    const broken = home.repository('broken');
    broken.ok('init');
    broken.config('mode = 1');
    project.skill('c');
    home.skill('mine');
    expect(home.run('sync', '--all').code).toBe(1);
    expect([project.kind('.claude/skills/c'), home.kind('.claude/skills/mine')]).toEqual(['link', 'link']);
  });
});

describe.each(['.agents/skills', '.agents/skills/vendor'])('a submodule at %s', (folder) => {
  function withSubmodule(ignoredInProject = '') {
    const project = sandbox().repository();
    const shared = project.repository('shared');
    for (const name of ['a', 'private-by-name']) shared.skill(name, { root: '.' });
    shared.write('.gitignore', '*.key\n/mine\n');
    shared.commit();
    project.config('[tools.claude]\nmode = "copy"\n');
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', shared.dir, folder);
    project.write('.gitignore', ignoredInProject);
    return project;
  }
  const offeredToGit = (project) => project.git('status', '--porcelain', '-uall');

  test('keeps the files and skills that it ignores out of what git is offered', () => {
    const project = withSubmodule();
    project.write(`${folder}/a/secret.key`, 'x');
    project.skill('mine', { root: folder });
    project.ok('sync');
    expect(project.list('.claude/skills/a')).toEqual(['SKILL.md']);
    expect(project.list('.claude/skills/mine')).toEqual(['SKILL.md']);
    expect(offeredToGit(project)).toContain('.claude/skills/a/');
    expect(offeredToGit(project)).not.toContain('mine');
  });

  test("is not confused by a rule of the project's that matches inside it", () => {
    const project = withSubmodule('/.agents/**/private-*\n/.agents/skills/mine\n');
    project.skill('mine');
    project.ok('sync');
    expect(offeredToGit(project)).toContain('.claude/skills/private-by-name/');
    expect(offeredToGit(project)).not.toContain('mine');
  });
});

describe('while git refuses to answer', () => {
  function withSecret(config) {
    const project = sandbox().repository();
    project.skill('a', { files: { 'token.txt': 'secret' } });
    project.write('notes/private.md', 'secret');
    project.write('.gitignore', '/.agents/skills/a/token.txt\n/notes/private.md\n');
    project.config(config);
    return { project, silent: project.at('.', { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }) };
  }
  const COPIES = '[tools.claude]\nmode = "copy"\n[[files]]\nsource = "notes"\ntargets = ["docs"]\nmode = "copy"\n';

  test('no copy is written, and links still are', () => {
    const { project, silent } = withSecret(`${COPIES}[tools.copilot]\nmode = "link"\n`);
    expect(silent.json('sync').problems.map(({ code }) => code)).toEqual(['git-silent', 'git-silent']);
    expect(['.claude/skills/a', 'docs', '.github/skills/a'].map((path) => project.kind(path))).toEqual([
      'absent',
      'absent',
      'link',
    ]);
    project.ok('sync');
    expect(silent.run('sync').code).toBe(1);
    expect([project.list('.claude/skills/a'), project.list('docs')]).toEqual([['SKILL.md'], []]);
  });

  test('copies that equal their sources pass the check', () => {
    const { project, silent } = withSecret(COPIES);
    project.write('notes/public.md', 'x');
    project.ok('sync');
    for (const path of ['.agents/skills/a/token.txt', 'notes/private.md']) project.remove(path);
    silent.ok('sync', '--check');
  });

  test('eject keeps links', () => {
    const { project, silent } = withSecret('');
    project.ok('sync');
    silent.ok('eject', '--yes');
    expect(project.kind('.claude/skills/a')).toBe('link');
  });
});
