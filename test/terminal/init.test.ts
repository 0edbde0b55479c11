import { describe, expect, test } from 'vitest';
import { withEveryKind } from '../support/every-kind.ts';
import { sandbox } from '../support/sandbox.ts';
import { terminal, withCommand } from '../support/tmux.ts';

describe('init on a terminal', () => {
  async function asked() {
    const home = withCommand(sandbox());
    home.skill('pdf', { root: '.claude/skills' });
    home.skill('pdf', { root: '.codex/skills' });
    const snapshot = () => home.snapshot('.', { skip: ['tmux.sock', '.local'] });
    const before = snapshot();
    const screen = terminal(home, ['sh', '-c', 'skills-sync init; echo "exit $?"; exec cat'], { rows: 40 });
    await screen.shows('Go ahead?');
    return { home, screen, isUntouched: () => expect(snapshot()).toEqual(before) };
  }

  test('shows its plan, writes nothing before the answer, and then does it', async () => {
    const { home, screen, isUntouched } = await asked();
    expect(screen.screen()).toMatch(
      /found 1 skill.*adopt +~\/.claude\/skills → ~\/.agents\/skills: pdf.*merge duplicate/s,
    );
    isUntouched();
    screen.press('Enter');
    await screen.shows(/changes made/);
    expect(home.list('.agents/skills')).toEqual(['pdf']);
    expect(home.kind('.claude/skills/pdf')).toBe('link');
  });

  test.each(['n', 'C-c'])('%s leaves everything as it was', async (key) => {
    const { screen, isUntouched } = await asked();
    screen.press(key);
    await screen.shows(/Nothing was changed.\nexit 0/);
    isUntouched();
  });
});

describe.each(['init', 'adopt --all'])('%s on a terminal, with more than skills', (command) => {
  async function asked(prepare?) {
    const home = withEveryKind(withCommand(sandbox()));
    prepare?.(home);
    for (let number = 0; number < 30; number++) {
      home.skill(`skill-${number}`, { root: '.claude/skills' });
      home.write(`.claude/commands/skill-${number}.md`, 'A namesake.\n');
    }
    const snapshot = () => home.snapshot('.', { skip: ['tmux.sock', '.local'] });
    const before = snapshot();
    const screen = terminal(home, ['sh', '-c', `skills-sync ${command}; printf "exit $?"; exec cat`], { rows: 24 });
    await screen.shows('1 subagent');
    return { home, screen, isUntouched: () => expect(snapshot()).toEqual(before) };
  }

  test('counts everything on one screen, takes what is chosen, and names the rest', async () => {
    const { home, screen, isUntouched } = await asked();
    expect(screen.screen()).toMatch(
      /found 66 items, of which 31 will stay.*a skill has its name.*31 skills.*1 command/s,
    );
    isUntouched();
    screen.press('Down', 'Space', 'Enter');
    await screen.shows('1 command, as you chose');
    expect(screen.screen()).toMatch(/│ +31 skills, 1 instruction file, /);
    expect([home.kind('.claude/commands/fix.md'), home.kind('.agents/agents/reviewer.md')]).toEqual(['file', 'file']);
    home.ok('undo');
    isUntouched();
  });

  test('the result fits the screen beside conflicts and items that stay off', async () => {
    const { screen } = await asked((home) => {
      for (const name of ['a-skill-with-a-long-name', 'another-with-a-long-name'])
        for (const tool of ['claude', 'codex']) home.skill(name, { root: `.${tool}/skills`, body: tool });
      home.write('.claude/rules/tabs.md', 'Use tabs.\n');
      home.write('.claude/settings.json', '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true"}]}]}}');
    });
    screen.press('Enter');
    await screen.shows('exit 1');
    expect(screen.screen()).toMatch(/changes made[^]*Not switched on[^]*exit 1/);
  });

  test('C-c leaves everything as it was', async () => {
    const { screen, isUntouched } = await asked();
    screen.press('C-c');
    await screen.shows(/Nothing was changed.\nexit 0/);
    isUntouched();
  });
});
