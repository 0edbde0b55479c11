import { join } from 'node:path';
import { readTable } from '../status/table.ts';
import { SKILL_FILE, type Skill } from '../store/scan.ts';
import type { Planned } from '../sync/request.ts';
import { ancestors, statsOf } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { DAY_MS } from '../system/time.ts';
import { plural } from '../system/words.ts';
import { readUsage, totalUses, unusedSkills } from './usage.ts';

const changedAt = ({ real }: Skill): number =>
  Math.max(...[real, join(real, SKILL_FILE)].map((path) => statsOf(path)?.mtimeMs ?? 0));

/** The store's skills that were used in the last `days`, and those that are too new or have no records to judge by. */
export async function skillsInUse(
  planned: Planned,
  days: number,
): Promise<{ used: string[]; undecided: string[]; unknownIn: string[] }> {
  const { survey } = planned;
  const usage = await readUsage(survey, await readTable(planned), days);
  const { skills, tools } = usage;
  const unknownIn = tools.filter(({ isKnown }) => !isKnown).map(({ tool }) => tool.label);
  if (unknownIn.length === tools.length) {
    throw new Failure({
      code: 'usage-unknown',
      message: `No tool has records of the last ${plural(days, 'day')}, so it is unknown which skills you use.`,
      fix: 'Name the skills instead, as in `skills-sync profile create lean review deploy`.',
    });
  }
  const usedFolders = skills.filter((skill) => totalUses(skill) > 0).flatMap(({ folders }) => [...folders]);
  // A skill that holds a used one has to stay on with it.
  const inUse = new Set(usedFolders.flatMap((folder) => ancestors(folder)));
  const unused = new Set(unusedSkills(usage).flatMap(({ folders }) => [...folders]));
  const since = Date.now() - days * DAY_MS;
  const ids = (keep: (skill: Skill) => boolean): string[] => survey.store.skills.filter(keep).map(({ id }) => id);
  return {
    used: ids(({ real }) => inUse.has(real)),
    undecided: ids((skill) => !inUse.has(skill.real) && (!unused.has(skill.real) || changedAt(skill) >= since)),
    unknownIn,
  };
}
