// Usage: node bare-sync.cjs link|copy SOURCE TARGET...
// The least that our first sync has to ask of the system, with no config, plan, staging, journal, state or report.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');

function link(source, names, targets) {
  for (const name of names)
    for (const target of targets)
      fs.symlink(`${source}/${name}`, `${target}/${name}`, (error) => {
        if (error) throw error;
      });
}

/** Hashes each file and takes each copy's stamp, by which a later sync tells an edit. */
function copyTree(from, places) {
  const stats = fs.lstatSync(from);
  if (stats.isDirectory()) {
    for (const place of places) fs.mkdirSync(place);
    for (const name of fs.readdirSync(from))
      copyTree(
        `${from}/${name}`,
        places.map((place) => `${place}/${name}`),
      );
    for (const place of places) fs.lstatSync(place);
    return;
  }
  const bytes = fs.readFileSync(from);
  process.getBuiltinModule('node:crypto').hash('sha1', bytes);
  for (const place of places) {
    const file = fs.openSync(place, 'wx', stats.mode);
    fs.writeSync(file, bytes);
    fs.futimesSync(file, stats.atime, stats.mtime);
    fs.fstatSync(file);
    fs.closeSync(file);
  }
}

function copy({ source, names, targets, begun }) {
  for (let at = Atomics.add(begun, 0, 1); at < names.length; at = Atomics.add(begun, 0, 1))
    copyTree(
      `${source}/${names[at]}`,
      targets.map((target) => `${target}/${names[at]}`),
    );
}

function sync([mode, source, ...targets]) {
  const names = fs.readdirSync(source);
  // A manual-only skill must not reach every tool, and a git-ignored one must not reach a commit.
  for (const name of names) fs.readFileSync(`${source}/${name}/SKILL.md`, 'utf8');
  if (mode === 'link') {
    spawnSync('git', ['check-ignore', '--no-index', '--stdin'], { cwd: source, input: names.join('\n') });
    return link(source, names, targets);
  }
  spawnSync('git', ['ls-files', '--others', '--ignored', '--exclude-standard'], { cwd: source });
  const work = { source, names, targets, begun: new Int32Array(new SharedArrayBuffer(4)) };
  new (require('node:worker_threads').Worker)(__filename, { workerData: work });
  copy(work);
}

if (process.argv.length > 2) sync(process.argv.slice(2));
else copy(require('node:worker_threads').workerData);
