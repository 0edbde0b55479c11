import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { listFolder, readText } from '../system/files.ts';
import { ancestors, realPath, statsOf } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';

/** A git work tree, found without running git. */
export interface Checkout {
  root: string;
  /** Holds this work tree's HEAD and index. */
  gitFolder: string;
  /** Shared by all worktrees of the repository. */
  commonFolder: string;
  /** The main checkout; `root` itself unless this is a linked worktree. */
  mainRoot: string;
}

/** The path that one of git's pointer files holds. */
function follow(file: string): string | undefined {
  const text = readText(file)
    ?.replace(/^gitdir: /, '')
    .trim();
  return text ? realPath(resolve(dirname(file), text)) : undefined;
}

/** Git passes over a `.git` folder without a HEAD, such as the empty one that a sandbox puts into its working folder. */
export function isWorkTree(folder: string): boolean {
  const dotGit = join(folder, '.git');
  return existsSync(dotGit) && (statSync(dotGit).isFile() || statsOf(join(dotGit, 'HEAD')) !== undefined);
}

export function findCheckout(start: string): Checkout | undefined {
  const root = ancestors(start).find(isWorkTree);
  if (!root) return undefined;
  const dotGit = join(root, '.git');
  const gitFolder = statSync(dotGit).isFile() ? follow(dotGit) : realPath(dotGit);
  if (!gitFolder || (gitFolder !== dotGit && !existsSync(join(gitFolder, 'HEAD')))) return undefined;
  // A worktree is believed only if its repository points back at it.
  const linked = gitFolder !== dotGit && follow(join(gitFolder, 'gitdir')) === dotGit;
  const commonFolder = (linked && follow(join(gitFolder, 'commondir'))) || gitFolder;
  const mainRoot = linked && basename(commonFolder) === '.git' ? dirname(commonFolder) : root;
  return { root, gitFolder, commonFolder, mainRoot };
}

/** The roots of the linked worktrees for which a repository's `info/exclude` holds too. */
export function worktreesSharing(excludeFile: string): string[] {
  const folder = join(dirname(dirname(excludeFile)), 'worktrees');
  const pointers = ifPossible(() =>
    listFolder(folder).flatMap(({ name }) => follow(join(folder, name, 'gitdir')) ?? []),
  );
  return pointers?.map(dirname) ?? [];
}
