import { chooseRun, standingRuns } from '../apply/undo.ts';
import { projectScope, type Scope } from '../config/scope.ts';
import { listRuns } from '../state/runs.ts';
import { knownScopes, scopeFolder } from '../state/state.ts';
import { isGone } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { isInside } from '../system/paths.ts';

interface Batch {
  /** Whether the command also changed the root itself. */
  atRoot: boolean;
  packages: [scope: Scope, run: number][];
}

/** What a command did in this root's packages: the last command, or the one that made the run `id`. */
export function batchToUndo(host: Host, scope: Scope, id: number | undefined): Batch {
  const roots = scope.checkout ? knownScopes(host).map(({ root }) => root) : [];
  const below = roots.filter((root) => root !== scope.root && isInside(root, scope.root) && !isGone(root));
  const runs = below.sort().flatMap((root) => {
    const inner = projectScope(host, root);
    const all = listRuns(scopeFolder(host, inner));
    return inner.checkout?.root === scope.checkout?.root
      ? standingRuns(all).flatMap((run) => (run.batch ? { inner, run } : []))
      : [];
  });
  if (runs.length === 0) return { atRoot: true, packages: [] };
  const own = chooseRun(scopeFolder(host, scope), id);
  const candidates = [...(own ? [own] : []), ...(id === undefined ? runs.map(({ run }) => run) : [])];
  const batch = candidates.sort((a, b) => b.time.localeCompare(a.time))[0]?.batch;
  return {
    atRoot: own !== undefined && own.batch === batch,
    packages: runs.flatMap(({ inner, run }): Batch['packages'] => (run.batch === batch ? [[inner, run.id]] : [])),
  };
}
