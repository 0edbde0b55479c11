import { execFileSync, spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellWord } from '../../src/system/words.ts';
import { CLI } from './sandbox.ts';

/** The same place with `skills-sync` on its PATH. */
export function withCommand(place) {
  place.write('~/bin/skills-sync', `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(CLI)} "$@"\n`, 0o755);
  return place.at('.', { PATH: place.path('~/bin') + delimiter + place.env.PATH });
}

/** Runs a program in a real terminal, on a tmux server of its own that ends with the test. */
export function terminal(place, command, { columns = 80, rows = 24 } = {}) {
  const server = ['-u', '-f', '/dev/null', '-S', place.path('~/tmux.sock')];
  const tmux = (...args) => execFileSync('tmux', [...server, ...args], { env: place.env, encoding: 'utf8' });
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, '-c', place.dir, ...command);
  onTestFinished(() => void spawnSync('tmux', [...server, 'kill-server'], { env: place.env }));
  const screen = () => tmux('capture-pane', '-p');
  return {
    tmux,
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', '--', text),
    shows: (pattern) => expect.poll(screen, { timeout: 30_000, interval: 40 }).toMatch(pattern),
  };
}
