import { dirname, resolve } from 'node:path';
import type { Setup } from '../plan/survey.ts';
import { pathsIn, textsOf } from '../store/references.ts';
import { isInside } from '../system/paths.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { commandFor, someOf } from '../system/words.ts';
import { readLock } from './lock-file.ts';

/** The places that a skill's relative paths name, whether they start at their own file or at the skill's top. */
function placesNamedIn(skill: string): string[] {
  return (ifPossible(() => textsOf(skill)) ?? []).flatMap((text) =>
    pathsIn(text).flatMap((path) => [resolve(dirname(text.file), path), resolve(skill, path)]),
  );
}

/** Warns of the skills that stay, and need files of a `leaving` skill from the same source. */
export function strandedBy({ site, scope, store }: Setup, leaving: readonly string[]): Problem[] {
  const { pins } = readLock(site.host, scope);
  const sources = new Set(leaving.flatMap((id) => pins.get(id)?.source ?? []));
  const staying = store.skills
    .filter(({ id }) => !leaving.includes(id) && sources.has(pins.get(id)?.source ?? ''))
    .map(({ id, real }) => ({ id, places: placesNamedIn(real) }));
  return leaving.flatMap((skill): Problem[] => {
    const path = store.byId.get(skill)?.real;
    const needers = path ? staying.filter(({ places }) => places.some((place) => isInside(place, path))) : [];
    const ids = needers.map(({ id }) => id);
    if (!path || ids.length === 0) return [];
    const message = `Files of "${skill}" are needed by ${someOf(ids)}, which may not work without them.`;
    const fix = `Keep it, or bring it back with ${commandFor('restore', skill)}.`;
    return [{ code: 'still-needed', severity: 'warning', path, skill, message, fix }];
  });
}
