import { describe, expect, test } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { expectAgreement, inEach } from './agreement.ts';
import { ALL_CLIENTS, ask, clientSandbox, toolOptions, trust } from './clients.ts';

const SKILLS = ['deploy', 'pdf', 'review'];

function scope(kind) {
  const home = clientSandbox();
  const place = kind === 'user' ? home : home.repository();
  if (kind === 'trusted project') trust(place);
  place.skill('deploy');
  place.skill('docs/pdf');
  place.skill('review', { files: { 'SKILL.md': skillText('Careful Review'), 'inner/SKILL.md': skillText('inner') } });
  return place;
}

describe.for(['user', 'trusted project', 'untrusted project'])('%s', (kind) => {
  const untrusted = kind === 'untrusted project';

  test.for(['auto', 'link', 'copy', 'native'])('in %s mode, after init, disable and enable', async (mode) => {
    const place = scope(kind);
    place.ok('init', '--yes', '--mode', mode, ...toolOptions(ALL_CLIENTS));
    const on = inEach(ALL_CLIENTS, SKILLS);
    if (mode === 'native') Object.assign(on, { claude: [], gemini: ['deploy', 'review'] });
    if (untrusted) on.gemini = [];
    expect(await expectAgreement(place, { step: 'after init' })).toEqual(on);

    place.ok('disable', 'review', 'pdf');
    const off = Object.fromEntries(ALL_CLIENTS.map((tool) => [tool, on[tool].filter((id) => id === 'deploy')]));
    // Copilot passes over the settings of a project that it does not trust.
    if (untrusted) off.copilot = SKILLS;
    expect(await expectAgreement(place, { step: 'after disable' })).toEqual(off);

    place.run('enable', 'review', 'pdf');
    expect(await expectAgreement(place, { step: 'after enable' })).toEqual(on);
  });

  test('with copies for Codex, which lists them beside their originals', async () => {
    const place = scope(kind);
    const tools = ['codex'];
    place.config('[tools.codex]\nmode = "copy"\n');
    place.ok('sync');
    expect(await expectAgreement(place, { tools })).toEqual({ codex: SKILLS });
    place.ok('disable', 'review');
    expect(await expectAgreement(place, { tools })).toEqual({ codex: ['deploy', 'pdf'] });
    place.ok('enable', 'review');
    expect(await expectAgreement(place, { tools })).toEqual({ codex: SKILLS });
    place.config('');
    place.ok('sync');
    expect(await expectAgreement(place, { tools })).toEqual({ codex: SKILLS });
  });

  test.skipIf(untrusted)('a switch for one tool leaves the others on', async () => {
    const place = scope(kind);
    for (const tool of ALL_CLIENTS) place.skill(`not-${tool}`);
    place.ok('init', '--yes', ...toolOptions(ALL_CLIENTS));
    for (const tool of ALL_CLIENTS) place.ok('disable', `not-${tool}`, '--tool', tool);
    const offered = await expectAgreement(place);
    for (const tool of ALL_CLIENTS) {
      expect(offered[tool]).toHaveLength(SKILLS.length + ALL_CLIENTS.length - 1);
      expect(offered[tool]).not.toContain(`not-${tool}`);
    }
  });
});

test('a client that is not managed any more gets its skills back', async () => {
  const home = scope('user');
  home.ok('disable', 'deploy');
  home.config('[tools.codex]\nenabled = false\n[skills]\ndeploy = false\n');
  home.ok('sync');
  expect((await ask(home, 'codex')).skills.map(({ name }) => name)).toContain('deploy');
});
