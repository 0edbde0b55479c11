import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { foldName, isInside, realPath } from '../system/paths.ts';
import type { Problem } from '../system/problem.ts';
import { type Scan, type Skill, scanSkills } from './scan.ts';

export interface Store extends Scan {
  path: string;
  real: string;
  exists: boolean;
  byId: ReadonlyMap<string, Skill>;
  /** Skills that share a folder name, by id. Their mirrors are left as they are. */
  clashes: ReadonlyMap<string, Problem>;
  /** Real paths of the skills that are links to somewhere else. */
  linkedTo: string[];
}

function clash(skill: Skill, others: Skill[]): Problem {
  return {
    code: 'duplicate-name',
    severity: 'error',
    path: skill.path,
    skill: skill.id,
    message: `Another skill has the same folder name, case and accents aside: ${others.map(({ path }) => path).join(', ')}.`,
    fix: 'Rename one of the folders, then run `skills-sync sync`.',
  };
}

/** `amend` lets a dry run add and remove the skills that its earlier steps would have. */
export function readStore(path: string, amend?: (skills: Skill[], real: string) => Skill[]): Store {
  const real = realPath(path);
  const scan = scanSkills(path);
  const byName = new Map<string, Skill[]>();
  const isLinked = (skill: Skill): boolean => skill.real !== real + sep + skill.relative;
  for (const skill of amend?.(scan.skills, real) ?? scan.skills) {
    const name = foldName(skill.id);
    const namesakes = byName.get(name) ?? [];
    // One folder reached by two ways is one skill.
    const twin = namesakes.findIndex((other) => other.real === skill.real);
    if (twin < 0) namesakes.push(skill);
    else if (!isLinked(skill)) namesakes[twin] = skill;
    byName.set(name, namesakes);
  }

  const clashes = new Map<string, Problem>();
  const byId = new Map<string, Skill>();
  const skills: Skill[] = [];
  for (const namesakes of byName.values()) {
    for (const skill of namesakes) {
      skills.push(skill);
      byId.set(skill.id, skill);
      if (namesakes.length > 1)
        clashes.set(
          skill.id,
          clash(
            skill,
            namesakes.filter((other) => other !== skill),
          ),
        );
    }
  }
  skills.sort((a, b) => (a.id < b.id ? -1 : 1));
  const linkedTo = skills.filter((skill) => !isInside(skill.real, real)).map((skill) => skill.real);
  return { ...scan, path, real, exists: skills.length > 0 || existsSync(path), skills, byId, clashes, linkedTo };
}
