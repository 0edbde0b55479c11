import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { LOCK, PDF, withUpstream } from '../support/upstream.ts';

/** Whatever a client or a later run can see changes by a rename or an unlink. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['renameSync', 'unlinkSync']) {
  const real = fs[name];
  fs[name] = (from, to) => {
    if (!String(from).endsWith('probe') && !String(from).includes('/tmp/skills-sync-fetch') && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(from, to);
  };
}`;

function killAtEveryStep(home, ...args) {
  const seen = () => home.snapshot('.', { skip: ['.local'] });
  const skill = () => (home.kind(PDF) === 'absent' ? undefined : home.snapshot('.agents/skills/pdf'));
  home.write('../killer.cjs', KILLER);
  cpSync(home.dir, home.path('../start'), { recursive: true, verbatimSymlinks: true });
  const before = skill();
  home.ok(...args);
  const [finished, after] = [seen(), skill()];

  let step = 1;
  for (; ; step++) {
    home.remove('.');
    cpSync(home.path('../start'), home.dir, { recursive: true, verbatimSymlinks: true });
    const doomed = home.at('.', { KILL_AT: `${step}`, NODE_OPTIONS: `--require ${home.path('../killer.cjs')}` });
    if (doomed.run(...args).code !== null) break;
    expect([before, after, undefined], `killed at step ${step}`).toContainEqual(skill());
    home.run(...args);
    expect(seen(), `run again after step ${step}`).toEqual(finished);
  }
  expect(step).toBeGreaterThan(5);
}

test('a killed add leaves no part of a skill, and the same command finishes it', () => {
  const { home, url } = withUpstream({ 'pdf/logo.bin': '\0' });
  killAtEveryStep(home, 'add', url);
});

test('so does a killed install', () => {
  const { home, url } = withUpstream();
  home.ok('add', url);
  for (const folder of ['.agents', '.claude', '.local']) home.remove(folder);
  killAtEveryStep(home, 'install');
  expect(home.kind(LOCK)).toBe('file');
});

test('so does a killed update, which merges nothing twice', () => {
  const text = (lines) => skillText('pdf', [...lines].join('\n'));
  const { home, url, publish } = withUpstream({ 'pdf/SKILL.md': text('babbb') });
  home.ok('add', url);
  home.write(PDF, text('bbbb'));
  home.write('.agents/skills/pdf/node_modules/x.js', 'x');
  publish({ 'pdf/SKILL.md': text('babb') });
  killAtEveryStep(home, 'update');
  expect(home.read(PDF)).toBe(text('bbb'));
});

test('so does a killed remove', () => {
  const { home, url } = withUpstream();
  home.ok('add', url);
  home.ok('disable', 'pdf', '--tool', 'codex');
  killAtEveryStep(home, 'remove', 'pdf');
});
