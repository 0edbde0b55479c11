import { dirname, join } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { commandIn, scopeFlags } from '../config/scope-flags.ts';
import { kindOf } from '../kinds/item.ts';
import type { Survey } from '../plan/survey.ts';
import { journalFile, readJournal, type Step, savedPath } from '../state/journal.ts';
import { runFolder, runIds } from '../state/runs.ts';
import { recallEdit } from '../state/saved-edit.ts';
import { knownScopes, scopeFolder } from '../state/state.ts';
import type { Host } from '../system/host.ts';
import { isInside, realPath, realPlace, statsOf } from '../system/paths.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { commandFor, plural, someOf } from '../system/words.ts';
import { lastWhole, type Versioned, versionsFolder } from './catalog.ts';
import { removedByCommit } from './committed.ts';
import { renamesAmong } from './renames.ts';
import { realOf } from './sources.ts';
import { CLOCK_LAG_MS, hasVanished, isMissing } from './vanished.ts';

const NAMED_SINGLY = 3;

/** It is there, but has a fault that keeps it from being an item for now. It goes on getting versions. */
export const isFaulty = ({ sources }: Survey, item: Versioned): boolean =>
  !item.declared && !hasVanished(item) && sources.get(kindOf(item.id))?.ids.has(item.id) === true;

/** Asks the history, which also knows of `undo` and of runs that were killed. Each journal is read once. */
function removalsIn(home: string): (item: Versioned) => boolean {
  const journals = new Map<number, Step[]>();
  let ids: number[] | undefined;
  return (item) => {
    const places = [item.path, realPlace(item.path), realOf(item)].map((path) => join(path, item.marker ?? ''));
    const holdsIt = (path: string): boolean => places.some((place) => isInside(place, path));
    for (const id of (ids ??= runIds(home))) {
      const folder = runFolder(home, id);
      if ((statsOf(journalFile(folder))?.mtimeMs ?? Infinity) < item.seen - CLOCK_LAG_MS) break;
      if (!journals.has(id)) journals.set(id, readJournal(folder).steps);
      for (const step of journals.get(id)?.toReversed() ?? []) {
        if (step.op === 'move' && holdsIt(step.from)) return true;
        if (step.op === 'put' && holdsIt(step.path)) return step.after.kind === 'absent';
        // An edit that takes the last entry out of our config or lock deletes that file.
        if (step.op === 'edit' && holdsIt(realPath(step.path)))
          return ifPossible(() => recallEdit(savedPath(folder, step.number), step, undefined).texts) !== undefined;
      }
    }
    return false;
  };
}

/** All worktrees of a project share its local config, so a run in any of them may have emptied it. */
function wasRemovedElsewhere(host: Host, { checkout, localFile }: Scope, item: Versioned): boolean {
  if (!checkout || item.path !== localFile?.path) return false;
  return knownScopes(host).some((other) => removalsIn(scopeFolder(host, other))(item));
}

/** The items that vanished without anyone confirming it. Taking a server out of the config counts as confirming. */
export function lostAmong(
  host: Host,
  scope: Scope,
  items: readonly Versioned[],
  renames = renamesAmong(host, scope, items),
): Set<Versioned> {
  const folder = versionsFolder(host, scope);
  const wasRemovedHere = removalsIn(dirname(folder));
  const wasRemoved = (item: Versioned): boolean => wasRemovedHere(item) || wasRemovedElsewhere(host, scope, item);
  const vanished = items.filter((item) => !item.declared && item.gone?.lost !== false && hasVanished(item));
  const lost = new Set(vanished.filter((item) => item.gone || !(wasRemoved(item) || renames.has(item))));
  const fresh = [...lost].filter(({ gone }) => !gone);
  if (scope.checkout) for (const item of removedByCommit(host, folder, scope.checkout.root, fresh)) lost.delete(item);
  return lost;
}

/** The notices of items that vanished, with the command that brings them back. */
export function lossProblems({ scope, site }: Survey, lost: readonly Versioned[]): (Problem & { personal: true })[] {
  const restorable = lost.filter(lastWhole);
  const [first] = restorable;
  if (!first) return [];
  const flags = scopeFlags(site.host, scope);
  const base = { code: 'item-lost', severity: 'warning', personal: true } as const;
  const confirm = `If it was meant, confirm it with ${commandIn(site.host, scope, 'sync --prune')}.`;
  if (restorable.length > NAMED_SINGLY) {
    const message = `${plural(restorable.length, 'item')} have vanished: ${someOf(restorable.map(({ id }) => id))}.`;
    const fix = `Bring them back with ${commandIn(site.host, scope, 'restore --lost')}. ${confirm}`;
    return [{ ...base, path: dirname(first.path), message, fix }];
  }
  return restorable.map(({ id, path, marker }) => ({
    ...base,
    path,
    skill: id,
    message: `"${id}" ${marker && !isMissing(path) ? `has lost its ${marker}` : 'has vanished'}.`,
    fix: `Bring it back with ${commandFor('restore', id, ...flags)}. ${confirm}`,
  }));
}
