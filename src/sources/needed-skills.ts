import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SKILL_FILE, type Skill } from '../store/scan.ts';
import type { Store } from '../store/store.ts';
import { foldName } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { someOf } from '../system/words.ts';
import { levelsOf } from '../trees/tree.ts';
import type { Change, Version } from './change.ts';
import { distinctOffers, type Offer } from './find.ts';
import { isSamePlace } from './lock-format.ts';
import { pathsBeside } from './mentions.ts';
import { unmetNeed } from './needs.ts';
import type { Session } from './session.ts';
import type { SourceTree } from './source-tree.ts';
import { sourceKey } from './spec.ts';

type Need = [Offer, ReadonlySet<string>];

const storedPath = ({ byId }: Store, { name, path: top }: Offer, path: string): string =>
  join(byId.get(name)?.real ?? '', posix.relative(top, path));

/** The skill at the top of a source is installed without the SKILL.md of the others. */
const installedPaths = ([offer, named]: Need): string[] =>
  [...named].filter((path) => offer.path !== '.' || !path.endsWith(`/${SKILL_FILE}`));

function hasNamedPaths(store: Store, need: Need): boolean {
  const [offer] = need;
  return store.byId.has(offer.name) && installedPaths(need).every((path) => existsSync(storedPath(store, offer, path)));
}

function bringsNamedPaths({ content }: Version, need: Need): boolean {
  const held = new Set(['', ...[...content.keys()].flatMap(levelsOf)]);
  return installedPaths(need).every((path) => held.has(posix.relative(need[0].path, path)));
}

/** Whether the store's skill of that name has what another skill names in it. `source` is that other skill's. */
async function serves(
  { store, lock }: Session,
  tree: SourceTree,
  source: string,
  [offer, named]: Need,
): Promise<boolean> {
  if (!hasNamedPaths(store, [offer, named])) return false;
  const { name, path: top } = offer;
  const pin = lock.pins.get(name);
  // The user may have edited their copy, and `add` may have corrected paths in it.
  if (pin && (isSamePlace(pin, { source, path: top }) || (pin.completed && pin.path === top))) return true;
  const wanted = await tree.read([...named].flatMap((place) => tree.at(place).map(({ path }) => path)));
  return [...wanted].every(([path, bytes]) =>
    ifPossible(() => readFileSync(storedPath(store, offer, path)))?.equals(bytes),
  );
}

/**
 * Throws if a skill that this version needs has lost its name to another, in the store or among those `coming`.
 * The skills that are being `updated` too are left to `withNeedsMet`, which knows what becomes of them.
 */
export async function refuseNamesakes(
  session: Session,
  tree: SourceTree,
  { pin, needs = new Map() }: Version,
  { coming, updated }: { coming?: ReadonlyMap<string, Offer>; updated: readonly string[] },
): Promise<void> {
  for (const need of needs) {
    const [offer] = need;
    const { name } = offer;
    const other = updated.includes(name) ? session.lock.pins.get(name) : undefined;
    if (other && other.as === undefined && sourceKey(other.source) === sourceKey(pin.source)) continue;
    const rival = coming?.get(foldName(name)) ?? offer;
    const isMet = session.store.byId.has(name)
      ? await serves(session, tree, pin.source, need)
      : rival.path === offer.path || distinctOffers([rival, offer]).length === 1;
    if (isMet) continue;
    const message = `It needs files of the source's "${name}", but another skill or version has that name, so it was left out.`;
    throw unmetNeed(
      `${pin.source} (${pin.path})`,
      message,
      `Update, rename or remove "${name}", then run the command again.`,
    );
  }
}

/** The needs of a skill's new version, less the paths that its present files name already. */
export function newNeeds({ needs }: Version, present: Skill): Version['needs'] {
  if (!needs?.size) return needs;
  const named = pathsBeside(present);
  const entries = [...needs].map(([offer, paths]): [Offer, Set<string>] => {
    const isNew = (path: string): boolean => {
      const place = posix.join(offer.name, posix.relative(offer.path, path));
      return !named.has(place) && !named.has(`${place}/`);
    };
    return [offer, new Set([...paths].filter(isNew))];
  });
  return new Map(entries.filter(([, paths]) => paths.size > 0));
}

/** The skills that are coming for their own sake, and all that those need. */
function wantedAmong(changes: readonly Change[]): Set<string> {
  const coming = changes.filter(({ state }) => state !== 'refused');
  const needsOf = new Map(coming.map(({ skill, to }) => [skill, to?.needs]));
  const wanted = new Set(coming.flatMap(({ skill, neededBy }) => (neededBy ? [] : skill)));
  for (const skill of wanted) for (const { name } of needsOf.get(skill)?.keys() ?? []) wanted.add(name);
  return wanted;
}

/**
 * Drops each new version that depends on a skill that will be missing, and then the dependencies that nothing needs.
 * A version that is pinned already was accepted before, with whatever it lacks.
 */
export function withNeedsMet(session: Session, planned: readonly Change[]): Change[] {
  const { store, lock } = session;
  const bySkill = new Map(planned.map((change) => [change.skill, change]));
  const isMet = (need: Need): boolean => {
    const [{ name }] = need;
    const change = bySkill.get(name);
    if (!change) return store.byId.has(name);
    if (!change.put || !change.to) return hasNamedPaths(store, need);
    // An installed skill may follow another ref than the one that needs it.
    return change.state === 'new' || bringsNamedPaths(change.to, need);
  };
  const wanted = wantedAmong(planned);
  const changes = planned.flatMap((change): Change[] => {
    const { skill, state, to, put, neededBy } = change;
    if (!put || !to || lock.pins.get(skill)?.digest === to.pin.digest) return [change];
    if (neededBy && !wanted.has(skill)) return [];
    const missing = [...(to.needs ?? [])].flatMap((need) => (isMet(need) ? [] : need[0].name));
    if (missing.length === 0) return [change];
    const [who, result] = state === 'new' ? [`"${skill}"`, 'left out'] : [`The new version of "${skill}"`, 'not taken'];
    const message = `${who} needs files of the skill ${someOf(missing)}, which is missing or lacks them, so it was ${result}.`;
    const problem = {
      code: 'unmet-need',
      severity: 'error',
      path: to.pin.source,
      skill,
      message,
      fix: 'Add or update that skill first.',
    } as const;
    return [{ ...change, state: 'refused', put: undefined, problems: [problem] }];
  });
  const isSettled = changes.length === planned.length && changes.every((change, index) => change === planned[index]);
  return isSettled ? changes : withNeedsMet(session, changes);
}
