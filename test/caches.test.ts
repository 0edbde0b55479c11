import { execFileSync } from 'node:child_process';
import { chmodSync, readlinkSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from './support/sandbox.ts';

const cachesOf = (place) =>
  `~/.local/state/skills-sync/scopes/${place.list('~/.local/state/skills-sync/scopes')[0]}/cache`;

/** The first words of each git command that a run starts. */
function gitCalls(place, ...args) {
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  place.write('~/calls', '');
  place.write('~/bin/git', `#!/bin/sh\necho "$4" >>"$HOME/calls"\nexec '${git}' "$@"\n`, 0o755);
  place.at('.', { PATH: `${place.path('~/bin')}:${place.env.PATH}` }).ok(...args);
  return place.read('~/calls').split('\n').filter(Boolean);
}

describe("git's kept answer about ignored files", () => {
  function copied() {
    const project = sandbox().repository();
    project.skill('team/a', { files: { 'notes/secret.txt': 'x', 'run.log': 'x' } });
    project.write('.gitignore', '*.log\n');
    project.write('~/.gitconfig', '[include]\npath = more.gitconfig\n');
    project.write('~/more.gitconfig', '[user]\nname = test\n');
    project.write('~/secrets.ignore', 'secret.txt\n');
    project.config('[tools.claude]\nmode = "copy"\n');
    project.ok('sync');
    project.ok('status');
    return project;
  }

  test('spares an idle sync from starting git', () => {
    const project = copied();
    expect(gitCalls(project, 'sync')).toEqual([]);
    project.write('.gitignore', '*.log\n*.tmp\n');
    expect(gitCalls(project, 'sync')).toContain('ls-files');
  });

  test.each([
    ['.gitignore', '*.log\nsecret.txt\n'],
    ['.agents/skills/team/.gitignore', 'secret.txt\n'],
    ['.agents/skills/team/a/notes/.gitignore', 'secret.txt\n'],
    ['.git/info/exclude', 'secret.txt\n'],
    ['~/.config/git/ignore', 'secret.txt\n'],
    ['~/more.gitconfig', '[core]\nexcludesFile = ~/secrets.ignore\n'],
  ])('gives way to a new rule in %s', (file, text) => {
    const project = copied();
    expect(project.kind('.claude/skills/a/notes/secret.txt')).toBe('file');
    project.write(file, text);
    project.ok('sync');
    expect(project.kind('.claude/skills/a/notes/secret.txt')).toBe('absent');
  });

  test('gives way to a new ignored file, and to one that is added by force', () => {
    const project = copied();
    project.write('.agents/skills/team/a/notes/new.log', 'x');
    project.ok('sync');
    project.ok('status');
    expect(project.list('.claude/skills/a/notes')).toEqual(['secret.txt']);
    project.git('add', '-f', '.agents/skills/team/a/run.log');
    project.ok('sync');
    expect(project.kind('.claude/skills/a/run.log')).toBe('file');
  });
});

describe('a root that is made whole', () => {
  test('has a link that is repointed at once repaired', () => {
    const home = sandbox();
    for (const name of ['a', 'b']) home.skill(name);
    home.ok('sync');
    expect(home.list('.claude')).toEqual(['skills']);
    home.remove('.claude/skills/a');
    home.link('.claude/skills/a', '../../.agents/skills/b');
    home.ok('sync');
    expect(readlinkSync(home.path('.claude/skills/a'))).toBe('../../.agents/skills/a');
  });

  test('has the permissions of any new folder in its place, and goes on undo', () => {
    const home = sandbox();
    home.skill('a');
    home.at('.claude');
    chmodSync(home.path('.claude'), 0o2775);
    home.at('.claude/other');
    home.ok('sync');
    expect(statSync(home.path('.claude/skills')).mode).toBe(statSync(home.path('.claude/other')).mode);
    home.ok('undo');
    expect(home.list('.claude')).toEqual(['other']);
  });
});

test("another build's cache is not believed", () => {
  const home = sandbox();
  home.skill('a');
  home.ok('sync');
  home.ok('status');
  const file = `${cachesOf(home)}/readings.json`;
  const stateInCodex = (change) => {
    const cache = JSON.parse(home.read(file));
    cache.entries[0][1][1].codex.rejected = { code: 'old-rule', message: 'An older rule refuses it.' };
    home.write(file, JSON.stringify({ ...cache, ...change }));
    return home.json('status').skills[0].tools.codex.state;
  };
  expect(stateInCodex({})).toBe('rejected');
  expect(stateInCodex({ build: 'another' })).toBe('on');
});
