import { accessSync, constants } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasLeft, identityOf, isFolder, recordedIdentity, recordIdentity } from '../state/identity.ts';
import { formerHome } from '../state/moved-home.ts';
import { hasState, STATE_FILE, scopeFolder, scopesFolder } from '../state/state.ts';
import { isGone, listFolder } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { acquireLock } from '../system/lock.ts';
import { realPath } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { readStored } from '../system/stored.ts';

interface Relocation {
  folder: string;
  from: string;
  to: string;
}

const folderOf = (host: Host, root: string): string => scopeFolder(host, { kind: 'project', root });

/** If another folder now has this path, sets the old project's state aside until that project turns up. */
function leaving(host: Host, root: string): Relocation | undefined {
  const folder = folderOf(host, root);
  const recorded = recordedIdentity(folder);
  if (!recorded || isGone(root) || !hasLeft(recorded, root)) return undefined;
  return { folder, from: root, to: `${root}.moved-${recorded.born}` };
}

/** If the project at this path was renamed, finds its state under its old path. */
function arriving(host: Host, root: string): Relocation | undefined {
  if (hasState(folderOf(host, root)) || !identityOf(root)) return undefined;
  for (const { name } of ifPossible(() => listFolder(scopesFolder(host))) ?? []) {
    const folder = join(scopesFolder(host), name);
    const recorded = recordedIdentity(folder);
    if (!recorded || !isFolder(recorded, root)) continue;
    const from = readStored<{ root: string }>(join(folder, STATE_FILE), (state) => typeof state.root === 'string').data
      ?.root;
    // A bind mount shows one folder at two paths.
    if (from !== undefined && (from === root || hasLeft(recorded, from))) return { folder, from, to: root };
  }
  return undefined;
}

/** Notes which folder a project's state is for, unless that is known. */
export function rememberProject(host: Host, root: string): void {
  const folder = folderOf(host, root);
  if (hasState(folder)) ifPossible(() => recordIdentity(folder, root));
}

async function relocating(host: Host, work: (ways: typeof import('../state/relocate.ts')) => void): Promise<void> {
  const [{ lockFolder }, ways] = await Promise.all([import('../apply/transaction.ts'), import('../state/relocate.ts')]);
  const release = await acquireLock(lockFolder(host), Number.POSITIVE_INFINITY);
  try {
    work(ways);
  } finally {
    release?.();
  }
}

/** Gives the project at `root` its own state and history, also after a rename, and nobody else's. */
export async function recogniseProject(host: Host, root: string): Promise<void> {
  const recorded = recordedIdentity(folderOf(host, root));
  // Return early in the usual case, because a monorepo calls this once for each package.
  if (recorded && !hasLeft(recorded, root) && hasState(folderOf(host, root))) return;
  if (leaving(host, root) ?? arriving(host, root))
    await relocating(host, ({ relocate }) => {
      for (const find of [leaving, arriving]) {
        const found = find(host, root);
        if (found) relocate(host, found.folder, found.from, found.to);
      }
    });
  rememberProject(host, root);
}

/** After a home folder was moved or copied, as to a new laptop, keeps us from working on the paths of the old one. */
export async function recogniseHome(host: Host): Promise<void> {
  const isWritable = (): true => {
    accessSync(scopesFolder(host), constants.W_OK);
    return true;
  };
  // A backup that is mounted read-only can still be looked at.
  if (!ifPossible(() => formerHome(host) !== undefined && isWritable())) return;
  await relocating(host, ({ relocateHome }) => {
    const from = formerHome(host);
    if (from !== undefined) relocateHome(host, from);
  });
}

/** If a known project is no longer at its path, looks for it among the folders beside that path. */
export async function followProject(host: Host, root: string): Promise<void> {
  const recorded = recordedIdentity(folderOf(host, root));
  await recogniseProject(host, root);
  if (!recorded || !hasLeft(recorded, root)) return;
  const parent = realPath(dirname(root));
  const beside = ifPossible(() => listFolder(parent))?.map(({ name }) => join(parent, name)) ?? [];
  const found = [realPath(root), ...beside].find((path) => isFolder(recorded, path));
  if (found) await recogniseProject(host, found);
}
