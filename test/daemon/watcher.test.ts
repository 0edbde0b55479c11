import { renameSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Echoes } from '../../src/daemon/echoes.ts';
import { concerns, resolveInterests } from '../../src/daemon/interests.ts';
import { Watcher } from '../../src/daemon/watcher.ts';
import { sandbox } from '../support/sandbox.ts';

/** Watches `targets` (path → reach). `notices` makes a change and waits for word of it. */
async function watching(home, targets) {
  let interests;
  let heard = [];
  const watcher = new Watcher((path) => concerns(interests, path) && heard.push(path));
  onTestFinished(() => watcher.close());
  const update = () => {
    const list = Object.entries(targets).map(([path, reach]) => ({ path: home.path(path), reach }));
    interests = resolveInterests(list, home.dir);
    return watcher.update([interests]);
  };
  await update();
  const notices = async (path, change) => {
    heard = [];
    change();
    await vi.waitFor(() => expect(heard).toContain(home.path(path)), { timeout: 30_000, interval: 5 });
    await update();
    return heard;
  };
  return { notices, update };
}

test('follows a folder that is missing, appears, and is replaced', async () => {
  const home = sandbox();
  const { notices, update } = await watching(home, { 'a/b/root': 'listing' });
  await notices('a', () => home.write('a/b/root/one', ''));
  for (const replace of [() => home.remove('a/b/root'), () => renameSync(home.path('a/b'), home.path('a/old'))]) {
    await notices('a/b/root/two', () => home.write('a/b/root/two', ''));
    replace();
    home.write('a/b/root/one', '');
    await vi.waitFor(async () => expect(await update()).toContain(home.path('a/b/root')), { timeout: 30_000 });
  }
  await notices('a/b/root/three', () => home.write('a/b/root/three', ''));
});

test('sees edits behind a link, and the link being pointed elsewhere', async () => {
  const home = sandbox();
  home.write('dotfiles/one.toml', '');
  home.write('other/two.toml', '');
  home.link('config/config.toml', '../dotfiles/one.toml');
  const { notices } = await watching(home, { 'config/config.toml': 'entry' });
  await notices('dotfiles/one.toml', () => home.write('dotfiles/one.toml', 'a'));
  await notices('config/config.toml', () => {
    home.remove('config/config.toml');
    home.link('config/config.toml', '../other/two.toml');
  });
  await notices('other/two.toml', () => home.write('other/two.toml', 'b'));
});

test('a loop of links ends', () => {
  const home = sandbox();
  home.link('a', 'b');
  home.link('b', 'a');
  const interests = resolveInterests([{ path: home.path('a/file'), reach: 'tree' }], home.dir);
  expect([...interests.keys()]).toEqual([home.path('a'), home.path('b')]);
});

test.each([
  ['skills', 'group/new', true],
  ['skills', 'group/pdf', true],
  ['skills', 'group/pdf/SKILL.md', true],
  ['skills', 'group/pdf/notes.md', false],
  ['skills', 'group/pdf/inner/SKILL.md', false],
  ['skills', '.git/index', false],
  ['tree', 'group/pdf/scripts/.env', true],
  ['tree', 'group/pdf/node_modules/x', false],
  ['tree', 'synced/x', false],
  ['listing', 'group', true],
  ['listing', 'group/pdf', false],
  ['entry', 'group', false],
])('with reach %s, %s matters: %s', (reach, path, matters) => {
  const home = sandbox();
  home.skill('group/pdf', { root: 'store' });
  expect(concerns(resolveInterests([{ path: home.path('store'), reach }], home.dir), home.path(`store/${path}`))).toBe(
    matters,
  );
});

test('an echo lasts only until someone else touches the path', () => {
  const home = sandbox();
  const echoes = new Echoes();
  home.link('root/a', 'here');
  const linked = (name) => ({ op: 'put', path: home.path(name), content: { kind: 'link', text: 'here' } });
  // Someone removed b again before we looked.
  echoes.note(home.host, [linked('root/a'), linked('root/b')]);
  expect(['root', 'root/a', 'root/b'].map((path) => echoes.has(home.path(path)))).toEqual([true, true, false]);
  home.remove('root/a');
  expect(echoes.has(home.path('root/a'))).toBe(false);
});
