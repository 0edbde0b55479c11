import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/sandbox.ts';
import { PDF, pinsOf, steps, withUpstream } from '../support/upstream.ts';

const PASSWORD = 'not-a-real-password';

/** Serves the repository's files behind a password. Such a plain server cannot hand out a single commit. */
async function served() {
  const world = withUpstream();
  world.home.env.GIT_ALLOW_PROTOCOL = 'http';
  const server = createServer(({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${btoa(`ann:${PASSWORD}`)}`) {
      return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="test"' }).end();
    }
    world.upstream.git('update-server-info');
    readFile(world.upstream.path(url.replace(/^\/skills|\?.*/g, '').replace(/^/, '.git')), (error, bytes) =>
      response.writeHead(error ? 404 : 200).end(bytes),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const address = (user = '') => `http://${user}127.0.0.1:${server.address().port}/skills`;
  // The server lives in this process, so the command must not block it.
  const run = (...args) =>
    new Promise((resolve) => {
      execFile(
        process.execPath,
        [CLI, ...args],
        { cwd: world.home.dir, env: world.home.env },
        (error, stdout, stderr) => resolve({ code: error?.code ?? 0, output: stdout + stderr }),
      );
    });
  return { ...world, address, run };
}

test('credentials in a URL are used, and neither stored nor printed', async () => {
  const { home, address, run } = await served();
  home.git('config', '--global', 'credential.helper', 'store');
  const results = [
    await run('add', address(`bob:${PASSWORD}@`)),
    await run('add', address(`ann:${PASSWORD}@`), '--ref', 'none', '--json'),
    await run('add', address(`ann:${PASSWORD}@`), '--no-such-flag'),
    await run('add', `${address(`ann:${PASSWORD}@`)}?token=${PASSWORD}`),
    await run('history'),
  ];
  expect(results.map(({ code }) => code)).toEqual([1, 1, 2, 0, 0]);
  expect(pinsOf(home).pdf.source).toBe(address());
  expect(JSON.stringify([results, home.snapshot(), home.snapshot('../tmp')])).not.toContain(PASSWORD);
});

test("git's own credentials serve add and update, and without any nothing waits for a password", async () => {
  const { home, address, run, publish } = await served();
  expect(await run('add', address())).toMatchObject({ code: 1, output: expect.stringContaining('source-unreachable') });
  home.git('config', '--global', 'credential.helper', 'store');
  home.write('.git-credentials', `${address(`ann:${PASSWORD}@`).replace('/skills', '')}\n`);
  await run('add', address());
  publish({ 'pdf/SKILL.md': steps('second') });
  await run('update');
  expect(home.read(PDF)).toBe(steps('second'));
});
