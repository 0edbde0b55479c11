import { expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { ask, clientSandbox } from './clients.ts';

test('Claude Code lists a skill that was dropped into the store while only the daemon ran', async () => {
  const home = clientSandbox();
  const listed = async () => (await ask(home, 'claude')).skills.map(({ name }) => name);
  home.ok('init', '--yes');
  const daemon = await startDaemon(home);
  expect(await listed()).not.toContain('dropped-in');
  home.skill('dropped-in');
  await daemon.rests(home);
  expect(await listed()).toContain('dropped-in');
});
