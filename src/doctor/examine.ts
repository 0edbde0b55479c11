import { sep } from 'node:path';
import { decide } from '../config/decide.ts';
import { type Candidate, surveyUnadopted } from '../operations/candidates.ts';
import { shareable } from '../operations/shareable.ts';
import type { Survey } from '../plan/survey.ts';
import { STORE_RULES, scanSkills } from '../skills/scan.ts';
import type { ClientView } from '../status/discovery.ts';
import { readTable } from '../status/table.ts';
import type { Sight } from '../sync/request.ts';
import { commandFor } from '../system/words.ts';
import { type Budget, measureBudget } from './checks/budget.ts';
import { checkDrift, type Prospect } from './checks/drift.ts';
import { checkInstallers } from './checks/installers.ts';
import { checkBrokenLinks, type SearchedRoot, storeStubs } from './checks/links.ts';
import { checkNamesakes } from './checks/namesakes.ts';
import { checkSiblings } from './checks/siblings.ts';
import { checkMisnamed, checkSkillFiles, type Patient } from './checks/skill-files.ts';
import { checkToggles } from './checks/toggles.ts';
import type { Diagnosis } from './diagnosis.ts';

export interface Examination {
  survey: Survey;
  clients: { view: ClientView; budget?: Budget }[];
  diagnoses: Diagnosis[];
}

/** The store, and what the tools' folders hold beside working mirrors, whose faults are the store's. */
function searchedRoots({ survey, plan }: Sight): SearchedRoot[] {
  const isMirror = (path: string): boolean => {
    const found = plan.decided.get(path)?.place.found;
    return found !== undefined && !(found.kind === 'link' && found.leads === 'nowhere');
  };
  const own = survey.tools.filter(({ enabled, standing }) => enabled && standing === 'own');
  return [
    { scan: survey.store },
    ...own.map(({ tool, root }) => {
      const skips = (name: string, level: number): boolean =>
        STORE_RULES.skips(name, level) || (level === 1 && isMirror(root + sep + name));
      return { tool: tool.id, scan: scanSkills(root, { depth: tool.discovery.scan.depth, skips }) };
    }),
  ];
}

function patientsOf({ store, tools, layers }: Survey, unadopted: Candidate[][]): Patient[] {
  const enabled = tools.filter((setup) => setup.enabled).map(({ tool }) => tool);
  return [
    ...store.skills.map((skill) => ({ skill, tools: enabled.filter(({ id }) => decide(layers, skill.id, id).on) })),
    // Twins in several tools' folders are mended alike, or they would come to disagree.
    ...unadopted.flatMap((group) => group.map((skill) => ({ skill, tools: group.map(({ setup }) => setup.tool) }))),
  ];
}

function unmanaged({ id, path, setup: { tool } }: Candidate): Diagnosis {
  const message = `This skill lives in ${tool.label}'s own folder, and not in the store.`;
  const fix = `Share it with ${commandFor('adopt', id)}.`;
  return { code: 'unmanaged-skill', severity: 'note', path, skill: id, tools: [tool.id], message, fix };
}

/** All that is wrong in one scope, given what a sync would do and report there. Changes nothing. */
export async function examine(sight: Prospect): Promise<Examination> {
  const { survey, caches } = sight;
  const table = await readTable(sight);
  const roots = searchedRoots(sight);
  const { unadopted, problems } = surveyUnadopted(survey, caches.trees);
  const clients = table.views.map((view) => ({ view, budget: measureBudget(survey, view) }));
  const diagnoses = [
    ...checkDrift(sight),
    ...checkBrokenLinks(sight, roots),
    ...storeStubs(survey),
    ...roots.flatMap(({ scan }) => scan.misnamed.map((path) => checkMisnamed(survey.scope, path))),
    ...(await checkSkillFiles(sight, patientsOf(survey, unadopted))),
    ...checkToggles(survey, table.views),
    ...checkNamesakes(sight, table),
    ...checkSiblings(table),
    ...problems,
    ...unadopted.flat().map(unmanaged),
    ...checkInstallers(survey),
    ...(survey.dotfiles?.problems.filter((problem) => !sight.problems.includes(problem)) ?? []),
    ...shareable(survey),
    ...clients.flatMap(({ budget }) => budget?.problem ?? []),
  ];
  return { survey, clients, diagnoses };
}
