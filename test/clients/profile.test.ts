import { expect, test } from 'vitest';
import { ask, clientSandbox, MAIN_CLIENTS, trust } from './clients.ts';

test.for(['user', 'project'])('each client lists the skills of its profile, made by `new`: %s scope', async (scope) => {
  const home = clientSandbox();
  const place = scope === 'user' ? home : home.repository();
  if (scope === 'project') trust(place);
  place.config('[profiles.writing]\nskills = ["doc-*", "no"]\n[profiles.ops]\nskills = ["ship-it"]\n');
  const names = ['doc-a', 'no', 'ship-it'];
  for (const name of names) place.ok('new', name, '--description', '[draft] Use when: "asked" # to');

  place.ok('profile', 'use', 'writing');
  place.ok('profile', 'use', 'ops', '--tool', 'codex');

  const lists = await Promise.all(MAIN_CLIENTS.map((tool) => ask(place, tool)));
  expect(
    lists.map(({ skills }) =>
      skills
        .map(({ name }) => name)
        .filter((name) => names.includes(name))
        .sort(),
    ),
  ).toEqual([['doc-a', 'no'], ['ship-it'], ['doc-a', 'no']]);
});
