import { expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { expectAgreement } from './agreement.ts';
import { ALL_CLIENTS, clientSandbox, MAIN_CLIENTS } from './clients.ts';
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

/** One for each fault that `doctor --fix` has to be able to mend. */
const MENDABLE = [
  'bom',
  'blank-line-first',
  'comment-first',
  'repeated-description',
  'repeated-unknown',
  'description-colon',
  'crlf-colon',
  'argument-hint-list',
  'hint-two-lists',
  'name-number',
  'disable-model-invocation-number',
  'lowercase',
  'linked-file',
];

test('after doctor --fix, a skill loads in all three unless doctor still names it', async () => {
  const home = homeWithCases();
  home.write('.agents/skills/lowercase/skill.md', skillText('lowercase'));
  home.skill('linked-file', { root: 'elsewhere' });
  home.link('.agents/skills/linked-file/SKILL.md', home.path('elsewhere/linked-file/SKILL.md'));
  home.ok('sync');
  const before = await expectAgreement(home, { step: 'before the fix' });

  home.run('doctor', '--fix', '--yes');

  const after = await expectAgreement(home, { step: 'after the fix' });
  const named = new Set(
    home
      .json('doctor')
      .problems.filter(({ severity }) => severity === 'error')
      .map(({ skill }) => skill),
  );
  const refused = home
    .json('status')
    .skills.filter(({ tools }) => Object.values(tools).some(({ state }) => state === 'rejected'))
    .map(({ id }) => id);
  expect.soft(refused.filter((id) => !named.has(id))).toEqual([]);
  // Once mended, these take effect in Claude Code, and hide the skill as their author meant.
  const isMeantHidden = (id) => /user-invocable: false/.test(FRONTMATTER_CASES.get(id) ?? '');
  for (const tool of MAIN_CLIENTS) {
    const wanted = [...MENDABLE, ...before[tool]].filter((id) => tool !== 'claude' || !isMeantHidden(id));
    expect
      .soft(
        wanted.filter((id) => !after[tool].includes(id)),
        `missing in ${tool}`,
      )
      .toEqual([]);
  }
});
