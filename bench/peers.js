import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { checkRoot } from './check.js';
import { Place } from './place.js';
import { fill } from './stores.js';

const ROOTS = ['.claude/skills', '.agents/skills', '.github/skills'];
const sets = (mode, roots = ROOTS) => Object.fromEntries(roots.map((root) => [root, mode]));

/** `rival` is the mode of ours that does the nearest job. `outputs` are the roots that a peer must fill. */
const PEERS = [
  {
    name: 'stow',
    rival: 'link',
    store: 'src/skills',
    outputs: sets('link'),
    command: ['sh', '-ec', `for root in ${ROOTS.join(' ')}; do stow -d src -t $root skills; done`],
    prepare: (place) => ROOTS.forEach((root) => fs.mkdirSync(place.path(root), { recursive: true })),
  },
  {
    name: 'chezmoi',
    rival: 'link',
    store: 'store',
    outputs: sets('link'),
    command: 'chezmoi apply --force -S src -D .'.split(' '),
    setUp(place, skills) {
      for (const root of ROOTS) {
        for (const { name } of skills)
          place.write(`src/dot_${root.slice(1)}/symlink_${name}`, place.path(`store/${name}`));
      }
    },
  },
  {
    name: 'ruler',
    rival: 'copy',
    store: '.ruler/skills',
    outputs: sets('copy', ROOTS.slice(0, 2)),
    command: 'ruler apply --agents claude,codex,copilot --no-mcp --no-gitignore --no-backup --local-only'.split(' '),
    setUp(place) {
      place.write('.ruler/ruler.toml', '');
      place.write('.ruler/AGENTS.md', 'Be brief.\n');
    },
  },
  {
    name: 'rulesync',
    rival: 'copy',
    store: '.rulesync/skills',
    outputs: sets('copy'),
    rewritesFrontmatter: true,
    command: 'rulesync generate -t claudecode,codexcli,copilot -f skills'.split(' '),
  },
  {
    name: 'skills',
    rival: 'copy',
    store: 'src',
    outputs: { '.agents/skills': 'copy', '.claude/skills': 'link' },
    linksLeadTo: '.agents/skills',
    command: 'skills add ./src --skill * -a claude-code codex github-copilot -y'.split(' '),
  },
];

/** The peers found in `folders`, a list like PATH. */
export function installedPeers(folders) {
  return PEERS.flatMap((peer) => {
    const folder = folders.split(delimiter).find((folder) => folder && fs.existsSync(join(folder, peer.name)));
    if (!folder) return [];
    const { stdout } = new Place(folder).run([peer.name, '--version']);
    return [{ ...peer, folder, version: stdout.match(/\d+\.\d+\.\d+/)?.[0] ?? '(gives no version)' }];
  });
}

/** A peer set up on `store`: a contender that can also be reset to before its first sync. */
export function setUpPeer(peer, store) {
  const place = new Place(peer.folder);
  const skills = store.skills.map(({ name }) => ({ name, path: name }));
  fill(store, place.path(peer.store), { flat: true });
  peer.setUp?.(place, skills);
  return {
    label: peer.name,
    place,
    command: peer.command,
    reset() {
      place.remove(...ROOTS, 'skills-lock.json', '~/.config');
      peer.prepare?.(place);
    },
    check() {
      for (const [root, mode] of Object.entries(peer.outputs)) {
        const source = (mode === 'link' && peer.linksLeadTo) || peer.store;
        checkRoot(skills, place.path(source), place.path(root), mode, peer);
      }
    },
  };
}
