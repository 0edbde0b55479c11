import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import type { Survey } from '../plan/survey.ts';
import type { Table } from '../status/table.ts';
import { Cache } from '../system/cache.ts';
import { groupBy } from '../system/group.ts';
import { stateFolder } from '../system/host.ts';
import { ancestors, isInside, realPath } from '../system/paths.ts';
import { DAY_MS } from '../system/time.ts';
import type { Total } from '../tools/records.ts';
import type { Tool } from '../tools/tool.ts';
import { type LogCache, readLogs, type Use } from './logs.ts';

/** Both records of one use are written within this time. */
const SAME_USE_MS = 5000;

/** A skill of the store, or anything else that a tool lists, such as a plugin's skill. */
export interface SkillUsage {
  id: string;
  path: string;
  inStore: boolean;
  /** By tool id. Null where the tool has no records, which is not the same as no use. */
  uses: Record<string, number | null>;
  lastUsed?: number;
  /** The real folders in which the tools find it. */
  folders: Set<string>;
  /** The ids of the tools that load it. */
  loadedBy: string[];
}

export interface ToolUsage {
  tool: Tool;
  isKnown: boolean;
  isEstimate: boolean;
  /** Records that were cut off, or of a form that we do not know. */
  skipped: number;
}

export interface Usage {
  skills: SkillUsage[];
  tools: ToolUsage[];
}

export const totalUses = ({ uses }: SkillUsage): number =>
  Object.values(uses).reduce<number>((sum, count) => sum + (count ?? 0), 0);

function skillsOf({ rows, views }: Table): SkillUsage[] {
  const skills = rows.map(({ skill, cells, foreign }): SkillUsage => {
    const folders = [skill.real, ...[...cells.values()].flatMap(({ listing }) => listing?.real ?? [])];
    const loadedBy = [...cells].flatMap(([tool, { loads }]) => (loads ? tool.id : []));
    return { id: skill.id, path: skill.path, inStore: !foreign, uses: {}, folders: new Set(folders), loadedBy };
  });
  const known = new Set(skills.flatMap(({ folders }) => [...folders]));
  const others = views.flatMap(({ tool, listings }) =>
    listings
      .filter(({ loads, origin, real }) => loads && origin !== 'bundled' && !known.has(real))
      .map((listing) => ({ ...listing, tool })),
  );
  for (const [id, group] of groupBy(others, ({ name }) => name)) {
    const [folders, loadedBy] = [new Set(group.map(({ real }) => real)), group.map(({ tool }) => tool.id)];
    skills.push({ id, path: group[0]?.path ?? '', inStore: false, uses: {}, folders, loadedBy });
  }
  return skills;
}

/** Returns a function that tells which skill a record's folder is. */
function skillFinder(skills: readonly SkillUsage[]): (folder: string) => SkillUsage | undefined {
  const places = skills.flatMap((skill) => [...skill.folders].map((folder) => ({ folder, skill })));
  const byFolder = new Map(places.map(({ folder, skill }) => [folder, skill]));
  const byName = groupBy(places, ({ folder }) => basename(folder));
  return (folder) => {
    if (isAbsolute(folder) && existsSync(folder)) return byFolder.get(realPath(folder));
    // It has been adopted, switched off or upgraded since. Of its namesakes, take the one that lies nearest.
    const namesakes = byName.get(basename(folder)) ?? [];
    const nearest = ancestors(folder).map((above) => namesakes.find((one) => isInside(one.folder, above)));
    return (nearest.find(Boolean) ?? namesakes[0])?.skill;
  };
}

function count(skill: SkillUsage, tool: string, uses: number, last: number): void {
  skill.uses[tool] = Math.max(skill.uses[tool] ?? 0, uses);
  skill.lastUsed = Math.max(skill.lastUsed ?? 0, last);
}

const latest = (uses: readonly Use[]): number => uses.reduce((most, [time]) => Math.max(most, time), 0);

/** A total covers all time and every namesake. So it only adds what the logs cannot show. */
function addTotals(skills: SkillUsage[], tool: string, totals: Total[], ofNamesakes: Use[], since: number): void {
  const byId = new Map(skills.toReversed().map((skill) => [skill.id, skill]));
  const elsewhere = groupBy(ofNamesakes, ([, folder]) => basename(folder));
  for (const { name, count: all, last } of totals) {
    const [skill, others = []] = [byId.get(name), elsewhere.get(name)];
    if (skill && last >= since && last > latest(others) + SAME_USE_MS)
      count(skill, tool, since > 0 ? 1 : all - others.length, last);
  }
}

/** Counts the uses of each skill in the last `days`, or in all that the tools' records hold. Nothing but counts is kept. */
export async function readUsage(survey: Survey, table: Table, days?: number): Promise<Usage> {
  const since = days === undefined ? 0 : Date.now() - days * DAY_MS;
  const skills = skillsOf(table);
  const skillAt = skillFinder(skills);
  const tools: ToolUsage[] = [];
  for (const { tool } of table.views) {
    const records = await tool.usage?.();
    const host = tool.runsAs?.hostOf(survey.site.host) ?? survey.site.host;
    const cache: LogCache = new Cache(join(stateFolder(host), 'cache', `usage-${tool.id}.json`));
    const { uses = [], skipped = 0, logs = 0 } = records ? readLogs(records.folder(host), records, since, cache) : {};
    if (existsSync(stateFolder(host))) cache.save(1);
    const totals = records?.totals?.(host) ?? [];
    const isKnown = logs > 0 || totals.some(({ last }) => last >= since);
    tools.push({ tool, isKnown, isEstimate: records?.isEstimate === true, skipped });
    for (const skill of skills) skill.uses[tool.id] = isKnown ? 0 : null;

    const bySkill = new Map<SkillUsage | undefined, Use[]>();
    for (const [folder, group] of groupBy(uses, ([, where]) => where)) {
      const skill = skillAt(folder);
      bySkill.set(skill, (bySkill.get(skill) ?? []).concat(group));
    }
    for (const [skill, own] of bySkill) if (skill) count(skill, tool.id, own.length, latest(own));
    addTotals(skills, tool.id, totals, bySkill.get(undefined) ?? [], since);
  }
  return { skills, tools };
}

/** Only a tool that loads a skill can show it to be unused. For a skill that is off everywhere, any tool's records do. */
export function unusedSkills({ skills, tools }: Usage): SkillUsage[] {
  const known = tools.flatMap(({ tool, isKnown }) => (isKnown ? tool.id : []));
  const isJudged = ({ loadedBy }: SkillUsage): boolean =>
    known.some((id) => loadedBy.length === 0 || loadedBy.includes(id));
  return skills.filter((skill) => totalUses(skill) === 0 && isJudged(skill));
}
