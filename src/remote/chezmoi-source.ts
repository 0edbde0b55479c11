import { basename, dirname, join, relative, sep } from 'node:path';
import { hasEntry } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Claim } from '../plan/action.ts';
import { askedOnce } from '../system/asked-once.ts';
import { isGone, listFolder, readText } from '../system/files.ts';
import { groupBy } from '../system/group.ts';
import type { Host } from '../system/host.ts';
import { ancestors, isInside, portablePath, statsOf } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';

const ATTRIBUTES = /^((create|modify|encrypted|external|exact|private|readonly|empty|executable)_)*/;

/** The name that an entry of chezmoi's source folder has in the home folder. Its links keep their prefix, and match nothing. */
const targetName = (name: string): string =>
  name
    .replace(ATTRIBUTES, '')
    .replace(/^dot_/, '.')
    .replace(/\.(tmpl|age|asc)$/, '');

/**
 * Entries that say nothing of what their place will hold: chezmoi's own files, links, scripts and orders to remove, and
 * the files that it changes in its own way or not at all.
 */
const NOT_COPIED = /^\.|^(symlink|run|remove|literal|create|modify|encrypted)_|\.tmpl$/;

/** What chezmoi would write, as far as its source folder shows that. Running it would run the user's templates. */
export class ChezmoiSource {
  readonly folder: string;
  private readonly home: string;
  /** A folder's entries, by the names that they have in the home folder. */
  private readonly entriesIn = askedOnce(
    (folder) =>
      new Map((ifPossible(() => listFolder(folder)) ?? []).map(({ name }) => [targetName(name), join(folder, name)])),
  );

  constructor({ home, env }: Host) {
    this.home = home;
    this.folder = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'chezmoi');
  }

  /** The entry for a path, if chezmoi manages that. */
  entryOf(path: string): string | undefined {
    const step = (folder: string | undefined, name: string): string | undefined =>
      folder && this.entriesIn(folder).get(name);
    return isInside(path, this.home) ? relative(this.home, path).split(sep).reduce(step, this.folder) : undefined;
  }

  private missingBelow(path: string, entry: string | undefined): string[] {
    if (!entry || NOT_COPIED.test(basename(entry))) return [];
    if (isGone(path)) return [path];
    if (statsOf(entry)?.isFile()) return [];
    return [...this.entriesIn(entry)].flatMap(([name, inner]) => this.missingBelow(join(path, name), inner));
  }

  /** What chezmoi has at or below these paths and this machine lacks. A missing folder stands for all that it holds. */
  missing(paths: readonly string[]): string[] {
    const ignored = new Set(ifPossible(() => readText(join(this.folder, '.chezmoiignore')))?.match(/\S(.*\S)?/g));
    const isIgnored = (path: string): boolean =>
      ancestors(path, this.home).some((one) => ignored.has(portablePath(this.home, one)));
    const found = new Set(paths.flatMap((path) => this.missingBelow(path, this.entryOf(path))));
    return [...found].filter((path) => !isIgnored(path) && !found.has(dirname(path)));
  }

  /** The files in which chezmoi's copy and the home folder's disagree on one of these entries. */
  outdated(entries: readonly Pick<Claim, 'file' | 'entry'>[]): string[] {
    return [...groupBy(entries, ({ file }) => file.path)].flatMap(([path, own]) => {
      const [copy, format] = [this.entryOf(path), own[0]?.file.format];
      if (!copy || !format || NOT_COPIED.test(basename(copy)) || isGone(path)) return [];
      const [theirs, ours] = [copy, path].map((one) =>
        ifPossible(() => parseDocument(readText(one) ?? '', format, one)),
      );
      return theirs && ours && own.some(({ entry }) => hasEntry(theirs, entry) !== hasEntry(ours, entry)) ? path : [];
    });
  }
}
