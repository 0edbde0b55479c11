import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Store } from '../store/store.ts';
import { foldName } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { commandFor, someOf } from '../system/words.ts';
import type { Change, Version } from './change.ts';
import { distinctOffers, type Offer } from './find.ts';
import { isSamePlace } from './lock-file.ts';
import { unmetNeed } from './needs.ts';
import type { Session } from './session.ts';
import type { SourceTree } from './source-tree.ts';

async function hasFiles(
  folder: string,
  tree: SourceTree,
  { path: top }: Offer,
  named: Iterable<string>,
): Promise<boolean> {
  const wanted = await tree.read([...named].flatMap((place) => tree.at(place).map(({ path }) => path)));
  return [...wanted].every(([path, bytes]) =>
    ifPossible(() => readFileSync(join(folder, posix.relative(top, path))))?.equals(bytes),
  );
}

/** Throws if a skill that this version needs has lost its name to another, in the store or among those `coming`. */
export async function refuseNamesakes(
  { store, lock }: Session,
  tree: SourceTree,
  { pin, needs = new Map() }: Version,
  coming: ReadonlyMap<string, Offer>,
): Promise<void> {
  for (const [offer, named] of needs) {
    const { name, path } = offer;
    const [held, heldPin, rival] = [store.byId.get(name), lock.pins.get(name), coming.get(foldName(name))];
    const isRight = held
      ? (heldPin && isSamePlace(heldPin, { source: pin.source, path })) ||
        (await hasFiles(held.real, tree, offer, named))
      : !rival || rival.path === path || distinctOffers([rival, offer]).length === 1;
    if (isRight) continue;
    const message = `It needs files of the source's "${name}", but a different skill has that name, so it was left out.`;
    throw unmetNeed(
      `${pin.source} (${pin.path})`,
      message,
      `Rename that skill or run ${commandFor('remove', name)}, then add this one again.`,
    );
  }
}

/** Drops each new skill that depends on a skill that will be missing, and then the dependencies that nothing needs. */
export function withNeedsMet(store: Store, planned: readonly Change[]): Change[] {
  const coming = new Set(planned.filter(({ state }) => state !== 'refused').map(({ skill }) => skill));
  const changes = planned.flatMap((change): Change[] => {
    const { skill, state, to, neededBy } = change;
    if (state !== 'new' || !to) return [change];
    if (neededBy && !coming.has(neededBy)) return [];
    const missing = [...(to.needs?.keys() ?? [])]
      .map(({ name }) => name)
      .filter((name) => !coming.has(name) && !store.byId.has(name));
    if (missing.length === 0) return [change];
    const message = `"${skill}" needs files of the skill ${someOf(missing)}, which is not installed, so it was left out.`;
    const problem = {
      code: 'unmet-need',
      severity: 'error',
      path: to.pin.source,
      skill,
      message,
      fix: 'Add that skill first.',
    } as const;
    return [{ ...change, state: 'refused', put: undefined, problems: [problem] }];
  });
  const isSettled = changes.length === planned.length && changes.every((change, index) => change === planned[index]);
  return isSettled ? changes : withNeedsMet(store, changes);
}
