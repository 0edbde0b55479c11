import { readFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { hasEntry } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Entry } from '../formats/types.ts';
import { worktreesSharing } from '../git/checkout.ts';
import type { IgnoreRule, Repositories, Repository } from '../git/ignore-rules.ts';
import { ownRuleFiles } from '../observe/ignored.ts';
import { type Action, type EditFile, editFile } from '../plan/action.ts';
import { excludedPath, excludeEntry, excludeFile } from '../plan/git-files.ts';
import { isKeyPath, isSecretPath } from '../system/credentials.ts';
import { readText } from '../system/files.ts';
import { ancestors, isInside, placeIn, statsOf } from '../system/paths.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { ownReaders } from '../system/readers.ts';
import type { TreeCache } from '../trees/tree-cache.ts';
import { type Arrival, arrivalsOf, contentsOf, statsAfter, statsInPlace, type Transfer } from './transfers.ts';

const VERB = 'keep out of git';

interface Crossing extends Transfer {
  /** Absent if the content lies in no repository. */
  source?: Repository;
  target: Repository;
  arrivals: Arrival[];
}

/** A path that git has to be told to ignore before `action` makes it. */
export interface Exclusion {
  action: Action;
  target: Repository;
  path: string;
}

export type Refuse = (action: Action, problem: Problem) => void;

const bytesOf = (path: string): string | undefined => ifPossible(() => readFileSync(path, 'latin1'));

/** What git ignores of a transfer's content where it is now, unless the rule comes along in the content itself. */
function ignoredArrivals(crossing: Crossing, rules: ReadonlyMap<string, IgnoreRule>): Arrival[] {
  const { action, from, content, source, target, arrivals } = crossing;
  const comesAlong = ({ file }: IgnoreRule): boolean =>
    isInside(file, from) &&
    arrivals.some(({ path }) => join(from, path) === file) &&
    bytesOf(join(content, relative(from, file))) === bytesOf(file);
  const found: Arrival[] = [];
  for (const arrival of arrivals) {
    const path = join(from, arrival.path);
    const rule = rules.get(path);
    if (!rule?.ignores || comesAlong(rule) || source?.trackedIn(path).length) continue;
    if (found.some((above) => isInside(path, join(from, above.path)))) continue;
    // A folder that is there already goes on being shared; only what is new in it is kept out.
    const place = join(action.path, arrival.path);
    const isThere = statsInPlace(place)?.isDirectory() || target.trackedIn(place).length > 0;
    if (arrival.isFolder && !arrival.isJunk && isThere) continue;
    found.push(arrival);
  }
  return found;
}

/** Outside a repository nobody had a reason to ignore a secret, so its name and mode have to tell. */
function secretArrivals({ action, from, target, arrivals }: Crossing): Arrival[] {
  const copy = action.op === 'put' && action.content.kind === 'copy' ? action.content : undefined;
  // What we saved knows itself what git ignored of it.
  if (copy?.isPublished || action.verb === 'restore') return [];
  const isRenewal = action.op === 'put' && (!!action.record || !!copy?.readers);
  // A newer copy of a file that is there already exposes nothing new, and nor does a committed file that comes back.
  const isShared = (place: string): boolean => (statsInPlace(place) ? isRenewal : target.trackedIn(place).length > 0);
  const isSecret = (path: string): boolean => {
    const name = path || basename(from);
    const stats = isSecretPath(name) ? statsOf(placeIn(from, path)) : undefined;
    return stats !== undefined && (isKeyPath(name) || ownReaders(stats) === 'owner');
  };
  return arrivals.filter(({ path, isFolder }) => !isFolder && isSecret(path) && !isShared(join(action.path, path)));
}

function exposes({ source }: Crossing, from: string, path: string, cause: string, fix: string): Problem {
  const lead = source ? 'Git ignores this file, but' : 'This file has the name of a secret, and git';
  const message = `${lead} would commit it at ${path}, because ${cause}. So it stays.`;
  return { code: 'would-expose', severity: 'error', path: from, message, fix };
}

/** Without git's answer, any rule of the repository may cover the content. */
function silence({ from, arrivals }: Crossing, source: Repository): Problem | undefined {
  const folders = arrivals.flatMap(({ path, isFolder }) => (isFolder ? join(from, path) : []));
  const files = ownRuleFiles(source.checkout, [dirname(from), ...folders]);
  if (!files.some((file) => /^[^#\s]/m.test(bytesOf(file) ?? ''))) return undefined;
  return {
    code: 'git-silent',
    severity: 'error',
    path: from,
    message: 'Git does not say what it ignores here, so a private file could reach a commit from the new place.',
    fix: 'Install git, or mend what `git status` complains of, then run the command again.',
  };
}

/** Finds the exclude lines that the transfers need, and refuses a transfer for which no line is enough. */
export function findExclusions(
  repositories: Repositories,
  transfers: readonly Transfer[],
  refuse: Refuse,
  trees?: TreeCache,
): Exclusion[] {
  // A skill may be copied for several tools.
  const contents = new Map<string, Arrival[]>();
  const crossings = transfers.flatMap((transfer): Crossing[] => {
    const target = repositories.at(dirname(transfer.action.path));
    if (!target) return [];
    const source = repositories.at(dirname(transfer.from));
    const all = contents.get(transfer.from) ?? contentsOf(transfer.from, trees);
    contents.set(transfer.from, all);
    return [{ ...transfer, source, target, arrivals: arrivalsOf(transfer, all) }];
  });
  const asked = new Set<Arrival>();
  const isNew = (arrival: Arrival): boolean => !asked.has(arrival) && !!asked.add(arrival);
  const before = repositories.rulesFor(
    crossings.flatMap(({ from, source: repository, arrivals }) =>
      repository
        ? arrivals
            .filter(isNew)
            .map(({ path, isFolder }) => ({ path: placeIn(from, path), isFolder, isAsSeen: true, repository }))
        : [],
    ),
  );
  const privateIn = (crossing: Crossing): Arrival[] =>
    crossing.source ? ignoredArrivals(crossing, before) : secretArrivals(crossing);
  const ignored = crossings
    .filter(({ source }) => !source || before.size > 0)
    .flatMap((crossing) =>
      privateIn(crossing).map(({ path, isFolder }) => ({
        crossing,
        from: join(crossing.from, path),
        path: join(crossing.action.path, path),
        isFolder,
        repository: crossing.target,
      })),
    );
  const after = repositories.rulesFor(ignored);
  for (const crossing of crossings) {
    const problem = crossing.source?.isSilent ? silence(crossing, crossing.source) : undefined;
    if (problem) refuse(crossing.action, problem);
  }

  return ignored.flatMap(({ crossing, from, path }): Exclusion[] => {
    const { action, target } = crossing;
    const found = after.get(path);
    // A rule inside the replaced folder goes with it.
    const rule = found && !isInside(found.file, action.path) ? found : undefined;
    const isShared = target.trackedIn(path).length > 0 || (!found?.ignores && statsInPlace(path)?.isFile());
    if (isShared) {
      // Whoever puts a wholly ignored version in place of a shared one means its files to replace those.
      const isMeant = (before.get(crossing.from)?.ignores && statsInPlace(path)) || bytesOf(from) === bytesOf(path);
      if (!isMeant)
        refuse(action, exposes(crossing, from, path, 'that file is not ignored', 'Move one of the two files away.'));
      return [];
    }
    if (rule?.ignores) return [];
    if (!rule || basename(rule.file) !== '.gitignore') return [{ action, target, path }];
    const fix = 'Change that rule, or move the file away, then run the command again.';
    refuse(action, exposes(crossing, from, path, `${rule.file} has the rule "${rule.pattern}"`, fix));
    return [];
  });
}

const lineOf = ({ value }: Entry): string => value as string;

const isExcludeEdit = (action: Action): action is EditFile =>
  action.op === 'edit' && action.path.endsWith(`${sep}info${sep}exclude`);

/** One edit for each repository, less the lines that the actions add themselves. */
export function excludeEdits(exclusions: readonly Exclusion[], actions: readonly Action[]): EditFile[] {
  const planned = actions
    .filter(isExcludeEdit)
    .flatMap(({ path, changes }) => changes.map(({ edit }) => ({ path, edit })));
  const lines = new Set(planned.flatMap(({ path, edit }) => (edit.op === 'add' ? path + lineOf(edit.entry) : [])));
  const edits = new Map<string, EditFile>();
  for (const { action, target, path } of exclusions) {
    const { root } = target.checkout;
    const file = excludeFile(target.checkout);
    if (ancestors(path, root).some((above) => lines.has(file.path + lineOf(excludeEntry(root, above))))) continue;
    const entry = excludeEntry(root, path);
    lines.add(file.path + lineOf(entry));
    const edit = edits.get(file.path) ?? editFile(file, VERB, [], { personal: true });
    const about = { verb: VERB, subject: action.subject, personal: true };
    // The line is there but does not decide, so a later one overrules it.
    if (hasEntry(parseDocument(readText(file.path) ?? '', 'lines', file.path), entry))
      edit.changes.push({ ...about, edit: { op: 'drop', entry } });
    edit.changes.push({ ...about, edit: { op: 'add', entry } });
    edits.set(file.path, edit);
  }
  return [...edits.values()];
}

/** An undo takes out an exclude line only if what the line covers goes too, or another rule covers that. */
export function keepingNeededLines(repositories: Repositories, actions: readonly Action[], root: string): Action[] {
  const restored = new Set(actions.flatMap((action) => (action.op === 'edit' && action.exactly ? action.path : [])));
  const folders = new Set(
    actions.flatMap((action) => (action.op === 'move' ? [action.from, action.path] : action.path)),
  );
  return actions.flatMap((action): Action[] => {
    if (!isExcludeEdit(action) || action.verb !== 'restore') return [action];
    const places = [root, dirname(action.path), ...worktreesSharing(action.path), ...[...folders].map(dirname)];
    const near = places.map((folder) => repositories.at(folder));
    const users = [...new Set(near)].flatMap((one) =>
      one && excludeFile(one.checkout).path === action.path ? one : [],
    );
    const covered = users.flatMap((repository) =>
      action.changes.flatMap((change) => {
        const path = excludedPath(repository.checkout.root, lineOf(change.edit.entry));
        const stats = change.edit.op === 'drop' && !restored.has(path) ? statsAfter(actions, path) : undefined;
        return stats ? { change, repository, path, isFolder: stats.isDirectory() } : [];
      }),
    );
    const rules = repositories.rulesFor(covered);
    const needed = covered.filter(({ path }) => rules.get(path)?.file === action.path).map(({ change }) => change);
    if (needed.length === 0) return [action];
    const changes = action.changes.filter((change) => !needed.includes(change));
    return changes.length > 0 ? [{ ...action, changes, exactly: undefined }] : [];
  });
}
