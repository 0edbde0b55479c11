import * as fs from 'node:fs';
import { checkMirror, ensure } from '../check.js';
import { STORE } from '../project.js';

export const prints = (text) => (stdout) =>
  ensure(stdout.replace(/\s+/g, ' ').includes(text), `did not print "${text}"`);

export const editCopy = (project, { name }) =>
  fs.appendFileSync(project.path(`.claude/skills/${name}/SKILL.md`), 'An edit.\n');

export const checkSkill =
  (project, { name, path }) =>
  () => {
    for (const root of project.roots)
      checkMirror(project.path(`${STORE}/${path}`), project.path(`${root}/${name}`), project.mode);
  };

export const checkGone =
  (project, { name }) =>
  () => {
    for (const root of project.roots) ensure(!project.has(`${root}/${name}`), `${root}/${name} is still there`);
  };

/** Real skills may earn findings, which exit 1. Generated ones must not. */
export const findings = (project) => ({ exits: project.store.size ? [0] : [0, 1] });

export const countsAll = ({ store: { skills } }) =>
  prints(skills.length === 1 ? ' 1 skill ' : `${skills.length} skills`);
