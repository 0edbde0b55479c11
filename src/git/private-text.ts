import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { shellWord } from '../platform/quoting.ts';
import { statsOf } from '../system/paths.ts';
import type { Repositories } from './ignore-rules.ts';

export const isPrivate = (path: string): boolean => (statSync(path).mode & 0o044) === 0;

/** Whether git would commit the text of one file at `target`, and does not have it yet. Both paths are real. */
export function entersGit(repositories: Repositories, from: string, target: string): boolean {
  const repository = repositories.at(dirname(target));
  if (!repository || repository.trackedIn(from).length > 0) return false;
  return repository.trackedIn(target).length > 0 || !repository.rulesFor([{ path: target }]).get(target)?.ignores;
}

/** Why the text of a file that only the user may read must not go into a dotfiles repository at `target`. */
export function privateTextObstacle(
  repositories: Repositories,
  from: string,
  target: string,
): [cause: string, fix: string] | undefined {
  if (!statsOf(from)?.isFile() || !isPrivate(from) || !entersGit(repositories, from, target)) return undefined;
  // With a strict umask every file is private, and then the mode tells nothing.
  const nearest = [target, dirname(target)].find(statsOf);
  if (nearest && isPrivate(nearest)) return undefined;
  return [
    `only you may read ${from}, and git would commit its text in ${target}`,
    `If all of it may be shared, run \`chmod a+r ${shellWord(from)}\` first. Otherwise move the rest by hand.`,
  ];
}
