import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectAgreement } from './agreement.ts';
import { ALL_CLIENTS, clientSandbox, MAIN_CLIENTS, toolOptions, trust } from './clients.ts';

/** A folder of real stores. This file runs only when it is set. */
const folder = process.env.SKILLS_SYNC_TEST_STORES;
const stores = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());

describe.for(['user', 'trusted project', 'untrusted project'])('%s', (kind) => {
  const runs = stores.flatMap(({ name }) => ['auto', 'link', 'copy', 'native'].map((mode) => [name, mode]));

  test.each(runs)('%s in %s mode', async (store, mode) => {
    const home = clientSandbox();
    const place = kind === 'user' ? home : home.repository();
    if (kind === 'trusted project') trust(place);
    cpSync(join(folder, store), place.path('.agents/skills'), { recursive: true });
    const tools = mode === 'auto' ? ALL_CLIENTS : MAIN_CLIENTS;
    place.ok('init', '--yes', '--mode', mode, ...toolOptions(tools));
    const ids = place.json('status').skills.map(({ id }) => id);
    const everyThird = ids.filter((_, index) => index % 3 === 0);

    const on = await expectAgreement(place, { step: 'after init' });
    place.ok('disable', ...everyThird);
    const off = await expectAgreement(place, { step: 'after disable' });
    place.run('enable', ...everyThird);
    expect(await expectAgreement(place, { step: 'after enable' })).toEqual(on);

    const counts = tools.map((tool) => `${tool} ${on[tool].length}/${off[tool].length}`);
    console.log(`${store}, ${kind}, ${mode}: ${ids.length} skills; loaded after init/disable: ${counts.join(', ')}`);
  });
});
