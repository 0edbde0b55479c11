import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { terminal, withCommand } from '../support/tmux.ts';

const STORED = '.agents/skills/pdf/SKILL.md';

/** Each command line, with what gives it something to replace. */
const CASES = {
  'remove pdf': () => {},
  adopt: (home) => home.skill('notes', { root: '.claude/skills' }),
  'resolve pdf --keep claude': (home) => {
    home.remove('.claude/skills/pdf');
    home.skill('pdf', { root: '.claude/skills', body: 'Edited.' });
  },
  'restore pdf': (home) => {
    home.skill('pdf', { body: 'Edited.' });
    home.ok('sync');
  },
  pull: (home) => {
    home.git('init', '-q', '--bare', 'remote.git');
    home.ok('push', home.path('remote.git'));
    const other = sandbox();
    other.ok('init', '--from', home.path('remote.git'));
    other.write(STORED, `${other.read(STORED)}More.\n`);
    other.ok('push');
  },
  'init --from ~/remote.git': (home) => {
    home.git('init', '-q', '--bare', 'remote.git');
    const other = sandbox();
    other.skill('notes');
    other.ok('push', home.path('remote.git'));
  },
};

test.for(Object.keys(CASES))('%s shows its plan and asks, and only a yes changes anything', async (line) => {
  const home = withCommand(sandbox());
  home.skill('pdf');
  home.ok('sync');
  CASES[line](home);
  const before = home.snapshot('.agents');
  const command = `skills-sync ${line}; echo "exit $?"`;
  const screen = terminal(home, ['sh', '-c', `${command}; read next; clear; echo again; ${command}; exec cat`]);
  await screen.shows(/User scope: [^]*~\/\.agents\/skills[^]*Go ahead\?/);
  screen.press('n');
  await screen.shows('Nothing was changed.\nexit 1');
  expect(home.snapshot('.agents')).toEqual(before);
  screen.press('Enter');
  await screen.shows(/again[^]*Go ahead\?/);
  screen.press('y');
  await screen.shows('exit 0');
  expect(home.snapshot('.agents')).not.toEqual(before);
});
