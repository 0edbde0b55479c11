import { switchOf } from '../config/switches.ts';
import type { Setup, Survey } from '../plan/survey.ts';
import { commandFor, someOf } from '../system/words.ts';
import { wrap } from './text.ts';

/** Says which of these new skills a profile keeps off. */
export function leftOutOfProfile({ layers, tools }: Setup, skills: readonly string[]): string[] {
  const off = skills.flatMap((skill) => {
    const profile = tools
      .map(({ tool, enabled }) => enabled && switchOf(layers, skill, tool.id).by?.profile)
      .find(Boolean);
    return profile ? { skill, profile } : [];
  });
  const [first] = off;
  if (!first) return [];
  const names = someOf(
    off.map(({ skill }) => skill),
    3,
  );
  return wrap(
    `The profile "${first.profile}" keeps ${names} off. You can still run ${commandFor('enable', first.skill)}.`,
    '',
  );
}

/** Says which of these new items a tool does not get, because they would have more power there. */
export function withheldLines({ items, tools }: Survey, ids: ReadonlySet<string | undefined>): string[] {
  const withheld = items.flatMap(({ id, cells }) =>
    cells.flatMap(({ tool, state, isOptIn }) => (ids.has(id) && isOptIn && state === 'off' ? { id, tool } : [])),
  );
  const [first] = withheld;
  if (!first) return [];
  const labels = tools.flatMap(({ tool }) => (withheld.some((one) => one.tool === tool.id) ? tool.label : []));
  const names = someOf([...new Set(withheld.map(({ id }) => id))], 1);
  return wrap(`Not switched on in ${labels.join(' or ')}: ${names}. See ${commandFor('why', first.id)}.`, '');
}
