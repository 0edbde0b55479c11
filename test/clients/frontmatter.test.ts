import { expect, test } from 'vitest';
import { expectAgreement } from './agreement.ts';
import { ALL_CLIENTS, clientSandbox } from './clients.ts';
import { FRONTMATTER_CASES } from './frontmatter-cases.ts';

/** Gemini CLI alone decodes UTF-16 and follows YAML merge keys. We predict neither, as docs/tools.md says. */
const NOT_PREDICTED = { gemini: ['utf16', 'merge-key'] };

function homeWithCases(tool) {
  const home = clientSandbox();
  for (const [folder, content] of FRONTMATTER_CASES) {
    if (!NOT_PREDICTED[tool]?.includes(folder)) home.write(`.agents/skills/${folder}/SKILL.md`, content);
  }
  return home;
}

test.for(ALL_CLIENTS)('%s loads the files that status says it does, and its switch reaches each', async (tool) => {
  const home = homeWithCases(tool);
  home.ok('init', '--yes', '--tool', tool);
  const { [tool]: loaded } = await expectAgreement(home);
  expect(loaded).toContain('plain');
  expect(loaded.length).toBeLessThan(FRONTMATTER_CASES.size);

  // With its mirror gone, Claude Code would need no switch.
  if (tool === 'claude') {
    home.remove('.claude/skills');
    home.link('.claude/skills', '../.agents/skills');
  }
  home.ok('disable', '*');
  expect(await expectAgreement(home)).toEqual({ [tool]: [] });
});
