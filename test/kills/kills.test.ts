import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI, sandbox } from '../support/sandbox.ts';
import { modes, visible } from '../support/world.ts';

const TRIPWIRE = fileURLToPath(new URL('tripwire.cjs', import.meta.url));
const RANDOM_KILLS_EACH = 40;
const ROOTS = ['.agents/skills', '.claude/skills', '.codex/skills', '.copilot/skills'];

/** Both files carry the same mark, so a half-written skill shows. */
function marked(place, name, mark, root = '.agents/skills') {
  place.skill(name, { root, body: `<${mark}>`, files: { 'deep/notes.md': `<${mark}>` } });
}

function synced(home) {
  marked(home, 'a', 'a-1');
  marked(home, 'b', 'b-1');
  home.write('.codex/config.toml', '# mine\nmodel = "o3"\n');
  modes(home, { copilot: 'copy' }, 'on_edit = "restore"\n');
  home.ok('sync');
}

/** Each sets a home up, and returns the command to kill and the marks that must survive. */
const SCENARIOS = {
  init(home) {
    marked(home, 'a', 'a-1');
    marked(home, 'b', 'b-1', '.claude/skills');
    marked(home, 'b', 'b-1', '.codex/skills');
    return { args: ['init', '--yes', '--mode', 'copy'], marks: ['a-1', 'b-1'] };
  },
  sync(home) {
    synced(home);
    marked(home, 'a', 'a-2');
    marked(home, 'b', 'b-edit', '.copilot/skills');
    marked(home, 'c', 'c-1');
    return { args: ['sync'], marks: ['a-2', 'b-1', 'b-edit', 'c-1'] };
  },
  disable(home) {
    synced(home);
    return { args: ['disable', 'a'], marks: ['a-1', 'b-1'] };
  },
  update(home) {
    const upstream = home.repository('upstream');
    marked(upstream, 'up', 'up-1', 'skills');
    upstream.commit();
    modes(home, { copilot: 'copy' });
    home.ok('add', `file://${upstream.dir}`, '--yes');
    home.write('.agents/skills/up/mine.md', '<mine>');
    marked(upstream, 'up', 'up-2', 'skills');
    upstream.commit();
    return { args: ['update', '--yes'], marks: ['mine'] };
  },
  undo(home) {
    synced(home);
    marked(home, 'c', 'c-1', '.claude/skills');
    marked(home, 'c', 'c-other', '.codex/skills');
    const { run } = home.json('resolve', 'c', '--keep', 'claude');
    return { args: ['undo', String(run)], marks: ['a-1', 'c-1', 'c-other'] };
  },
};

function expectIntact(home, marks, configs) {
  for (const root of ROOTS) {
    for (const name of home.list(root).filter((entry) => home.kind(`${root}/${entry}`) === 'folder')) {
      expect(home.read(`${root}/${name}/SKILL.md`)).toContain(home.read(`${root}/${name}/deep/notes.md`));
    }
  }
  for (const [path, allowed] of configs) if (home.kind(path) === 'file') expect(allowed).toContain(home.read(path));
  const everything = JSON.stringify([home.snapshot(), home.snapshot(home.env.XDG_STATE_HOME)]);
  expect(marks.filter((mark) => !everything.includes(`<${mark}>`))).toEqual([]);
}

/** Runs the scenario once undisturbed, and returns a way to try it again from the start with a kill. */
function rehearse(name, stateOn) {
  const base = sandbox();
  const state = mkdtempSync(stateOn ? `${stateOn}/skills-sync-` : base.path('../state-'));
  onTestFinished(() => rmSync(state, { recursive: true, force: true }));
  const home = base.at('.', { XDG_STATE_HOME: state });
  const { args, marks } = SCENARIOS[name](home);
  const folders = [
    [home.dir, home.path('../home-start')],
    [state, home.path('../state-start')],
  ];
  for (const [folder, start] of folders) execFileSync('cp', ['-a', folder, start]);
  const paths = ['.codex/config.toml', '.copilot/settings.json'];
  const texts = () => paths.map((path) => home.kind(path) === 'file' && home.read(path));
  const before = texts();
  home.ok(...args);
  const goal = visible(home);
  const configs = texts().map((after, index) => [paths[index], [before[index], after]]);

  return async (kill) => {
    for (const [folder, start] of folders) {
      rmSync(folder, { recursive: true });
      execFileSync('cp', ['-a', start, folder]);
    }
    const killed = await kill(['--require', TRIPWIRE, CLI, ...args], { cwd: home.dir, env: home.env });
    expectIntact(home, marks, configs);
    home.ok(...args);
    expect(visible(home)).toEqual(goal);
    expectIntact(home, marks, configs);
    return killed;
  };
}

describe.each([
  ...Object.keys(SCENARIOS).map((name) => [name, 'the same file system', undefined]),
  ...(process.platform === 'linux' ? ['sync', 'undo'].map((name) => [name, 'another file system', '/dev/shm']) : []),
])('%s, with state on %s', (name, _, stateOn) => {
  test('killed before each write: nothing is lost or half-written, and the next run finishes', async () => {
    const attempt = rehearse(name, stateOn);
    let step = 0;
    const killAtNextStep = (argv, options) =>
      spawnSync(process.execPath, argv, { ...options, env: { ...options.env, TRIP_AT: ++step } }).signal === 'SIGKILL';
    while (
      await attempt(killAtNextStep).catch((cause) => Promise.reject(new Error(`killed at write ${step}`, { cause })))
    );
    expect(step).toBeGreaterThan(15);
  });
});

test.each(Object.keys(SCENARIOS))(`%s survives ${RANDOM_KILLS_EACH} kills at random moments`, async (name) => {
  const attempt = rehearse(name);
  let span = 0;
  const killAfter = (share) => async (argv, options) => {
    const child = spawn(process.execPath, argv, {
      ...options,
      env: { ...options.env, TRIP_ANNOUNCE: '1' },
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    });
    const exited = once(child, 'exit');
    await once(child.stdio[3], 'data');
    const start = performance.now();
    if (share !== undefined) void setTimeout(share * span).then(() => child.kill('SIGKILL'));
    const [, signal] = await exited;
    if (signal === null) span = performance.now() - start;
    return signal === 'SIGKILL';
  };
  await attempt(killAfter());
  // A kill that comes after the end does not count.
  let kills = 0;
  for (const share of fc.sample(fc.noBias(fc.integer({ min: 0, max: 1000 })), {
    seed: 7,
    numRuns: RANDOM_KILLS_EACH * 5,
  })) {
    if (kills < RANDOM_KILLS_EACH && (await attempt(killAfter(share / 1000)))) kills++;
  }
  expect(kills).toBe(RANDOM_KILLS_EACH);
});
