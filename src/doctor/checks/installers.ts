import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { standardStore } from '../../config/layers.ts';
import type { Setup } from '../../plan/survey.ts';
import { realPlace, wayOf } from '../../system/paths.ts';
import type { Diagnosis } from '../diagnosis.ts';

const GENERATORS = [
  {
    marks: ['.ruler'],
    message: 'ruler treats .agents/skills as its output: `ruler apply` replaces every skill there with its own.',
    fix: "Keep the skills in one tool's care: turn off ruler's skills support, or keep .ruler/skills empty.",
  },
  {
    marks: ['rulesync.jsonc', '.rulesync'],
    message:
      'rulesync treats .agents/skills as its output: with `delete: true` it removes every skill that it did not write.',
    fix: 'Keep the skills in one tool\'s care: take "skills" out of rulesync\'s features.',
  },
];

/** Other programs that can empty the store, directly or through a root that is the store. */
export function checkInstallers({ scope, site, store, tools }: Setup): Diagnosis[] {
  const generators = GENERATORS.flatMap(({ marks, ...advice }): Diagnosis[] => {
    const path = marks.map((mark) => join(scope.root, mark)).find(existsSync);
    return path ? [{ code: 'other-installer', severity: 'warning', path, ...advice }] : [];
  });
  // A root by which the store is reached, as in a dotfiles repository, cannot go: every skill would go with it.
  const needed = [store.path, standardStore(scope)].flatMap((path) => wayOf(path));
  const linkedRoots = tools
    .filter(
      ({ tool, enabled, standing }) => enabled && standing === 'store' && !needed.includes(realPlace(tool.root(site))),
    )
    .map(
      ({ tool }): Diagnosis => ({
        code: 'root-is-store',
        severity: 'note',
        path: tool.root(site),
        tools: [tool.id],
        message: `This folder is the store itself, so whatever ${tool.label} or an installer writes or deletes here happens to the store.`,
        fix: 'If it is a link, remove it and run `skills-sync sync`, which links skill by skill.',
      }),
    );
  return [...generators, ...linkedRoots];
}
