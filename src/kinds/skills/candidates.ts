import { standardStore } from '../../config/layers.ts';
import { isInBounds } from '../../config/scope.ts';
import { readHolding } from '../../observe/holding.ts';
import type { Holding } from '../../plan/action.ts';
import type { Place, Survey, ToolSetup } from '../../plan/survey.ts';
import { type Skill, STORE_RULES, scanSkills } from '../../store/scan.ts';
import { foldName, isInside, realPath, realPlace } from '../../system/paths.ts';
import { type Problem, toProblem } from '../../system/problem.ts';
import { commandFor } from '../../system/words.ts';
import { isPartOf, type Manifest } from '../../trees/manifest.ts';
import { TreeCache } from '../../trees/tree-cache.ts';

/** A skill in a tool's own folder that is neither the store's nor our mirror. */
export interface Candidate extends Skill {
  setup: ToolSetup;
}

export interface Weighed extends Candidate {
  holding: Holding;
  manifest: Manifest;
}

/** The copy of a skill that the store lost counts as the tool's own if it was edited, or may be the last. */
function isOurs({ halt }: Survey, { mirror, found }: Place): boolean {
  if (found.kind === 'source' || (mirror.source && mirror.want === 'copy' && found.kind !== 'blocked')) return true;
  if (found.kind !== 'content') return found.kind === 'link' && found.ours;
  if (mirror.source) return found.written !== undefined;
  return !halt && isPartOf(found.manifest, found.written);
}

/** Candidates by folded name, real folders before links. */
export function findCandidates(survey: Survey, tools: readonly ToolSetup[]): Map<string, Candidate[]> {
  const { store, scope, roots } = survey;
  // What lies in the standard folder is on its way into a store that is configured elsewhere.
  const stores = [store.real, ...store.offFolders.map(({ real }) => real), realPlace(standardStore(scope))];
  const groups = new Map<string, Candidate[]>();
  for (const setup of tools) {
    const root = roots.find(({ tool }) => tool === setup.tool.id);
    const mirrors = root?.places.filter((place) => place.found.kind !== 'absent' && isOurs(survey, place)) ?? [];
    if (!root || mirrors.length === root.names.size) continue;
    const ours = new Set(mirrors.map(({ mirror }) => mirror.subject));
    const skips = (name: string, level: number): boolean =>
      STORE_RULES.skips(name, level) || (level === 1 && ours.has(name));
    for (const skill of scanSkills(setup.root, { depth: setup.tool.discovery.scan.depth, skips }).skills) {
      const isStores =
        stores.some((real) => isInside(skill.real, real)) || store.linkedTo.some((real) => isInside(real, skill.real));
      // What lies behind a linked category folder is not in the tool's folder at all.
      const isElsewhere = realPlace(skill.path) !== skill.path || !isInBounds(scope, skill.real);
      if (isStores || isElsewhere) continue;
      const name = foldName(skill.id);
      groups.set(name, [...(groups.get(name) ?? []), { ...skill, setup }]);
    }
  }
  const isLink = ({ path, real }: Candidate): number => Number(path !== real);
  for (const group of groups.values()) group.sort((a, b) => isLink(a) - isLink(b));
  return groups;
}

export function weigh(candidate: Candidate, cache: TreeCache): Weighed {
  const holding = readHolding(candidate.path, cache);
  return {
    ...candidate,
    holding,
    manifest: holding.kind === 'content' ? holding.manifest : cache.manifestOf(realPath(candidate.path)),
  };
}

/** The conflict, if several tools hold different skills of one name that the store lacks. */
export function disagreement(group: readonly Weighed[]): Problem | undefined {
  const [first] = group;
  if (!first || group.every(({ manifest, id }) => manifest === first.manifest && id === first.id)) return undefined;
  const tools = [...new Set(group.map(({ setup }) => setup.tool.id))];
  return {
    code: 'tools-disagree',
    severity: 'error',
    path: first.path,
    skill: first.id,
    tools,
    message: `"${first.id}" differs between ${group.map(({ path }) => path).join(' and ')}, so each stays where it is.`,
    fix: `Compare with ${commandFor('diff', first.id)}, then run ${tools.map((tool) => commandFor('resolve', first.id, '--keep', tool)).join(' or ')}.`,
  };
}

interface Unadopted {
  unadopted: Candidate[][];
  /** The names of those that are in no conflict. */
  adoptable: string[];
  problems: Problem[];
}

/** The tools' own skills that the store lacks, and the conflicts among them. */
export function surveyUnadopted(survey: Survey, cache: TreeCache): Unadopted {
  const groups = [
    ...findCandidates(
      survey,
      survey.tools.filter(({ enabled }) => enabled),
    ).values(),
  ];
  const unadopted = groups.filter((group) => !group.some(({ id }) => survey.store.byId.has(id)));
  const problems = unadopted.flatMap((group) => {
    try {
      return (group.length > 1 && disagreement(group.map((candidate) => weigh(candidate, cache)))) || [];
    } catch (error) {
      return toProblem(error, group[0]?.path ?? '');
    }
  });
  const contested = new Set(problems.map(({ skill }) => skill));
  const adoptable = unadopted.flatMap(([first]) => (first && !contested.has(first.id) ? first.id : []));
  return { unadopted, adoptable, problems };
}
