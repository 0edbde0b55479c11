import { basename, join, relative, sep } from 'node:path';
import { hasEntry } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Claim } from '../plan/action.ts';
import type { Survey } from '../plan/survey.ts';
import { shellWord } from '../platform/quoting.ts';
import { askedOnce } from '../system/asked-once.ts';
import { listFolder, readText } from '../system/files.ts';
import { fromHome } from '../system/host.ts';
import { isInside } from '../system/paths.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';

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

/** At every `chezmoi apply`, chezmoi writes its own copy over each of our links and entries in what it manages. */
export function chezmoiProblems({ scope, site: { host }, places, claims, store }: Survey): Problem[] {
  if (scope.kind !== 'user') return [];
  const source = join(host.env.XDG_DATA_HOME || join(host.home, '.local', 'share'), 'chezmoi');
  const entryOf = entryFinder(host.home, source);
  const filled = places.flatMap(({ found, mirror }) =>
    found.kind !== 'source' && mirror.source && entryOf(mirror.path) ? mirror.path : [],
  );
  const copyOf = askedOnce((path) => {
    const [entry, format] = [entryOf(path), claims.find(({ file }) => file.path === path)?.file.format];
    if (!entry || !format || NOT_COPIED.test(basename(entry))) return undefined;
    return ifPossible(() => parseDocument(readText(entry) ?? '', format, entry));
  });
  const isLacking = ({ file, entry }: Claim): boolean => {
    const copy = copyOf(file.path);
    return copy !== undefined && !hasEntry(copy, entry) && !filled.includes(file.path);
  };
  const edited = [...new Set(claims.filter(isLacking).map(({ file }) => file.path))];
  const warning = (paths: string[], noun: string, fix: string): Problem[] => {
    const message = `Chezmoi manages ${plural(paths.length, noun)} that skills-sync writes too, so each \`chezmoi apply\` puts its old files back: ${someOf(paths.map((path) => fromHome(host, path)))}.`;
    return paths.length > 0 ? [{ code: 'chezmoi-restores', severity: 'warning', path: source, message, fix }] : [];
  };
  const command = (verb: string, paths: string[]): string => `\`chezmoi ${verb} ${paths.map(shellWord).join(' ')}\``;
  const agents = join(host.home, '.agents');
  const kept = isInside(store.path, agents) ? [agents] : [agents, store.path];
  return [
    ...warning(
      filled,
      'place',
      `Have it keep the store instead: ${command('add', kept)}, then ${command('forget', filled)}.`,
    ),
    ...warning(
      edited,
      'config file',
      `Look for secrets with ${command('diff', edited)}. If there are none, have it take each file whole with ${command('re-add', edited)}.`,
    ),
  ];
}
