import { expect, test } from 'vitest';
import { ALL_CLIENTS, ask, clientSandbox, MAIN_CLIENTS, trust } from './clients.ts';

const NAMES = ['everywhere', 'in-category', 'nested', 'not-claude', 'not-codex', 'not-copilot', 'nowhere'];
const SWITCHES =
  '[skills]\nnowhere = false\nnot-claude = { claude = false }\nnot-codex = { codex = false }\nnot-copilot = { copilot = false }\n';

async function listed(place, tools) {
  const lists = await Promise.all(tools.map((tool) => ask(place, tool)));
  return lists.map(({ skills }) =>
    skills
      .map(({ name }) => name)
      .filter((name) => NAMES.includes(name))
      .sort(),
  );
}

const cases = ['user', 'project'].flatMap((scope) => ['auto', 'link', 'copy'].map((mode) => [scope, mode]));

test.for(cases)('each client lists the same skills after eject: %s scope, %s mode', async ([scope, mode]) => {
  // The other two are slow to start, and links are where eject changes most.
  const tools = mode === 'link' ? ALL_CLIENTS : MAIN_CLIENTS;
  const home = clientSandbox();
  const place = scope === 'user' ? home : home.repository();
  if (scope === 'project') trust(place);
  for (const name of ['everywhere', 'everywhere/nested', 'docs/in-category', ...NAMES.slice(3)]) place.skill(name);
  place.config(tools.map((tool) => `[tools.${tool}]\nmode = "${mode}"\n`).join('') + SWITCHES);
  place.ok('sync');
  const before = await listed(place, tools);
  expect(before[0]).toEqual(['everywhere', 'in-category', 'not-codex', 'not-copilot']);
  expect(before.map((names) => names.includes('everywhere') && !names.includes('nowhere'))).toEqual(
    tools.map(() => true),
  );

  place.ok('eject', '--yes');

  expect(Object.values(place.snapshot('.claude/skills')).filter((entry) => entry.startsWith('->'))).toEqual([]);
  expect(await listed(place, tools)).toEqual(before);
});
