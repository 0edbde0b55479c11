import { basename, join, relative, sep } from 'node:path';
import { hasEntry } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Claim } from '../plan/action.ts';
import type { Survey } from '../plan/survey.ts';
import { shellWord } from '../platform/quoting.ts';
import { journalFile, type Step } from '../state/journal.ts';
import { recentSteps } from '../state/recent-edits.ts';
import { scopeFolder } from '../state/state.ts';
import { askedOnce } from '../system/asked-once.ts';
import { isGone, listFolder, readText } from '../system/files.ts';
import { groupBy } from '../system/group.ts';
import { fromHome } from '../system/host.ts';
import { isInside, statsOf } from '../system/paths.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import { manifestFiles } from '../trees/manifest.ts';

const ATTRIBUTES = /^((create|modify|encrypted|external|exact|private|readonly|empty|executable)_)*/;

/** The name that an entry of chezmoi's source folder has in the home folder. Its links keep their prefix, and match nothing. */
const targetName = (name: string): string =>
  name
    .replace(ATTRIBUTES, '')
    .replace(/^dot_/, '.')
    .replace(/\.(tmpl|age|asc)$/, '');

/** Chezmoi changes such a file in its own way or not at all, so its copy says nothing of the result. */
const NOT_COPIED = /^(create|modify|encrypted)_|\.tmpl$/;

/** Returns a function that gives the entry in chezmoi's `source` folder for a path, if chezmoi manages that. */
function entryFinder(home: string, source: string): (path: string) => string | undefined {
  const entriesIn = askedOnce(
    (folder) =>
      new Map((ifPossible(() => listFolder(folder)) ?? []).map(({ name }) => [targetName(name), join(folder, name)])),
  );
  const entryOf = (folder: string | undefined, name: string): string | undefined =>
    folder && entriesIn(folder).get(name);
  return (path) => (isInside(path, home) ? relative(home, path).split(sep).reduce(entryOf, source) : undefined);
}

/** Those of the edited files in which chezmoi's copy disagrees on an entry that we wrote or took out. */
function outdatedCopies(
  entryOf: (path: string) => string | undefined,
  edits: readonly Pick<Claim, 'file' | 'entry'>[],
): string[] {
  return [...groupBy(edits, ({ file }) => file.path)].flatMap(([path, own]) => {
    const [copy, format] = [entryOf(path), own[0]?.file.format];
    if (!copy || !format || NOT_COPIED.test(basename(copy))) return [];
    const [theirs, ours] = [copy, path].map((one) => ifPossible(() => parseDocument(readText(one) ?? '', format, one)));
    return theirs && ours && own.some(({ entry }) => hasEntry(theirs, entry) !== hasEntry(ours, entry)) ? path : [];
  });
}

/** What a step took away and is still gone: its whole path, or the files that a folder's new version lacks. */
function removedBy(step: Step): string[] {
  const top = step.op === 'move' ? step.from : step.path;
  if (isGone(top)) return [top];
  if (step.op !== 'put' || step.before.kind !== 'content' || step.after.kind !== 'content') return [];
  return manifestFiles(step.before.manifest)
    .map(({ path }) => join(top, path))
    .filter(isGone);
}

/** At every `chezmoi apply`, chezmoi writes its own copy over what we have linked, edited or removed in what it manages. */
export function chezmoiProblems({ scope, site: { host }, places, claims, store, layers }: Survey): Problem[] {
  const source = join(host.env.XDG_DATA_HOME || join(host.home, '.local', 'share'), 'chezmoi');
  if (scope.kind !== 'user' || isGone(source)) return [];
  const entryOf = entryFinder(host.home, source);
  const steps = [...recentSteps(scopeFolder(host, scope))];
  const filled = places.flatMap(({ found, mirror }) => (found.kind !== 'source' && mirror.source ? mirror.path : []));
  const endOf = askedOnce((run) => statsOf(journalFile(run))?.mtimeMs ?? 0);
  const removed = steps.flatMap(({ step, run }) => {
    // Another machine must not lose a skill that has moved aside for this one's own choice.
    if (step.op === 'move' && layers.local?.switches.has(step.subject ?? '')) return [];
    // What chezmoi has gained since then is new, and comes from another machine.
    return removedBy(step).filter((path) => (statsOf(entryOf(path) ?? '')?.mtimeMs ?? Infinity) <= endOf(run));
  });
  const replaced = [...new Set([...filled.filter(entryOf), ...removed])];
  const edits = steps.flatMap(({ step }) =>
    step.op === 'edit' ? step.reversals.map(({ edit: { entry } }) => ({ file: step.file, entry })) : [],
  );
  const edited = outdatedCopies(entryOf, [...claims, ...edits]).filter((path) => !replaced.includes(path));

  const warning = (paths: string[], noun: string, fix: string): Problem[] => {
    const message = `Chezmoi manages ${plural(paths.length, noun)} that skills-sync has changed, so each \`chezmoi apply\` puts its old files back: ${someOf(paths.map((path) => fromHome(host, path)))}.`;
    return paths.length > 0 ? [{ code: 'chezmoi-restores', severity: 'warning', path: source, message, fix }] : [];
  };
  const command = (verb: string, paths: string[]): string => `\`chezmoi ${verb} ${paths.map(shellWord).join(' ')}\``;
  const agents = join(host.home, '.agents');
  const kept = isInside(store.path, agents) ? [agents] : [agents, store.path];
  return [
    ...warning(
      replaced,
      'place',
      `Have it keep the store instead: ${command('add', kept)}, then ${command('forget', replaced)}.`,
    ),
    ...warning(
      edited,
      'config file',
      `Look for secrets, and for switches meant for this machine alone, with ${command('diff', edited)}. If there are none, have it take each file whole with ${command('re-add', edited)}.`,
    ),
  ];
}
