import { expect, test } from 'vitest';
import { startDaemon, until } from '../support/daemon.ts';
import { sandbox } from '../support/sandbox.ts';

const STATE = '~/.local/state/skills-sync';
const LINKS = '[tools.codex]\nmode = "link"\n[tools.copilot]\nmode = "link"\n';

function synced(place = sandbox(), config = '') {
  place.skill('review', { files: { 'scripts/run.sh': 'echo\n' } });
  place.skill('docs/pdf');
  place.config(config);
  place.ok('sync');
  return place;
}

test('links become real folders, switches and config stay, and the bookkeeping goes', () => {
  const home = synced(sandbox(), `${LINKS}[skills]\npdf = false\n`);
  const staying = () =>
    ['.agents', '.config', '.codex/config.toml', '.copilot/settings.json'].map((path) => home.snapshot(path));
  const before = staying();
  expect(home.json('eject', '--yes')).toMatchObject({ ejected: true, kept: [], problems: [] });
  for (const root of ['.claude', '.copilot'])
    expect(home.snapshot(`${root}/skills/review`)).toEqual(home.snapshot('.agents/skills/review'));
  expect(home.list('.claude/skills')).toEqual(['review']);
  expect(home.list('.codex/skills')).toEqual([]);
  expect(staying()).toEqual(before);
  expect(home.kind(STATE)).toBe('absent');

  expect(home.json('eject', '--yes')).toMatchObject({ ejected: true, changes: [] });
  home.ok('sync');
  expect(home.kind('.claude/skills/review')).toBe('link');
});

test.for([
  [[], 1],
  [['--dry-run', '--yes'], 0],
])('with %j it only shows what it would do', ([flags, code]) => {
  const home = synced();
  const before = home.snapshot();
  expect(home.run('eject', ...flags)).toMatchObject({ code, stdout: expect.stringContaining('pdf, review') });
  expect(home.snapshot()).toEqual(before);
});

test('history that holds the only copy of an edit is kept and named, and an unsettled edit stays in place', () => {
  const home = synced(sandbox(), '[tools.claude]\nmode = "copy"\n');
  home.write('.claude/skills/review/notes.md', 'only here');
  home.ok('resolve', 'review', '--keep', 'store');
  home.write('.claude/skills/pdf/notes.md', 'unsettled');
  const { stdout } = home.ok('eject', '--yes');
  const [, kept, from] = /once you miss nothing:\n {2}(.*)\n {4}from (.*)\n/.exec(stdout);
  expect(from).toBe('~/.claude/skills/review');
  expect(home.read(`${kept}/notes.md`)).toBe('only here');
  expect(home.list(`${STATE}/scopes/user`)).toEqual(['history']);
  expect(home.list(`${STATE}/scopes/user/history`)).toHaveLength(1);
  expect(home.read('.claude/skills/pdf/notes.md')).toBe('unsettled');
});

test.for([
  ['deleted', 'review', (home) => home.remove('.agents/skills/review')],
  ['overwritten', 'review', (home) => home.write('.agents/skills/review/SKILL.md', 'garbage')],
  ['lost with the store', '--lost', (home) => home.remove('.agents')],
  ['an emptied config', 'config', (home) => home.config('')],
])('the last version outlasts it for what is %s since the last sync', ([, name, harm]) => {
  const home = synced(sandbox(), LINKS);
  const kept = () => [home.snapshot('.agents/skills'), home.snapshot('.config')];
  const before = kept();
  harm(home);
  expect(home.json('eject', '--global', '--yes').kept).toEqual([home.path(`${STATE}/scopes/user/versions`)]);
  home.run('restore', name, '--global', '--yes');
  expect(kept()).toEqual(before);
});

test('what the history holds of an edited config is not offered as a copy of that file', () => {
  const home = synced(sandbox(), '[mcp.docs]\ncommand = "docs"\n');
  home.ok('remove', 'mcp/docs');
  expect(home.ok('eject', '--yes').stdout).toContain('notes on an edit of ~/.config/skills-sync/config.toml');
});

test('versions go if the disk holds the same, whatever its times say', () => {
  const home = synced();
  home.write('.agents/skills/review/scripts/run.sh', 'echo\n');
  expect(home.json('eject', '--yes').kept).toEqual([]);
});

test('one scope goes while the other stays managed, and a running daemon leaves it alone', async () => {
  const home = synced(sandbox(), '[skills]\npdf = false\n');
  const [project, other] = ['project', 'other'].map((name) => synced(home.repository(name), '[skills]\npdf = false\n'));
  const daemon = await startDaemon(home);
  project.ok('eject', '--yes');
  expect(home.kind('.claude/skills/review')).toBe('link');
  home.ok('eject', '--yes');
  await until(() => expect([daemon.report(home), daemon.report(project)]).toEqual([undefined, undefined]));
  await daemon.rests(other);
  expect([home, project, other].map((place) => place.kind('.claude/skills/review'))).toEqual([
    'folder',
    'folder',
    'link',
  ]);

  other.config('');
  other.ok('sync');
  expect(['~/', project.dir, other.dir].map((start) => home.read('.codex/config.toml').includes(start))).toEqual([
    true,
    true,
    false,
  ]);
});

test('a link stays where a copy would not work, leak a file or be listed twice', () => {
  const home = sandbox();
  const project = home.repository();
  home.skill('outside', { root: 'elsewhere' });
  project.link('.agents/skills/outside', home.path('elsewhere/outside'));
  project.skill('secret', { files: { '.env': 'KEY=1' } });
  project.write('.gitignore', '.env\n__pycache__\n');
  project.skill('installed', { files: { 'node_modules/x/index.js': '' } });
  project.skill('reaching');
  project.link('.agents/skills/reaching/shared.md', '../../../README.md');
  project.skill('plain', { files: { '__pycache__/run.pyc': '' } });
  project.ok('sync');
  const { problems } = project.json('eject', '--yes');
  expect(problems.map(({ code, skill }) => `${code} ${skill}`)).toEqual(
    ['installed', 'outside', 'reaching', 'secret'].map((id) => `link-kept ${id}`),
  );
  expect(project.list('.claude/skills').filter((id) => project.kind(`.claude/skills/${id}`) === 'folder')).toEqual([
    'plain',
  ]);

  home.skill('review');
  home.at('.claude/skills');
  home.link('.codex/skills', '../.claude/skills');
  home.ok('sync');
  expect(home.json('eject', '--yes').problems).toMatchObject([
    { code: 'link-kept', message: expect.stringContaining('Codex') },
  ]);
  expect(home.kind('.claude/skills/review')).toBe('link');
});

test('shared instructions, subagents and files become real files, and servers and imports stay', () => {
  const home = sandbox();
  home.write('.agents/AGENTS.md', 'Shared.\n');
  home.write('.agents/agents/critic.md', '---\nname: critic\ndescription: Finds faults.\n---\n\nBe strict.\n');
  home.write('.agents/commands/go.md', 'Go.\n');
  const files = '[[files]]\nsource = "~/.agents/commands"\ntargets = ["~/.claude/commands"]\n';
  synced(home, `instructions = true\nsubagents = true\n[mcp.docs]\ncommand = "docs"\n${files}`);
  const links = () => Object.entries(home.snapshot()).flatMap(([path, held]) => (held.startsWith('->') ? [path] : []));
  const linked = ['.codex/AGENTS.md', '.claude/agents/critic.md', '.claude/commands'];
  expect(links()).toEqual(expect.arrayContaining(linked));
  const read = () =>
    [
      ...linked.slice(0, 2),
      '.claude/commands/go.md',
      '.claude/CLAUDE.md',
      '.claude.json',
      '.codex/config.toml',
      '.codex/agents/critic.toml',
    ].map((path) => home.read(path));
  const before = read();

  expect(home.json('eject', '--yes').problems).toEqual([]);
  expect(links()).toEqual([]);
  expect(read()).toEqual(before);
  expect(home.json('sync').problems.filter(({ severity }) => severity === 'error')).toEqual([]);
});

test.runIf(process.platform === 'linux')('the service goes with the last scope, and only then', () => {
  const outer = sandbox();
  outer.write('../bin/systemctl', `#!/bin/sh\necho "$@" >>"${outer.path('../calls')}"\n`, 0o755);
  const home = synced(outer.at('.', { PATH: `${outer.path('../bin')}:${outer.env.PATH}` }));
  const project = synced(home.repository());
  const unit = home.path('.config/systemd/user/skills-sync.service');
  home.write(unit, '[Service]\n');
  expect(home.json('eject', '--yes').service).toBeUndefined();
  expect(project.json('eject', '--dry-run').service).toBe(unit);
  expect([home.kind(unit), home.kind('../calls')]).toEqual(['file', 'absent']);
  expect(project.json('eject', '--yes')).toMatchObject({ service: unit, problems: [] });
  expect([home.kind(unit), home.kind(STATE)]).toEqual(['absent', 'absent']);
  expect(home.read('../calls')).toContain('disable');
});
