import { CASES } from './cases/index.js';
import { bareNode, race } from './measure.js';
import { cli } from './place.js';
import { Project } from './project.js';
import { failure, figure, printTable, progress } from './report.js';

/** Against `node -e 0`. Each is judged in link mode. */
const TARGETS = [
  { name: 'version', size: 50, required: 1.5, aim: 1.3 },
  { name: 'sync-idle', size: 50, required: 2, aim: 1.5 },
  { name: 'sync-idle', size: 1000, required: 4 },
  { name: 'disable', size: 1000, required: 5, aim: 3 },
  { name: 'status', size: 1000, required: 6 },
  { name: 'doctor', size: 1000, required: 20 },
  { name: 'validate', size: 1000, required: 20 },
];

function contender(name, project) {
  const { args, ...steps } = CASES[name].on(project, project.store.skills[0]);
  return { label: project.store.label, place: project, command: cli(...args), ...steps };
}

function measureMode(mode, options) {
  const names = options.cases.filter((name) => CASES[name].modes?.includes(mode) ?? true);
  if (names.length === 0) return [];
  progress(`Writing the stores for ${mode} mode`);
  const projects = options.stores.map((store) => new Project(store, mode));
  for (const project of projects) project.cli('sync');
  const rows = names.map((name) => {
    progress(`${name}, ${mode} mode`);
    const [node, ...results] = race(
      [bareNode(projects[0]), ...projects.map((project) => contender(name, project))],
      options,
    );
    const cells = results.map((result, index) => ({
      ...result,
      size: options.stores[index].size,
      ratio: result.ms / node.ms,
    }));
    const at = (size) => cells.find((cell) => cell.size === size);
    return { name, mode, node, cells, at, growth: at(10_000)?.ms / at(1000)?.ms, peak: at(10_000)?.megabytes };
  });
  for (const project of projects) project.dispose();
  return rows;
}

function printMode(mode, rows, stores) {
  const header = ['Case', '`node -e 0`', ...stores.map((store) => store.label), '10,000 ÷ 1,000', 'Peak MB'];
  const lines = rows.map(({ name, node, cells, growth }) => [
    name,
    figure(node.ms, ' ms'),
    ...cells.map(({ label, error, ms, ratio }) =>
      error ? failure(`${name}, ${mode} mode, ${label}: ${error}`) : `${figure(ratio, '×')} (${figure(ms, ' ms')})`,
    ),
    figure(growth, '×'),
    figure(Math.max(...cells.map((cell) => cell.megabytes))),
  ]);
  printTable(`Commands in ${mode} mode, against \`node -e 0\``, header, lines);
}

function worst(rows, key, work) {
  const [row] = rows.filter((row) => Number.isFinite(row[key])).sort((a, b) => b[key] - a[key]);
  return { work: row ? `${work} (worst: ${row.name}, ${row.mode} mode)` : work, value: row?.[key] };
}

/** Every case on every store, against a bare start of Node and against itself on a smaller store. */
export function benchCommands(options) {
  const rows = options.modes.flatMap((mode) => {
    const measured = measureMode(mode, options);
    printMode(mode, measured, options.stores);
    return measured;
  });
  return [
    ...TARGETS.map(({ name, size, ...limits }) => ({
      work: `${name}, ${figure(size)} skills, against \`node -e 0\``,
      value: rows.find((row) => row.name === name && row.mode === 'link')?.at(size)?.ratio,
      ...limits,
    })),
    { ...worst(rows, 'growth', 'Any command at 10,000 skills against itself at 1,000'), required: 11, aim: 8 },
    { ...worst(rows, 'peak', 'Peak memory at 10,000 skills'), required: 250, aim: 150, unit: ' MB' },
  ];
}
