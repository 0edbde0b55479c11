import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { trustedPath } from '../config/scope.ts';
import { Repositories } from '../git/ignore-rules.ts';
import { privateTextObstacle } from '../git/private-text.ts';
import { needsPlacement } from '../kinds/item.ts';
import { noConflict } from '../kinds/no-conflict.ts';
import { adopting } from '../kinds/skills/adopt.ts';
import { findCandidates } from '../kinds/skills/candidates.ts';
import { readHolding } from '../observe/holding.ts';
import type { Proposer } from '../observe/proposal.ts';
import { ABSENT, type Action } from '../plan/action.ts';
import { holdingOf } from '../plan/mirrors.ts';
import { makePlan } from '../plan/plan.ts';
import type { Place, Survey } from '../plan/survey.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { readText } from '../system/files.ts';
import { foldName } from '../system/paths.ts';
import { Failure, ifPossible } from '../system/problem.ts';
import { GENERATED } from '../tools/generated.ts';

const RESOLVABLE = new Set(['edited-copy', 'differs-from-store', 'foreign-link']);

/** The places where a skill is in conflict with the store. */
function contestedPlaces(survey: Survey, id: string): Place[] {
  const decided = makePlan(survey).decided.all;
  return decided
    .filter(({ place, decision }) => place.mirror.subject === id && RESOLVABLE.has(decision.problem?.code ?? ''))
    .map(({ place }) => place);
}

function setAside({ mirror: { path, subject, tool }, found }: Place): Action {
  return {
    op: 'put',
    verb: 'move to history',
    path,
    subject,
    tool,
    expect: holdingOf(found),
    content: ABSENT,
    foreign: true,
  };
}

function takeVersion(
  { scope, site }: Survey,
  { mirror }: Place,
  source: NonNullable<Place['mirror']['source']>,
): Action {
  const from = trustedPath(scope, mirror.path);
  if (existsSync(join(source.real, SKILL_FILE)) && !existsSync(join(from, SKILL_FILE))) {
    throw new Failure({
      code: 'not-a-skill',
      path: mirror.path,
      message: 'This has no SKILL.md, so it cannot replace the skill.',
      fix: 'Use --keep store; it is then saved in the history.',
    });
  }
  const obstacle = site.project ? undefined : privateTextObstacle(new Repositories(site.host), from, source.real);
  if (obstacle) {
    const [cause, fix] = obstacle;
    throw new Failure({ code: 'would-expose', path: from, message: `It stays where it is: ${cause}.`, fix });
  }
  const content = { kind: 'copy', from, keep: source.omit ?? [] } as const;
  return {
    op: 'put',
    verb: 'replace in store',
    path: source.real,
    subject: mirror.subject,
    expect: readHolding(source.real),
    content,
  };
}

/** A skill's mask stays after `enable` if it was edited, and then only its own line tells it from a copy. */
function isGenerated({ mirror }: Place): boolean {
  if (mirror.text !== undefined) return true;
  const text = ifPossible(() => readText(join(mirror.path, SKILL_FILE)));
  return text?.includes(`\n# ${GENERATED}. `) === true;
}

/** Settles a conflict: one side's version becomes the store's, and every other goes to the history. */
export function resolving(id: string, keep: string): Proposer {
  return async (context) => {
    const survey = await context.survey();
    const places = contestedPlaces(survey, id);
    const candidates = survey.store.byId.has(id)
      ? []
      : (findCandidates(
          survey,
          survey.tools.filter(({ enabled }) => enabled),
        ).get(foldName(id)) ?? []);
    const sides = new Set([
      ...(places.length > 0 ? ['store', ...places.map(({ mirror }) => mirror.tool)] : []),
      ...candidates.map(({ setup }) => setup.tool.id),
    ]);
    if (!sides.has(keep)) throw noConflict(id, keep, [...sides]);
    if (keep === 'store') return { actions: places.map(setAside) };
    const winner = places.find(({ mirror }) => mirror.tool === keep);
    if (winner && (isGenerated(winner) || (needsPlacement(id) && !winner.mirror.source))) {
      const message =
        "This file cannot replace the store's version, because it was generated for one tool or its item is no longer shared.";
      const fix = 'Carry the edit over by hand, then use --keep store; or move this file away.';
      throw new Failure({ code: 'cannot-keep', path: winner.mirror.path, message, fix });
    }
    if (!winner?.mirror.source) return adopting({ skills: [id], winner: keep })(context);
    return { actions: [takeVersion(survey, winner, winner.mirror.source), ...places.map(setAside)] };
  };
}
