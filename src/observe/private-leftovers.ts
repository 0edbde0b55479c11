import type { Claim } from '../plan/action.ts';
import { excludedPath, excludeFile } from '../plan/git-files.ts';
import type { Place } from '../plan/survey.ts';
import { statsOf } from '../system/paths.ts';
import type { Observer } from './observer.ts';

/**
 * The copies that we keep out of git and no longer manage, because their item is gone or faulty. One that stays, for
 * example because it was edited, still holds private text.
 */
export function privateLeftovers(
  { setup, state, files }: Observer,
  own: readonly Claim[],
  places: readonly Place[],
): string[] {
  const { checkout, localFile } = setup.scope;
  if (!checkout) return [];
  const { path: excludePath } = excludeFile(checkout);
  const paths = own.flatMap(({ file, entry }) =>
    file.path === excludePath ? excludedPath(checkout.root, entry.value as string) : [],
  );
  if (paths.length === 0) return [];
  const managed = new Set(places.flatMap(({ mirror }) => (mirror.source && mirror.want !== 'none' ? mirror.path : [])));
  const isConfig = (path: string): boolean => files.byPath.has(path) || path === localFile?.path;
  // A folder where we had only a link is somebody's own skill.
  const holdsCopy = (path: string): boolean => {
    const stats = statsOf(path);
    return stats?.isDirectory() ? state.copies[path] !== undefined : stats?.isFile() === true;
  };
  return paths.filter((path) => !managed.has(path) && !isConfig(path) && holdsCopy(path));
}
