import * as fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { checkRoot } from './check.js';
import { bareNode, race } from './measure.js';
import { cli, Place } from './place.js';
import { Project, STORE } from './project.js';
import { failure, figure, printTable, progress, verdict } from './report.js';
import { fill, generatedStore } from './stores.js';

const SKILLS = 1000;
const BARE_SYNC = [process.execPath, fileURLToPath(new URL('bare-sync.cjs', import.meta.url))];
const SETS = { link: 'three link sets', copy: 'two copy sets' };

const ROWS = [
  { mode: 'link', isFirst: false, versions: false, required: 0.6, aim: 0.4 },
  { mode: 'link', isFirst: false, versions: true, required: 0.75, aim: 0.5 },
  { mode: 'link', isFirst: true, versions: false, required: 0.9, aim: 0.6 },
  { mode: 'copy', isFirst: true, versions: false, required: 0.85, aim: 0.5 },
  { mode: 'copy', isFirst: false, versions: true, required: 0.9, aim: 0.5 },
];

/** `program` is run with the arguments `link|copy SOURCE TARGET...`, and its targets must exist. */
function setUpEngine(label, program, store, mode, sets) {
  const place = new Place();
  const roots = Array.from({ length: sets }, (_, index) => `set-${index}`);
  const reset = () => {
    place.remove(...roots);
    for (const root of roots) fs.mkdirSync(place.path(root));
  };
  fill(store, place.path(STORE));
  reset();
  const command = [...program, mode, ...[STORE, ...roots].map((path) => place.path(path))];
  const check = () => roots.forEach((root) => checkRoot(store.skills, place.path(STORE), place.path(root), mode));
  return { label, place, command, reset, check };
}

/** What a first sync is made of at the least: a bare script's work, and our own start, which one skill shows. */
function floorContenders(store, mode, sets, seed) {
  const small = new Project(generatedStore(1, seed), mode);
  small.keepVersions(false);
  return [
    setUpEngine('a bare script', BARE_SYNC, store, mode, sets),
    { label: 'one skill', place: small, command: cli('sync'), reset: () => small.reset() },
    bareNode(small),
  ];
}

function printFloors(rows) {
  printTable(
    "The floor of a first sync, against skillshare's engine",
    ['Work', 'A bare script', 'Our start, beyond that of Node', 'Floor', 'Ours'],
    rows.map(({ work, value, results: [, engine], floor: [bare, small, node] }) => [
      work,
      ...[bare.ms, small.ms - node.ms, bare.ms + small.ms - node.ms].map((ms) => figure(ms / engine.ms, '×')),
      figure(value, '×'),
    ]),
  );
}

function measureRow(row, project, engine, options) {
  const { mode, isFirst, versions } = row;
  const work = `${isFirst ? 'First sync' : 'Nothing to do'}, ${SETS[mode]}, versions ${versions ? 'on' : 'off'}`;
  progress(work);
  project.keepVersions(versions);
  const reset = () => project.reset();
  const ours = {
    label: 'skills-sync',
    place: project,
    command: cli('sync'),
    reset,
    check: () => project.checkMirrors(),
  };
  const limits = { runs: options.runs * (isFirst ? 1 : 3), seconds: options.seconds * 15 };
  const rowOf = (results) => ({ ...row, work, results, value: results[0].ms / results[1].ms });
  if (isFirst) {
    const floor = floorContenders(project.store, mode, project.roots.length, options.seed);
    const results = race(
      [ours, engine, ...floor].map((one) => ({ ...one, before: one.reset })),
      limits,
    );
    for (const { place } of floor) place.dispose();
    return [{ ...rowOf(results.slice(0, 2)), floor: results.slice(2) }];
  }
  for (const { place, command } of [ours, engine]) place.run(command);
  project.settle();
  const settled = rowOf(race([ours, engine], limits));
  const justAfter = rowOf(race([{ ...ours, before: () => project.unsettle() }, engine], limits));
  return [settled, { ...justAfter, work: 'The same, within a minute of a change' }];
}

/** The headline table: our sync against that of the fastest peer, which keeps no versions. */
export function benchSkillshare(options) {
  const program = process.env.SKILLSHARE_ENGINE;
  if (!program) {
    console.log("Set SKILLSHARE_ENGINE to compare with skillshare's engine.\n");
    return [];
  }
  const store = generatedStore(SKILLS, options.seed);
  const rows = options.modes.flatMap((mode) => {
    const project = new Project(store, mode);
    const engine = setUpEngine("skillshare's engine", [program], store, mode, project.roots.length);
    const measured = ROWS.filter((row) => row.mode === mode).flatMap((row) =>
      measureRow(row, project, engine, options),
    );
    for (const place of [project, engine.place]) place.dispose();
    return measured;
  });
  const time = ({ label, ms, error }, index) =>
    error ? failure(`${label}: ${error}`, index === 0) : figure(ms, ' ms');
  printTable(
    `${figure(SKILLS)} skills, against skillshare's engine`,
    ['Work', 'Ours', 'Theirs', 'Ratio', 'Required', 'Aim', 'Result'],
    rows.map((row) => [
      row.work,
      ...row.results.map(time),
      ...[row.value, row.required, row.aim].map((ratio) => figure(ratio, '×')),
      verdict(row),
    ]),
  );
  printFloors(rows.filter(({ floor }) => floor));
  return [];
}
