import { appendFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { daemonPath } from '../../src/daemon/heartbeat.ts';
import { LOG_FILE_BYTES, openLog, readLog } from '../../src/daemon/log.ts';
import { sandbox } from '../support/sandbox.ts';

test('the log keeps its newest records within two capped files, and reads past a torn line', async () => {
  const home = sandbox();
  const log = await openLog(home.host, false, () => {});
  for (let count = 1; count <= 500; count++) log.info({ count }, 'é'.repeat(5000));
  log.debug('hidden');
  const path = daemonPath(home.host, 'daemon.log');
  appendFileSync(path, '{"level":"in');

  expect(home.list(`${path}/..`)).toEqual(['daemon.log', 'daemon.log.1']);
  for (const file of [path, `${path}.1`]) expect(statSync(file).size).toBeLessThanOrEqual(LOG_FILE_BYTES);
  const counts = readLog(home.host).map(({ count }) => count);
  expect(counts.length).toBeGreaterThan(100);
  expect(counts).toEqual(counts.map((_, index) => 501 - counts.length + index));
});
