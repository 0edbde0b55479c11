import { basename, dirname } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { commandIn } from '../config/scope-flags.ts';
import { askGit } from '../git/git.ts';
import { isBlank, isGone } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { realPath } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';

function isAsCommitted(host: Host, real: string): boolean {
  const args = ['--literal-pathspecs', 'status', '--porcelain', '-z', '--ignored', '-uall', '--', basename(real)];
  return askGit(host, dirname(real), args)?.length === 0;
}

/**
 * Stops the run if a config that had more than a few entries is now empty or missing. Going on would take away every
 * item but skills, and switch on all that was off. Two cases are allowed: a project's config may be missing, because
 * another branch may have none, and a commit may empty a config, because that is somebody's choice.
 */
export function refuseEmptiedConfig(host: Host, scope: Scope): void {
  const { path } = scope.configFile;
  if (!isBlank(path) || (isGone(path) ? scope.kind === 'project' : isAsCommitted(host, realPath(path)))) return;
  const command = (words: string): string => commandIn(host, scope, words);
  throw new Failure({
    code: 'removals-halted',
    path,
    message: `The config has ${isGone(path) ? 'vanished' : 'been emptied'} since the last sync, so nothing was changed.`,
    fix: `Bring it back, for example with ${command('restore config')}, or confirm the loss with ${command('sync --prune')}.`,
  });
}
