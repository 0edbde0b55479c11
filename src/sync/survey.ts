import { userScope } from '../config/scope.ts';
import { KINDS } from '../kinds/index.ts';
import { KIND_IDS, type KindId, kindOf, switchTable } from '../kinds/item.ts';
import { observeUserItems } from '../kinds/user-items.ts';
import { Caches } from '../observe/caches.ts';
import { ConfigFiles, settleRules } from '../observe/config-files.ts';
import { blockBlindCopies } from '../observe/git-silence.ts';
import { Inspector } from '../observe/inspect.ts';
import type { ObserveOptions } from '../observe/observer.ts';
import { Ownership } from '../observe/ownership.ts';
import { privateLeftovers } from '../observe/private-leftovers.ts';
import { loadSetup } from '../observe/setup.ts';
import { stubProblems } from '../observe/stubs.ts';
import { excludeFile } from '../plan/git-files.ts';
import type { ObservedItem, ObservedKind, Setup, State, Survey } from '../plan/survey.ts';
import { loadClaims } from '../state/claims.ts';
import { loadState } from '../state/state.ts';
import { isGone } from '../system/files.ts';

/** The user's items, but no skills, as they stand outside any project. */
export async function usersItems({ site }: Setup): Promise<ObservedItem[]> {
  const host = { ...site.host, cwd: site.host.home };
  const scope = userScope(host);
  const setup = await loadSetup(host, scope);
  const ids = KIND_IDS.filter((id) => switchTable(`${id}/`) === 'switches');
  return (await observe(setup, loadState(host, scope).state, { caches: new Caches(host, scope) }, ids)).items;
}

/** Looks at the disk, and writes nothing. */
export async function observe(
  setup: Setup,
  state: State,
  options: ObserveOptions,
  kindIds: readonly KindId[] = KIND_IDS,
): Promise<Survey> {
  const { caches, preview, prune = false } = options;
  const { scope, store, site, layers } = setup;
  const files = new ConfigFiles(site.host, preview);
  const claims = loadClaims(site.host);
  const goneOwners = new Set([...new Set(claims.map(({ owner }) => owner))].filter(isGone));
  for (const { owner, file } of claims) if (owner === scope.root || goneOwners.has(owner)) files.observe(file);
  const own = claims.filter(({ owner }) => owner === scope.root);
  const ownership = new Ownership(setup, state, caches);
  const inherited = ownership.inheritedClaims(own, files);
  const inspector = new Inspector(setup, state, caches.trees, ownership);
  const observer = {
    ...options,
    setup,
    state,
    claims: [...own, ...inherited],
    inherited: new Set(inherited),
    ownership,
    inspector,
    files,
  };

  const written = new Set(
    [...observer.claims, ...ownership.placed.values()].map(({ subject = '' }) => kindOf(subject)),
  );
  const kinds = new Map<KindId, ObservedKind>();
  for (const id of kindIds) {
    if (KINDS[id].isDeclared(layers.shared.config, scope) || written.has(id))
      kinds.set(id, await KINDS[id].observe(observer, [...kinds.values()]));
  }
  const all = <T>(part: (kind: ObservedKind) => T[] | undefined): T[] =>
    ([] as T[]).concat(...[...kinds.values()].map((kind) => part(kind) ?? []));
  const items = all((kind) => kind.items);
  const users = await observeUserItems(observer, items, () => usersItems(setup));
  const places = all((kind) => kind.places);
  blockBlindCopies(setup, places);
  const switches = all((kind) => kind.switches);
  switches.forEach(settleRules);
  const survey: Survey = {
    ...setup,
    state,
    prune,
    halt: [...kinds.values()].find(({ source }) => source.path === store.path)?.source.halt,
    sources: new Map([...kinds].map(([id, { source }]) => [id, users.spare(source)])),
    places,
    roots: all((kind) => kind.roots),
    switches,
    moves: all((kind) => kind.moves),
    items,
    userItems: users.items,
    entries: [...all((kind) => kind.entries), ...users.entries],
    tables: all((kind) => kind.tables),
    notes: [...all((kind) => kind.notes), ...users.notes],
    watched: all((kind) => kind.watched),
    consulted: all((kind) => kind.consulted),
    cacheRenewals: all((kind) => kind.cacheRenewals),
    problems: all((kind) => kind.problems),
    record: ownership.observeRecord(places),
    exclude: scope.checkout && files.observe(excludeFile(scope.checkout)),
    privateLeftovers: privateLeftovers(observer, own, places),
    files: files.byPath,
    claims,
    inherited,
    goneOwners,
  };
  survey.notes.push(...stubProblems(survey));
  return survey;
}
