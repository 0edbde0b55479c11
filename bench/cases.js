import * as fs from 'node:fs';
import { checkMirror, ensure } from './check.js';
import { CONFIG, STORE } from './project.js';

const prints = (text) => (stdout) => ensure(stdout.includes(text), `did not print "${text}"`);

const editCopy = (project, { name }) =>
  fs.appendFileSync(project.path(`.claude/skills/${name}/SKILL.md`), 'An edit.\n');

const checkSkill =
  (project, { name, path }) =>
  () => {
    for (const root of project.roots)
      checkMirror(project.path(`${STORE}/${path}`), project.path(`${root}/${name}`), project.mode);
  };

const checkGone =
  (project, { name }) =>
  () => {
    for (const root of project.roots) ensure(!project.has(`${root}/${name}`), `${root}/${name} is still there`);
  };

/** Real skills may earn findings, which exit 1. Generated ones must not. */
const findings = (project) => ({ exits: project.store.size ? [0] : [0, 1] });

/**
 * `on(project, skill)` gives a case's arguments and the untimed steps around it. A case finds the project in sync and
 * leaves it so. Those that never look at a mirror run in one mode only.
 */
export const CASES = {
  version: { modes: ['link'], on: () => ({ args: ['--version'], check: prints('.') }) },
  init: {
    on: (project) => ({
      args: ['init', '--yes', '--mode', project.mode],
      before() {
        project.reset();
        project.remove(CONFIG);
      },
      check: () => project.checkMirrors(),
    }),
  },
  'sync-first': {
    on: (project) => ({ args: ['sync'], before: () => project.reset(), check: () => project.checkMirrors() }),
  },
  'sync-idle': { on: (project, skill) => ({ args: ['sync'], check: checkSkill(project, skill) }) },
  'sync-repair': {
    on: (project, skill) => ({
      args: ['sync'],
      before: () => project.remove(`.claude/skills/${skill.name}`),
      check: checkSkill(project, skill),
    }),
  },
  'sync-edit': {
    modes: ['copy'],
    on: (project, skill) => ({
      args: ['sync'],
      before: () => fs.appendFileSync(project.path(`${STORE}/${skill.path}/SKILL.md`), 'An edit.\n'),
      check: checkSkill(project, skill),
    }),
  },
  'sync-check': { on: () => ({ args: ['sync', '--check'] }) },
  status: { on: (project) => ({ args: ['status'], ...findings(project), check: prints('claude') }) },
  'status-json': {
    on: (project) => ({
      args: ['status', '--json'],
      ...findings(project),
      check: (stdout) => ensure(JSON.parse(stdout).skills.length === project.store.skills.length, 'left skills out'),
    }),
  },
  diff: {
    modes: ['copy'],
    on: (project, skill) => ({
      args: ['diff'],
      exits: [0, 1],
      before: () => editCopy(project, skill),
      check: prints('An edit.'),
      after: () => project.cli('resolve', skill.name, '--keep', 'store'),
    }),
  },
  resolve: {
    modes: ['copy'],
    on: (project, skill) => ({
      args: ['resolve', skill.name, '--keep', 'store'],
      before: () => editCopy(project, skill),
      check: checkSkill(project, skill),
    }),
  },
  disable: {
    on: (project, skill) => ({
      args: ['disable', skill.name],
      check: checkGone(project, skill),
      after: () => project.cli('enable', skill.name),
    }),
  },
  enable: {
    on: (project, skill) => ({
      args: ['enable', skill.name],
      before: () => project.cli('disable', skill.name),
      check: checkSkill(project, skill),
    }),
  },
  undo: {
    on: (project, skill) => ({
      args: ['undo', '--yes'],
      before: () => project.cli('disable', skill.name),
      check: checkSkill(project, skill),
    }),
  },
  history: { modes: ['link'], on: () => ({ args: ['history'], check: prints('sync') }) },
  adopt: {
    on: (project) => ({
      args: ['adopt', '--yes'],
      before: () =>
        project.write('.claude/skills/stray/SKILL.md', '---\nname: stray\ndescription: Use for strays.\n---\n'),
      check: checkSkill(project, { name: 'stray', path: 'stray' }),
      after() {
        project.remove(`${STORE}/stray`);
        project.cli('sync');
      },
    }),
  },
};
