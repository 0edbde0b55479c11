import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { LOCK } from '../support/upstream.ts';
import { append, CONFIG, codes, world } from './machines.ts';

const SKILLS = 'agents/.claude/skills';

/** The links that stow makes: one for the folder, for each skill, or for each file. */
const LAYOUTS = {
  folded: (home) => home.link('.claude/skills', `../dotfiles/${SKILLS}`),
  unfolded: (home) => {
    for (const name of home.list(`dotfiles/${SKILLS}`))
      home.link(`.claude/skills/${name}`, `../../dotfiles/${SKILLS}/${name}`);
  },
  'file by file': (home) => {
    for (const name of home.list(`dotfiles/${SKILLS}`))
      home.link(`.claude/skills/${name}/SKILL.md`, `../../../dotfiles/${SKILLS}/${name}/SKILL.md`);
  },
};

describe.each(Object.entries(LAYOUTS))('skills in a dotfiles repository, %s', (_, stow) => {
  test('stay there with the config beside them, and a clone needs one command', () => {
    const { first: a, home } = world();
    const dotfiles = a.repository('home/dotfiles');
    for (const name of ['pdf', 'git']) dotfiles.skill(name, { root: SKILLS });
    dotfiles.commit();
    stow(a);
    const links = a.snapshot('.claude/skills');
    expect(codes(a.json('init', '--dry-run'))).toEqual(['kept-in-git']);
    expect(codes(a.json('init', '--yes'))).toEqual(['kept-in-git']);
    a.ok('disable', 'git', '--tool', 'codex');
    a.ok('disable', 'pdf', '--tool', 'copilot', '--global', '--local');
    expect(dotfiles.git('status', '--porcelain', '-uall')).toBe(
      '?? agents/.claude/skills-sync/.gitignore\n?? agents/.claude/skills-sync/config.toml\n',
    );
    expect(a.snapshot('.claude/skills')).toEqual(links);
    dotfiles.commit();

    const b = home('b');
    b.git('clone', '-q', dotfiles.dir, 'dotfiles');
    stow(b);
    expect(b.json('status').problems).toMatchObject([{ fix: 'Run `skills-sync init --global`.' }]);
    b.ok('init', '--global');
    const loads = b.json('status').skills.map(({ tools }) => Object.values(tools).map((cell) => cell.loads));
    expect([loads, b.at('dotfiles').git('status', '--porcelain')]).toEqual([
      [
        [true, false, true],
        [true, true, true],
      ],
      '',
    ]);
  });
});

test('the one command that `status` names in a clone brings every kind that was adopted, and takes nothing else', () => {
  const { first: a, home } = world();
  const dotfiles = a.repository('home/dotfiles');
  dotfiles.skill('pdf', { root: SKILLS });
  dotfiles.write('agents/.claude/CLAUDE.md', 'Be brief.\n');
  dotfiles.write('agents/.claude/agents/critic.md', '---\nname: critic\ndescription: Reviews.\n---\nBe strict.\n');
  dotfiles.write('agents/.claude/rules/tabs.md', 'Use tabs.\n');
  const stow = (place) => {
    for (const name of ['skills', 'CLAUDE.md', 'agents', 'rules'])
      place.link(`.claude/${name}`, `../dotfiles/agents/.claude/${name}`);
  };
  const items = (place) => place.json('status').dotfiles.map(({ id, tools }) => `${id} ${tools.copilot.state}`);
  stow(a);
  a.ok('init', '--yes');
  expect(items(a)).toEqual([]);
  a.ok('adopt', '--all', '--yes');
  dotfiles.commit();

  const b = home('b');
  b.git('clone', '-q', dotfiles.dir, 'dotfiles');
  stow(b);
  b.write('.copilot/agents/own.md', '---\nname: own\ndescription: Local.\n---\nStay.\n');
  const { stdout, stderr } = b.run('status');
  expect(new Set((stdout + stderr).match(/`[^`]+`/g))).toEqual(new Set(['`skills-sync init --global`']));
  const changesOf = ({ changes }) => changes.map(({ action, path }) => `${action} ${path}`).sort();
  const planned = changesOf(b.json('init', '--global', '--dry-run'));
  const done = b.json('init', '--global');
  expect(planned).toEqual(changesOf(done));
  expect(done.problems.find(({ code }) => code === 'could-share').message).toMatch(/own folders: own\.$/);
  expect(items(b)).toEqual(['instructions/AGENTS.md on', 'subagents/critic on', 'rules/tabs on']);
  expect([b.json('status').problems, b.at('dotfiles').git('status', '--porcelain')]).toEqual([[], '']);
  expect(b.list('.agents/agents')).toEqual(['critic.md']);
});

test('with only the lock shared, status names `install`, which removes what left it unless that was edited', () => {
  const { first: a, home } = world();
  const upstream = a.repository('upstream');
  for (const name of ['kept', 'gone', 'edited']) upstream.skill(name, { root: 'skills' });
  upstream.commit();
  a.ok('init');
  a.ok('add', `file://${upstream.dir}`, '--yes');
  const b = home('b');
  for (const step of [() => {}, () => a.ok('remove', 'gone', 'edited')]) {
    step();
    for (const path of [CONFIG, LOCK]) b.write(path, a.read(path));
    expect(b.json('status').problems).toContainEqual(expect.objectContaining({ fix: 'Run `skills-sync install`.' }));
    b.ok('install');
    append(b, '.agents/skills/edited/SKILL.md', 'Mine.\n');
  }
  expect([b.list('.claude/skills'), b.json('status').problems]).toEqual([['edited', 'kept'], []]);
});

test('doctor explains that chezmoi puts files back', () => {
  const home = sandbox();
  for (const name of ['pdf', 'other']) home.skill(name);
  home.ok('init');
  expect(codes(home.json('doctor'))).not.toContain('chezmoi-restores');
  home.skill('pdf', { root: '.local/share/chezmoi/private_dot_claude/skills' });
  const { fix } = home.json('doctor').problems.find(({ code }) => code === 'chezmoi-restores');
  expect(fix).toContain(`chezmoi forget ${home.path('.claude/skills/pdf')}\``);
});

test("doctor names a tool's config of which chezmoi has a copy without our entries", () => {
  const home = sandbox();
  const copy = '.local/share/chezmoi/dot_codex/private_config.toml';
  for (const path of [copy, '.codex/config.toml']) home.write(path, 'model = "mine"\n');
  home.config('[mcp.docs]\ncommand = "docs"\n');
  home.ok('sync');
  const { fix } = home.json('doctor').problems.find(({ code }) => code === 'chezmoi-restores');
  expect(fix).toContain(`chezmoi re-add ${home.path('.codex/config.toml')}`);
  home.write(copy, home.read('.codex/config.toml'));
  home.write('.codex/config.toml', `token = "secret"\n${home.read(copy)}`);
  expect(codes(home.json('doctor'))).not.toContain('chezmoi-restores');
});

test('doctor names what we removed and chezmoi would bring back', () => {
  const home = sandbox();
  const [skill, config] = ['dot_agents/skills/pdf', 'dot_codex/config.toml'].map(
    (path) => `.local/share/chezmoi/${path}`,
  );
  const advice = () =>
    home.json('doctor').problems.flatMap(({ code, fix }) => (code === 'chezmoi-restores' ? fix : []));
  for (const name of ['pdf', 'other']) home.skill(name);
  home.write('.codex/config.toml', 'model = "mine"\n');
  home.config('[mcp.docs]\ncommand = "docs"\n');
  home.ok('sync');
  home.write(config, home.read('.codex/config.toml'));
  home.write(`${skill}/SKILL.md`, home.read('.agents/skills/pdf/SKILL.md'));
  expect(advice()).toEqual([]);
  home.ok('remove', 'pdf', 'mcp/docs');
  expect(advice()).toEqual([
    expect.stringContaining(`chezmoi forget ${home.path('.agents/skills/pdf')}\``),
    expect.stringContaining(`chezmoi re-add ${home.path('.codex/config.toml')}\``),
  ]);
  home.remove(skill);
  home.write(config, home.read('.codex/config.toml'));
  expect(advice()).toEqual([]);
});

describe('with chezmoi managing the store', () => {
  const SOURCE = '.local/share/chezmoi';
  function managed(config = '') {
    const home = sandbox();
    for (const root of ['.agents/skills', `${SOURCE}/dot_agents/skills`])
      home.skill('pdf', { root, files: { 'old.md': 'Old.' } });
    home.write(`${SOURCE}/dot_agents/skills/symlink_other`, '../elsewhere');
    home.config(config);
    home.ok('sync');
    const advice = () =>
      home.json('doctor').problems.flatMap(({ code, fix }) => (code === 'chezmoi-restores' ? fix : []));
    return { home, advice };
  }

  test('doctor names a file that was deleted by hand', () => {
    const { home, advice } = managed();
    expect(advice()).toEqual([]);
    home.remove('.agents/skills/pdf/old.md');
    expect(advice()).toEqual([expect.stringContaining(`chezmoi forget ${home.path('.agents/skills/pdf/old.md')}\``)]);
  });

  test('a skill that moved aside on this machine alone is to be ignored, and not forgotten', () => {
    const { home, advice } = managed('[tools.cursor]\n');
    home.ok('disable', 'p*', '--global', '--local');
    expect(advice()).toEqual([expect.stringContaining('for this machine: .agents/skills/pdf, .agents/skills-off.')]);
    home.write(`${SOURCE}/.chezmoiignore`, '{{ if eq .chezmoi.hostname "a" }}\r\n.agents/skills/pdf\r\n{{ end }}\r\n');
    expect(advice()).toEqual([]);
  });

  test("after `eject`, chezmoi may have the tools' own folders again", () => {
    const { home, advice } = managed();
    home.skill('pdf', { root: `${SOURCE}/dot_claude/skills` });
    expect(advice()).toHaveLength(1);
    home.ok('eject', '--yes');
    expect(advice()).toEqual([]);
  });
});

test('more skills than one load holds arrive whole, and a rename among them is followed', () => {
  const { first, home, url } = world();
  for (let index = 0; index < 260; index++)
    first.skill(`s${index}`, { files: { 'same.md': 'Same.', 'own.md': `${index}` } });
  first.ok('push', url);
  const second = home('second');
  second.ok('init', '--from', url);
  const contents = (place) =>
    Object.entries(place.snapshot('.agents/skills')).map(([path, held]) => [path, held.replace(/^\d+ /, '')]);
  expect(contents(second)).toEqual(contents(first));
  second.write('.agents/skills/s99/.env', 'KEY=mine');
  renameSync(first.path('.agents/skills/s99'), first.path('.agents/skills/renamed'));
  first.ok('push');
  second.ok('pull');
  expect([second.read('.agents/skills/renamed/.env'), second.kind('.agents/skills/s99')]).toEqual([
    'KEY=mine',
    'absent',
  ]);
});

test('a dry run reads the subagents and rules that it would pull', () => {
  const { first, home, url } = world();
  first.write('.claude/agents/critic.md', '---\nname: critic\ndescription: Reviews.\n---\nBe strict.\n');
  first.write('.claude/rules/tabs.md', '---\npaths: ["*.c"]\n---\nUse tabs.\n');
  first.ok('adopt', '--all');
  first.ok('push', url);
  const second = home('second');
  const summary = (report) => [codes(report), report.changes.map(({ action, path }) => `${action} ${path}`).sort()];
  expect(summary(second.json('init', '--from', url, '--dry-run'))).toEqual(summary(second.json('init', '--from', url)));
});

test('a declared hook or server that came with the dotfiles is not offered for adoption', () => {
  const home = sandbox();
  home.config('[hooks.ping]\nevent = "Stop"\ncommand = "ping"\ntools = ["claude"]\n[mcp.docs]\ncommand = "docs"\n');
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'ping' }] }] };
  home.write('.claude/settings.json', JSON.stringify({ hooks }));
  home.write('.claude.json', JSON.stringify({ mcpServers: { docs: { command: 'docs' } } }));
  for (const command of ['doctor', 'init']) expect(codes(home.json(command))).not.toContain('could-share');
});
