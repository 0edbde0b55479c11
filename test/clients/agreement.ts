import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { expect } from 'vitest';
import { ask } from './clients.ts';

const skillText = (folder) => readFileSync(join(folder, 'SKILL.md'), 'latin1');
const isNested = (folder, top) => folder.startsWith(top + sep);

/** The id of the skill that a folder is, or is a copy of. */
function idOf(folder, skills) {
  const isCopy = ({ id, real }) => basename(folder) === id && skillText(folder) === skillText(real);
  return (skills.find(({ real }) => real === folder) ?? skills.find(isCopy))?.id;
}

function liesInSkill(folder) {
  const parent = dirname(folder);
  return parent !== folder && (existsSync(join(parent, 'SKILL.md')) || liesInSkill(parent));
}

/**
 * Checks that each client offers exactly the skills that `status` says it loads, each once, and returns their ids by
 * tool. Skills nested in others are left aside, as are those below the `others` folders, which are not this scope's.
 */
export async function expectAgreement(place, { tools, others = [], step = '' } = {}) {
  const skills = place.json('status').skills.map((skill) => ({ ...skill, real: realpathSync(skill.path) }));
  const offered = {};
  const predicted = {};
  for (const tool of tools ?? Object.keys(skills[0].tools)) {
    predicted[tool] = skills
      .filter((skill) => skill.tools[tool].loads)
      .map(({ id }) => id)
      .sort();
    offered[tool] = (await ask(place, tool)).skills
      .filter(({ path }) => !liesInSkill(path))
      .flatMap(({ path }) => idOf(path, skills) ?? (others.some((top) => isNested(path, place.path(top))) ? [] : path))
      .sort();
  }
  expect.soft(offered, `what the clients offer, against status ${step}`).toEqual(predicted);
  return offered;
}

export const inEach = (tools, ids) => Object.fromEntries(tools.map((tool) => [tool, ids]));
