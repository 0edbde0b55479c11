import { statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Setup } from '../plan/survey.ts';
import type { Skill } from '../skills/scan.ts';
import { blobId } from '../skills/tree.ts';
import { addStamp, Cache } from '../system/cache.ts';
import type { Checkout } from '../system/checkout.ts';
import { findCheckout } from '../system/checkout.ts';
import { askIgnoredAmong, askIgnoredBelow, ignoredBelow, settingFiles } from '../system/git.ts';
import { configHome, type Host } from '../system/host.ts';
import { ancestors, isInside, isProjectPath, portablePath, realPlace } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import type { Caches } from './caches.ts';

/** What git ignores in a project's store. */
export interface Ignored {
  /** Ids of whole skills. */
  skills: ReadonlySet<string>;
  /** Paths inside a skill, by its id. Known only where some tool copies. */
  files: ReadonlyMap<string, string[]>;
}

/** Git's answer, with what it depends on: the files of `rules`, and whatever else `inputs` stands for. */
export interface KeptAnswer {
  inputs: string;
  rules: string[];
  stamp: number;
  answer: string[];
}

const stampOf = (files: readonly string[]): number =>
  files.reduce(
    (stamp, file) =>
      addStamp(
        stamp,
        ifPossible(() => statSync(file, { throwIfNoEntry: false })),
      ),
    0,
  );

/** Starting git costs as much as the rest of a small sync, so its answer is kept until one of its inputs changes. */
function keptAnswer(cache: Cache<KeptAnswer>, key: string, inputs: string): KeptAnswer | undefined {
  const known = cache.get(key);
  return known?.inputs === inputs && known.stamp === stampOf(known.rules) ? known : undefined;
}

/** What the environment says of git's settings. A value given there may be a credential, so only its hash is kept. */
function settingVariables(host: Host): string {
  const variables = Object.entries(host.env).flatMap(([name, value = '']) => {
    if (!name.startsWith('GIT_CONFIG')) return [];
    return `${name}=${/VALUE|PARAMETERS/.test(name) ? blobId(Buffer.from(value)) : value}`;
  });
  return [host.home, configHome(host), ...variables.sort()].join('\0');
}

/** The files whose change can change whether git ignores these places. Undefined if git cannot say. */
function ruleFiles(host: Host, checkout: Checkout, places: readonly string[]): string[] | undefined {
  const parents = new Set(places.map((place) => place.slice(0, place.lastIndexOf(sep))));
  const folders = [...new Set([...parents].flatMap((parent) => ancestors(parent, checkout.root)))];
  const settings = settingFiles(host, checkout);
  return (
    settings && [
      ...folders.map((folder) => join(folder, '.gitignore')),
      // Git does not look into a repository within its own.
      ...folders.filter((folder) => folder !== checkout.root).map((folder) => join(folder, '.git')),
      join(checkout.commonFolder, 'info', 'exclude'),
      join(configHome(host), 'git', 'ignore'),
      ...settings,
    ]
  );
}

function ignoredSkills({ store, site: { host } }: Setup, checkout: Checkout, { ignored: cache }: Caches): string[] {
  const inputs = [settingVariables(host), ...store.skills.map(({ relative }) => relative)].join('\0');
  const known = keptAnswer(cache, store.real, inputs);
  if (known) return known.answer;

  const placeOf = ({ relative }: Skill): string =>
    relative.includes(sep) ? realPlace(store.real + sep + relative) : store.real + sep + relative;
  const places = new Map(store.skills.map((skill) => [placeOf(skill), skill.id]));
  const inside = [...places.keys()].filter((place) => isInside(place, checkout.root));
  const rules = ruleFiles(host, checkout, inside);
  let stamp = stampOf(rules ?? []);
  const paths = inside.map((place) => place.slice(checkout.root.length + 1).replaceAll(sep, '/'));
  const matched = askIgnoredAmong(host, checkout.root, paths, true);
  // The index changes with every commit, and matters only to a skill that a rule matches.
  if (matched?.length) {
    const index = join(checkout.gitFolder, 'index');
    stamp = addStamp(stamp, statSync(index, { throwIfNoEntry: false }));
    rules?.push(index);
  }
  const untracked = matched && askIgnoredAmong(host, checkout.root, matched);
  const answer = untracked?.flatMap((path) => places.get(join(checkout.root, path)) ?? []);
  if (rules && answer) cache.set(store.real, { inputs, rules, stamp, answer });
  return answer ?? [];
}

/** The ignored paths below a folder that holds these skills. Their stamps cover each name and .gitignore in them. */
function ignoredIn(host: Host, folder: string, skills: readonly string[], { ignored: cache, trees }: Caches): string[] {
  const stamps = skills.map((real) => trees.stampOf(real));
  const checkout = findCheckout(folder);
  if (!checkout || stamps.includes(undefined)) return ignoredBelow(host, folder);
  const key = `below ${folder}`;
  // A skill keeps its stamp when a folder above it is renamed.
  const inputs = [settingVariables(host), ...skills.map((real) => real.slice(folder.length)), ...stamps].join('\0');
  const known = keptAnswer(cache, key, inputs);
  if (known) return known.answer;
  const rules = ruleFiles(host, checkout, skills)?.concat(join(checkout.gitFolder, 'index'));
  if (!rules) return ignoredBelow(host, folder);
  const stamp = stampOf(rules);
  const answer = askIgnoredBelow(host, folder);
  if (answer) cache.set(key, { inputs, rules, stamp, answer });
  return answer ?? [];
}

/** By skill id, but for the skills that git ignores `whole`. */
export function ignoredFiles(
  { store, site, scope }: Setup,
  whole: ReadonlySet<string>,
  caches?: Caches,
): Map<string, string[]> {
  const owners = new Map(store.skills.filter(({ id }) => !whole.has(id)).map((skill) => [skill.real, skill.id]));
  const files = new Map<string, string[]>();
  for (const folder of [store.real, ...store.linkedTo].filter((real) => isProjectPath(real, scope.root))) {
    const skills = folder === store.real ? [...owners.keys()].filter((real) => isInside(real, folder)) : [folder];
    for (const name of caches ? ignoredIn(site.host, folder, skills, caches) : ignoredBelow(site.host, folder)) {
      const path = join(folder, name);
      const real = ancestors(path, folder)
        .slice(1)
        .find((parent) => owners.has(parent));
      const id = real && owners.get(real);
      if (real && id) files.set(id, [...(files.get(id) ?? []), portablePath(real, path)]);
    }
  }
  return files;
}

export function readIgnored(setup: Setup, caches: Caches): Ignored {
  const { checkout } = setup.scope;
  if (!checkout || setup.store.skills.length === 0) return { skills: new Set(), files: new Map() };
  const skills = new Set(ignoredSkills(setup, checkout, caches));
  const copying = setup.tools.some(({ enabled, mode }) => enabled && mode === 'copy');
  return { skills, files: copying ? ignoredFiles(setup, skills, caches) : new Map() };
}
