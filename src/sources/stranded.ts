import type { Setup } from '../plan/survey.ts';
import type { Problem } from '../system/problem.ts';
import { commandFor, someOf } from '../system/words.ts';
import { readLock } from './lock-file.ts';
import { pathsBeside } from './mentions.ts';

/** Warns of the skills that stay, and need files of a `leaving` skill from the same source. */
export function strandedBy({ site, scope, store }: Setup, leaving: readonly string[]): Problem[] {
  const { pins } = readLock(site.host, scope);
  const sources = new Set(leaving.flatMap((id) => pins.get(id)?.source ?? []));
  const staying = store.skills
    .filter(({ id }) => !leaving.includes(id) && sources.has(pins.get(id)?.source ?? ''))
    .map((skill) => ({ id: skill.id, named: [...pathsBeside(skill)] }));
  return leaving.flatMap((skill): Problem[] => {
    const path = store.byId.get(skill)?.path;
    const needers = staying.flatMap(({ id, named }) => (named.some((one) => one.startsWith(`${skill}/`)) ? id : []));
    if (!path || needers.length === 0) return [];
    const message = `Files of "${skill}" are needed by ${someOf(needers)}, which may not work without them.`;
    const fix = `Keep it, or bring it back with ${commandFor('restore', skill)}.`;
    return [{ code: 'still-needed', severity: 'warning', path, skill, message, fix }];
  });
}
