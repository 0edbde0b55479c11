import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { bareNode, median, percentile } from './measure.js';
import { cli, Place } from './place.js';
import { figure, printTable, progress } from './report.js';
import { fill, generatedStore } from './stores.js';

const SKILLS = 1000;
const REPAIRS = 60;
const EVENTS = 10_000;
const DEPENDENCY_FILES = 20_000;
/** One whole period of the daemon's rescans, so that their cost is counted. */
const IDLE_SECONDS = 120;
/** V8 hands unused memory back after this long without work. */
const SETTLE_SECONDS = 30;

const proc = (pid, name) => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
const megabytes = (pid) => (Number(/VmRSS:\s+(\d+)/.exec(proc(pid, 'status'))[1]) * 1024) / 1e6;
const sumOver = (pid, folder, count) =>
  fs.readdirSync(`/proc/${pid}/${folder}`).reduce((sum, name) => sum + count(name), 0);
const watches = (pid) =>
  sumOver(pid, 'fdinfo', (name) => proc(pid, `fdinfo/${name}`).match(/^inotify /gm)?.length ?? 0);
const cpuMs = (pid) => sumOver(pid, 'task', (name) => Number.parseInt(proc(pid, `task/${name}/schedstat`), 10) / 1e6);

async function until(condition, what, pause = 1) {
  const deadline = performance.now() + 60_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`The daemon did not ${what} within a minute.`);
    await setTimeout(pause);
  }
}

async function untilIdle(pid) {
  for (let before = -1000; cpuMs(pid) - before > 5; await setTimeout(1000)) before = cpuMs(pid);
}

/** From deleting a link to reading through it again; each time another link, and `node -e 0` in between. */
async function timeRepairs(place, root, skills) {
  const [repairs, starts] = [[], []];
  for (const { name } of skills.slice(0, REPAIRS)) {
    starts.push(place.run(bareNode(place).command).ms);
    await setTimeout(100);
    const start = performance.now();
    fs.unlinkSync(place.path(`${root}/${name}`));
    await until(() => place.has(`${root}/${name}/SKILL.md`), 'repair a link');
    repairs.push(performance.now() - start);
    await setTimeout(100);
  }
  return { node: median(starts), median: median(repairs), p95: percentile(repairs, 0.95) };
}

/** In bursts, each with a pass of its own: links deleted, and skills saved. */
async function causeEvents(place, skills) {
  for (let done = 0; done < EVENTS; done += 100) {
    const some = Array.from({ length: 50 }, (_, index) => skills[(done / 2 + index) % skills.length].name);
    for (const name of some) {
      fs.unlinkSync(place.path(`~/.claude/skills/${name}`));
      fs.appendFileSync(place.path(`~/.agents/skills/${name}/SKILL.md`), '\n');
    }
    await until(() => some.every((name) => place.has(`~/.claude/skills/${name}`)), 'repair a burst', 10);
  }
}

async function measure(place, store, { pid }, idleNode) {
  await untilIdle(pid);
  progress('daemon: repairs');
  const user = await timeRepairs(place, '~/.claude/skills', store.skills);

  progress(`daemon: idle for ${SETTLE_SECONDS + IDLE_SECONDS} s`);
  await setTimeout(SETTLE_SECONDS * 1000);
  const cpuBefore = cpuMs(pid);
  const settled = { megabytes: megabytes(pid), watches: watches(pid) };
  await setTimeout(IDLE_SECONDS * 1000);
  const idleCpu = (cpuMs(pid) - cpuBefore) / (IDLE_SECONDS * 10);

  progress('daemon: events');
  await causeEvents(place, store.skills);
  await setTimeout(SETTLE_SECONDS * 1000);
  const after = { megabytes: megabytes(pid), watches: watches(pid) };

  const dependencies = `~/.agents/skills/${store.skills[0].name}/node_modules`;
  for (let file = 0; file < DEPENDENCY_FILES; file++) place.write(`${dependencies}/${file % 2000}/${file}.js`, '');
  await untilIdle(pid);
  const extraWatches = watches(pid) - after.watches;

  progress('daemon: repairs in a git project');
  fill(store, place.path('.agents/skills'));
  place.run(cli('init', '--yes'));
  place.run(['git', 'add', '-A']);
  await untilIdle(pid);
  const project = await timeRepairs(place, '.claude/skills', store.skills);
  return { user, project, settled, after, idleCpu, extraWatches, node: megabytes(idleNode.pid) };
}

export async function benchDaemon({ seed }) {
  if (process.platform !== 'linux') {
    progress('daemon: not run, as it reads its figures from /proc');
    return [];
  }
  const place = new Place();
  const store = generatedStore(SKILLS, seed);
  fill(store, place.path('~/.agents/skills'));
  place.run(cli('init', '--global', '--yes'));
  const children = [cli('watch'), [process.execPath, '-e', 'setInterval(() => {}, 1e9)']].map(([program, ...args]) =>
    spawn(program, args, { cwd: place.home, env: place.env, stdio: 'ignore' }),
  );
  const ended = Promise.all(children.map((child) => once(child, 'exit')));
  const { user, project, settled, after, idleCpu, extraWatches, node } = await measure(
    place,
    store,
    ...children,
  ).finally(async () => {
    for (const child of children) child.kill();
    await ended;
    place.dispose();
  });

  const times = (label, result) => [label, ...[result.median, result.p95, result.node].map((ms) => figure(ms, ' ms'))];
  printTable(
    `Daemon, ${figure(SKILLS)} skills: deleted link to repaired link`,
    ['Scope', 'Median', 'p95', '`node -e 0`'],
    [times('user', user), times('git project', project)],
  );
  printTable(
    'Daemon: memory and watches',
    ['Process', 'Resident', 'Watches'],
    [
      ['idle Node', figure(node, ' MB'), ''],
      ['daemon, settled', figure(settled.megabytes, ' MB'), String(settled.watches)],
      [`daemon, settled after ${figure(EVENTS)} events`, figure(after.megabytes, ' MB'), String(after.watches)],
    ],
  );
  return [
    { work: 'daemon: repair, median', value: user.median / user.node, required: 4 },
    { work: 'daemon: repair, p95', value: user.p95 / user.node, required: 8 },
    { work: 'daemon: repair in a git project, median', value: project.median / project.node, required: 4 },
    { work: 'daemon: repair in a git project, p95', value: project.p95 / project.node, required: 8 },
    { work: 'daemon: settled memory to idle Node', value: settled.megabytes / node, required: 2.2 },
    { work: 'daemon: idle CPU', value: idleCpu, required: 0.1, unit: '%' },
    // Resident memory moves by a few percent between two readings of an unchanged heap.
    { work: 'daemon: memory after the events to before', value: after.megabytes / settled.megabytes, required: 1.05 },
    { work: 'daemon: watches gained by the events', value: after.watches - settled.watches, required: 0, unit: '' },
    { work: 'daemon: watches gained by node_modules', value: extraWatches, required: 0, unit: '' },
  ];
}
