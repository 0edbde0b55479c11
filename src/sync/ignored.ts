import { statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Setup } from '../plan/survey.ts';
import type { Skill } from '../skills/scan.ts';
import { addStamp } from '../system/cache.ts';
import type { Checkout } from '../system/checkout.ts';
import { configHome } from '../system/host.ts';
import { ancestors, isInside, isProjectPath, portablePath, realPlace } from '../system/paths.ts';
import type { Caches } from './caches.ts';

/** What git ignores in a project's store. */
export interface Ignored {
  /** Ids of whole skills. */
  skills: ReadonlySet<string>;
  /** Paths inside a skill, by its id. Known only where some tool copies. */
  files: ReadonlyMap<string, string[]>;
}

const stampOf = (files: string[], start = 0): number =>
  files.reduce((stamp, file) => addStamp(stamp, statSync(file, { throwIfNoEntry: false })), start);

/** Starting git costs as much as the rest of a small sync, so its answer is kept until one of its inputs changes. */
async function ignoredSkills({ store, site }: Setup, checkout: Checkout, caches: Caches): Promise<string[]> {
  const skills = store.skills.map(({ relative }) => relative).join('\0');
  const known = caches.ignored.get(store.real);
  if (known?.skills === skills && known.stamp === stampOf(known.rules)) return known.ignored;

  const { askGit, ignoredAmong } = await import('../system/git.ts');
  const { host } = site;
  const placeOf = ({ relative }: Skill): string =>
    relative.includes(sep) ? realPlace(store.real + sep + relative) : store.real + sep + relative;
  const places = new Map(store.skills.map((skill) => [placeOf(skill), skill.id]));
  const inside = [...places.keys()].filter((place) => isInside(place, checkout.root));
  const parents = new Set(inside.map((place) => place.slice(0, place.lastIndexOf(sep))));
  const rules = [
    ...new Set(
      [...parents].flatMap((parent) => ancestors(parent, checkout.root)).map((folder) => join(folder, '.gitignore')),
    ),
    join(checkout.commonFolder, 'info', 'exclude'),
    join(checkout.commonFolder, 'config'),
    join(host.home, '.gitconfig'),
    ...['config', 'ignore'].map((name) => join(configHome(host), 'git', name)),
    ...(askGit(host, checkout.root, ['config', '-z', '--path', 'core.excludesFile']) ?? []),
  ];
  let stamp = stampOf(rules);
  const paths = inside.map((place) => place.slice(checkout.root.length + 1).replaceAll(sep, '/'));
  const matched = ignoredAmong(host, checkout.root, paths, true);
  // The index changes with every commit, and matters only to a skill that a rule matches.
  if (matched.length > 0) {
    const index = join(checkout.gitFolder, 'index');
    stamp = stampOf([index], stamp);
    rules.push(index);
  }
  const ignored = ignoredAmong(host, checkout.root, matched).flatMap(
    (path) => places.get(join(checkout.root, path)) ?? [],
  );
  caches.ignored.set(store.real, { stamp, skills, rules, ignored });
  return ignored;
}

/** By skill id, but for the skills that git ignores `whole`. */
export async function ignoredFiles(
  { store, site, scope }: Setup,
  whole: ReadonlySet<string>,
  only?: ReadonlySet<string>,
): Promise<Map<string, string[]>> {
  const { ignoredBelow } = await import('../system/git.ts');
  const owners = new Map(store.skills.filter(({ id }) => !whole.has(id)).map((skill) => [skill.real, skill.id]));
  const files = new Map<string, string[]>();
  const [single] = only?.size === 1 ? store.skills.filter(({ id }) => only.has(id)) : [];
  for (const folder of (single ? [single.real] : [store.real, ...store.linkedTo]).filter((real) =>
    isProjectPath(real, scope.root),
  )) {
    for (const path of ignoredBelow(site.host, folder).map((name) => join(folder, name))) {
      const real = ancestors(path, folder)
        .slice(1)
        .find((parent) => owners.has(parent));
      const id = real && owners.get(real);
      if (real && id) files.set(id, [...(files.get(id) ?? []), portablePath(real, path)]);
    }
  }
  return files;
}

export async function readIgnored(setup: Setup, caches: Caches, only?: ReadonlySet<string>): Promise<Ignored> {
  const { checkout } = setup.scope;
  if (!checkout || setup.store.skills.length === 0) return { skills: new Set(), files: new Map() };
  const skills = new Set(await ignoredSkills(setup, checkout, caches));
  const copying = setup.tools.some(({ enabled, mode }) => enabled && mode === 'copy');
  return { skills, files: copying ? await ignoredFiles(setup, skills, only) : new Map() };
}
