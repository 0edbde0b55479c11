import { expect, test } from 'vitest';
import { expectAgreement, inEach } from './agreement.ts';
import { ALL_CLIENTS, clientSandbox, MAIN_CLIENTS, toolOptions, trust } from './clients.ts';

const BOTH = ['deploy', 'review'];

function project({ tools = MAIN_CLIENTS, mode = 'auto' } = {}) {
  const place = clientSandbox().repository();
  trust(place);
  for (const name of BOTH) place.skill(name);
  place.ok('init', '--yes', '--mode', mode, ...toolOptions(tools));
  place.commit();
  return place;
}

function worktreeOf(main) {
  main.git('worktree', 'add', '-q', '../worktree');
  const worktree = main.at('../worktree');
  worktree.write('~/.copilot/config.json', JSON.stringify({ trustedFolders: [main.dir, worktree.dir] }));
  return worktree;
}

test.for(['auto', 'link', 'copy'])('--local in %s mode reaches the clients and leaves git clean', async (mode) => {
  const place = project({ mode });
  place.ok('disable', 'review', '--local');
  expect(await expectAgreement(place)).toEqual(inEach(MAIN_CLIENTS, ['deploy']));
  expect(place.git('status', '--porcelain')).toBe('');
  place.ok('enable', 'review', '--local');
  expect(await expectAgreement(place)).toEqual(inEach(MAIN_CLIENTS, BOTH));
});

test("a local on undoes the project's off, except in Copilot", async () => {
  const place = project();
  place.ok('disable', 'review');
  expect(place.run('enable', 'review', '--local').code).toBe(1);
  expect(await expectAgreement(place)).toEqual({ claude: BOTH, codex: BOTH, copilot: ['deploy'] });
});

test.for(['auto', 'copy'])('a fresh clone in %s mode works before and after its first sync', async (mode) => {
  const origin = project({ mode });
  origin.ok('disable', 'review');
  origin.commit();
  const clone = clientSandbox().at('../clone');
  clone.git('clone', '-q', origin.dir, '.');
  trust(clone);
  expect(await expectAgreement(clone)).toEqual({ claude: ['deploy'], codex: BOTH, copilot: ['deploy'] });
  clone.ok('sync');
  expect(await expectAgreement(clone)).toEqual(inEach(MAIN_CLIENTS, ['deploy']));
});

test('a worktree shares personal choices with its main checkout', async () => {
  const main = project();
  const worktree = worktreeOf(main);
  expect(await expectAgreement(worktree)).toEqual(inEach(MAIN_CLIENTS, BOTH));
  worktree.ok('disable', 'review', '--local');
  expect(await expectAgreement(worktree)).toEqual(inEach(MAIN_CLIENTS, ['deploy']));
  await expectAgreement(main, { step: 'in the main checkout before its sync' });
  main.ok('sync');
  expect(await expectAgreement(main)).toEqual(inEach(MAIN_CLIENTS, ['deploy']));
});

test("a worktree with every skill off does not fall back to the main checkout's", async () => {
  const worktree = worktreeOf(project());
  worktree.ok('disable', '*');
  expect(await expectAgreement(worktree)).toEqual(inEach(MAIN_CLIENTS, []));
});

test('a worktree of a repository that is trusted only by its main checkout', async () => {
  const main = project();
  const worktree = worktreeOf(main);
  trust(main);
  worktree.ok('disable', 'review');
  expect(await expectAgreement(worktree)).toEqual(inEach(MAIN_CLIENTS, ['deploy']));
});

test.for(['--project', '--local'])('a user skill hidden with %s is hidden in that project alone', async (flag) => {
  const place = project({ tools: ALL_CLIENTS });
  const home = place.at('~/');
  home.skill('mine');
  home.ok('sync');
  expect(place.run('disable', 'mine', flag).code).toBe(1);
  const stillLoading = flag === '--local' ? ['codex', 'gemini', 'opencode'] : ['codex'];
  expect(await expectAgreement(place)).toEqual({
    ...inEach(ALL_CLIENTS, BOTH),
    ...inEach(stillLoading, ['deploy', 'mine', 'review']),
  });
  expect(await expectAgreement(home)).toEqual(inEach(MAIN_CLIENTS, ['mine']));
});

test('a user skill and a project skill of one name', async () => {
  const place = project({ tools: [...MAIN_CLIENTS, 'gemini'] });
  const home = place.at('~/');
  home.skill('review', { body: 'My own way.' });
  home.ok('sync');
  const others = ['~/.agents'];
  expect(await expectAgreement(place, { others })).toEqual({
    claude: ['deploy'],
    codex: BOTH,
    copilot: BOTH,
    gemini: BOTH,
  });
  home.ok('disable', 'review');
  expect(await expectAgreement(place, { others })).toEqual({
    claude: BOTH,
    codex: BOTH,
    copilot: ['deploy'],
    gemini: BOTH,
  });
});

test("a project below the repository's root, beside the root's own skills", async () => {
  const root = project();
  const inner = root.at('packages/app');
  inner.skill('review', { body: 'For the app.' });
  inner.skill('lint');
  root.skill('lint', { root: '.github/skills', body: 'For all.' });
  inner.ok('sync');
  const others = ['../../.agents', '../../.github'];
  expect(await expectAgreement(inner, { others })).toEqual({
    claude: ['lint', 'review'],
    codex: ['lint', 'review'],
    copilot: ['review'],
  });
  inner.ok('disable', 'review');
  await expectAgreement(inner, { others, step: 'after disable' });
  inner.ok('enable', 'review');
  inner.ok('disable', 'review', '--local');
  await expectAgreement(inner, { others, step: 'after a local disable' });
  inner.ok('enable', 'review', '--local');
  root.ok('disable', 'review', '--local');
  inner.write('.claude/settings.local.json', '{ "skillOverrides": { "review": "on" } }');
  await expectAgreement(inner, { others, step: 'after a local disable at the root' });
});

test('a project without git', async () => {
  const place = clientSandbox().at('../plain');
  trust(place);
  for (const name of BOTH) place.skill(name);
  place.ok('init', '--yes', ...toolOptions(ALL_CLIENTS));
  expect(place.json('disable', 'review').problems).toMatchObject([{ code: 'switch-unheeded', tools: ['copilot'] }]);
  expect(await expectAgreement(place)).toEqual({ ...inEach(ALL_CLIENTS, ['deploy']), copilot: BOTH });
});

test.each([true, false])('--local below the root of a worktree, folder in the main checkout: %s', async (inMain) => {
  const main = project();
  if (inMain) main.at('packages/app');
  const inner = worktreeOf(main).at('packages/app');
  inner.skill('lint');
  inner.ok('disable', 'lint', '--local');
  expect(await expectAgreement(inner, { tools: ['claude'], others: ['../../.agents'] })).toEqual({ claude: [] });
});
