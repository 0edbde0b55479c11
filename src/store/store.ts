import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { foldName, isInside, realPath } from '../system/paths.ts';
import type { Problem } from '../system/problem.ts';
import { offFoldersOf, scanOffFolder } from './off-folders.ts';
import { type Folder, type Scan, type Skill, scanSkills } from './scan.ts';

export interface Store extends Scan {
  path: string;
  real: string;
  exists: boolean;
  /** Part of the store, but read by no tool. Skills move to the first. */
  offFolders: Folder[];
  byId: ReadonlyMap<string, Skill>;
  /** Skills that share a folder name, by id. Their mirrors are left as they are. */
  clashes: ReadonlyMap<string, Problem>;
  /** Real paths of the skills that are links to somewhere else. */
  linkedTo: string[];
}

/** Where the tools look for the skills of a home folder or a project. */
export function storeIn(folder: string): string {
  return join(folder, '.agents', 'skills');
}

/** The real path of a skill's folder or link. */
export function placeOf(store: Folder, { offIn = store, relative }: Skill): string {
  return offIn.real + sep + relative;
}

export function isInStore(store: Pick<Store, 'real' | 'offFolders'>, real: string): boolean {
  return isInside(real, store.real) || store.offFolders.some((folder) => isInside(real, folder.real));
}

function clash(skill: Skill, namesakes: Skill[]): Problem {
  const others = namesakes.filter((other) => other !== skill);
  // A program that copies the store between machines may not carry a move to the off folder.
  const isAside = namesakes.some(({ offIn }) => offIn);
  return {
    code: 'duplicate-name',
    severity: 'error',
    path: skill.path,
    skill: skill.id,
    message: `Another skill has the same folder name, case and accents aside: ${others.map(({ path }) => path).join(', ')}.`,
    fix: `${isAside ? 'If one is an old copy of the other, delete it. Otherwise rename one' : 'Rename one of the folders'}, then run \`skills-sync sync\`.`,
  };
}

/** `amend` lets a dry run add and remove the skills that its earlier steps would have. */
export function readStore(
  path: string,
  amend?: (skills: Skill[], store: Folder, offFolders: Folder[]) => Skill[],
  standard = path,
): Store {
  const real = realPath(path);
  const scan = scanSkills(path, undefined, real);
  const offFolders = offFoldersOf({ path, real }, standard);
  for (const folder of offFolders) scanOffFolder(scan, folder);
  const byName = new Map<string, Skill>();
  const namesakes = new Map<string, Skill[]>();
  for (const skill of amend?.(scan.skills, { path, real }, offFolders) ?? scan.skills) {
    const name = foldName(skill.id);
    const first = byName.get(name);
    // One folder reached by two ways is one skill, under the way that needs no link.
    if (!first || (first.real === skill.real && skill.real === real + sep + skill.relative)) byName.set(name, skill);
    else if (first.real !== skill.real) namesakes.set(name, [...(namesakes.get(name) ?? [first]), skill]);
  }

  const skills = [...byName.values(), ...[...namesakes.values()].flatMap((group) => group.slice(1))];
  const byId = new Map<string, Skill>();
  for (const skill of skills) byId.set(skill.id, skill);
  const clashes = new Map(
    [...namesakes.values()].flatMap((group) => group.map((skill) => [skill.id, clash(skill, group)] as const)),
  );
  skills.sort((a, b) => (a.id < b.id ? -1 : 1));
  const linkedTo = skills.filter((skill) => !isInStore({ real, offFolders }, skill.real)).map((skill) => skill.real);
  const exists = skills.some(({ offIn }) => !offIn) || existsSync(path);
  return { ...scan, path, real, exists, offFolders, skills, byId, clashes, linkedTo };
}
