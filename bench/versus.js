import { race } from './measure.js';
import { installedPeers, setUpPeer } from './peers.js';
import { cli } from './place.js';
import { Project } from './project.js';
import { failure, figure, printTable, progress } from './report.js';

const FIRST = 'First sync';
const IDLE = 'Nothing to do';
const SETS = { link: 'three link sets', copy: 'two copy sets' };

const TARGETS = [
  { work: FIRST, mode: 'link', peer: 'stow', required: 0.75, aim: 0.5 },
  { work: IDLE, mode: 'link', peer: 'chezmoi', required: 0.75, aim: 0.5 },
  { work: IDLE, mode: 'copy', peer: 'ruler', required: 0.1, aim: 0.05 },
  { work: FIRST, mode: 'copy', peer: 'ruler', required: 0.5, aim: 0.33 },
];

function setUpOurs(store, mode) {
  const place = new Project(store, mode);
  return {
    label: 'skills-sync',
    place,
    command: cli('sync'),
    reset: () => place.reset(),
    check: () => place.checkMirrors(),
  };
}

function compare(store, mode, peers, options) {
  const tools = [setUpOurs(store, mode), ...peers.map((peer) => setUpPeer(peer, store))];
  // A peer may take seconds a turn, and a target needs several turns.
  const limits = { ...options, seconds: options.seconds * 8 };
  const rows = [FIRST, IDLE].flatMap((work) => {
    progress(`${work}, ${SETS[mode]}, ${store.label}`);
    const results = race(
      tools.map((tool) => ({ ...tool, before: work === FIRST ? tool.reset : undefined })),
      limits,
    );
    const [ours] = results;
    return results.map((result) => ({
      ...result,
      store,
      mode,
      work,
      isOurs: result === ours,
      ratio: ours.ms / result.ms,
    }));
  });
  for (const { place } of tools) place.dispose();
  return rows;
}

function cells({ store, mode, work, label, error, isOurs, ms, runs, megabytes, ratio }) {
  const head = [`${work}, ${SETS[mode]}`, store.label, label];
  if (error) return [...head, failure(`${label}: ${error}`, isOurs), '', '', ''];
  return [...head, figure(ms), runs, figure(megabytes), isOurs ? '' : figure(ratio, '×')];
}

/** Our sync against each peer's. At 10,000 skills some peers take minutes, so that size is left out. */
export function benchPeers(options) {
  const peers = installedPeers(options.peers);
  console.log(`Peers: ${peers.map(({ name, version }) => `${name} ${version}`).join(', ') || 'none installed'}.\n`);
  const rows = options.stores
    .filter((store) => store.skills.length < 10_000)
    .flatMap((store) =>
      options.modes.flatMap((mode) => {
        const rivals = peers.filter((peer) => peer.rival === mode);
        return rivals.length ? compare(store, mode, rivals, options) : [];
      }),
    );
  printTable('Against peers', ['Work', 'Skills', 'Tool', 'ms', 'Runs', 'Peak MB', 'Ours ÷ theirs'], rows.map(cells));
  return TARGETS.map(({ work, mode, peer, required, aim }) => ({
    work: `${work}, ${SETS[mode]}, 1,000 skills, against ${peer}`,
    value: rows.find((row) => row.store.size === 1000 && row.work === work && row.label === peer)?.ratio,
    required,
    aim,
  }));
}
