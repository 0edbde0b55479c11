import { join } from 'node:path';
import { findCheckout } from '../git/checkout.ts';
import { type Action, editFile } from '../plan/action.ts';
import { excludeEntry } from '../plan/git-files.ts';
import { Failure } from '../system/problem.ts';
import { someOf } from '../system/words.ts';
import { isOmitted } from '../trees/manifest.ts';
import { levelsOf, pathIn } from '../trees/tree.ts';
import { ignoredFiles, ruleFolderOf } from './ignored-files.ts';
import type { OwnParcel, Parcel } from './parcels.ts';
import type { Round } from './round.ts';

/** A pull moves a skill to `movedTo`, or gives it the files that are staged in `content`. */
type Change = { movedTo: string } | { content: string };

/** The files that only this machine has, that git ignores now, and that it would not ignore after the change. */
async function uncovered(round: Round, here: OwnParcel, base: Parcel | undefined, change: Change): Promise<string[]> {
  const { survey, repository } = round;
  const own = [...here.files.keys()].filter((path) => !base?.files.has(path));
  if (own.length === 0) return [];
  const byOwnRules = await repository.ignoredBelow(here.real, own);
  if ('content' in change) {
    const later = new Set(byOwnRules.length > 0 ? await repository.ignoredBelow(change.content, byOwnRules) : []);
    return byOwnRules.filter((path) => !later.has(path));
  }
  const ignored = await ignoredFiles(survey, repository, [here, { ...here, real: change.movedTo }]);
  for (const path of byOwnRules) ignored.add(pathIn(change.movedTo, path));
  return own.filter((path) => ignored.has(pathIn(here.real, path)) && !ignored.has(pathIn(change.movedTo, path)));
}

/** Names a folder instead of its files, where it holds no others. */
function byFolder(paths: readonly string[], { files }: Parcel): Set<string> {
  const named = new Set(paths);
  const others = [...files.keys()].filter((path) => !named.has(path));
  return new Set(
    paths.flatMap((path) => levelsOf(path).find((top) => !others.some((one) => isOmitted(one, [top]))) ?? []),
  );
}

/**
 * The edit that keeps a skill's ignored files ignored through another machine's change, so that no later push sends
 * them. In a repository of the user's own, the guard of all actions sees to that.
 */
export async function keepingIgnored(
  round: Round,
  here: OwnParcel,
  base: Parcel | undefined,
  change: Change,
): Promise<Action[]> {
  if (here.files.has('') || findCheckout(here.real)) return [];
  const paths = [...byFolder(await uncovered(round, here, base, change), here)];
  if (paths.length === 0) return [];
  const place = 'movedTo' in change ? change.movedTo : here.real;
  const folder = ruleFolderOf(round.survey, place);
  if (folder === undefined) {
    const message = `The remote's change was not taken, because git would no longer ignore ${someOf(paths)}.`;
    const fix = 'Move that out of the skill, or have your global git ignore file cover it. Then pull again.';
    throw new Failure({ code: 'would-expose', path: here.place, message, fix });
  }
  const edits = paths.map((path) => ({ op: 'add', entry: excludeEntry(folder, join(place, path)) }) as const);
  const file = { path: join(folder, '.gitignore'), format: 'lines' } as const;
  return [editFile(file, 'keep out of git', edits, { subject: here.subject })];
}
