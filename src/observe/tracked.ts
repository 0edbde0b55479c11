import { basename, dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch/posix.js';
import { Repositories, type Repository, type Spot } from '../git/ignore-rules.ts';
import { linksRefused, linkType } from '../platform/links.ts';
import { textsOf } from '../store/references.ts';
import { readText } from '../system/files.ts';
import { ancestors, isInside, portablePath, statsOf } from '../system/paths.ts';
import { Failure, ifPossible, type Problem } from '../system/problem.ts';
import type { Site } from '../tools/site.ts';
import { JUNK } from '../trees/junk.ts';
import { listTree } from '../trees/tree.ts';

/** A word with a dot or a slash in it, such as `.env`, `keys/api.pem` or `output/`. */
const FILE_NAME = /[\w.-]{0,80}[./][\w./-]{0,200}/g;

/** Marks a file that people copy and fill in, as in `.env.example` or `config.sample.json`. */
const SAMPLE_MARK = /[._-](example|sample|template|dist)(?=\.\w+$|$)/;

const isJunk = (path: string): boolean =>
  path.split('/').some((name) => JUNK.has(name) || /\.py\W?co?d?\W?$/.test(name));

/** A committed rule that is about this very folder, such as `.claude/skills/deploy/.env`, and not about any folder. */
function ruleNaming({ checkout }: Repository, folder: string, tracked: readonly string[]): string | undefined {
  const patternsIn = (file: string): string[] =>
    (ifPossible(() => readText(file)) ?? '')
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => /^[^#!]/.test(line) && !isJunk(line));
  const [own] = tracked.filter((file) => basename(file) === '.gitignore').flatMap(patternsIn);
  if (own) return own;
  for (const above of ancestors(dirname(folder), checkout.root)) {
    const name = portablePath(above, folder);
    const rule = patternsIn(join(above, '.gitignore')).find((pattern) => {
      const parts = pattern.split('/').filter(Boolean);
      return parts.some((_, count) => {
        const start = parts.slice(0, count).join('/');
        const isAboutIt = /[^*/]/.test(start) || (start === '*' && above !== checkout.root);
        return isAboutIt && picomatch(start, { dot: true, noextglob: true, nobrace: true })(name);
      });
    });
    if (rule) return rule;
  }
  return undefined;
}

/** The folder, the files that it has or has samples of, and those that its texts mention. */
function spotsOf(folder: string): Spot[] {
  const own = ifPossible(() => listTree(folder).entries) ?? [];
  const words = (ifPossible(() => textsOf(folder)) ?? []).flatMap(({ text }) =>
    text.includes('\0') ? [] : (text.match(FILE_NAME) ?? []),
  );
  const mentioned = words.flatMap((word) => {
    const name = word.replace(/\.+$/, '').replace(/^\.?\/+/, '');
    return /\w/.test(name) && /[./]/.test(name) && !name.includes('..') && !isJunk(name) ? [name, basename(name)] : [];
  });
  return [
    ...own.map(({ path, stats }) => ({ path: join(folder, path), isFolder: stats.isDirectory() })),
    ...own.flatMap(({ path }) => (SAMPLE_MARK.test(path) ? { path: join(folder, path.replace(SAMPLE_MARK, '')) } : [])),
    ...[...new Set(mentioned)].map((name) => ({ path: resolve(folder, name), isFolder: name.endsWith('/') })),
  ];
}

export interface KeepingRule {
  pattern: string;
  /** It lets the folder in, but not a link in its place. */
  ignoresLink?: boolean;
}

/**
 * The committed folders among these in which teammates may keep ignored files, each with the rule that suggests it.
 * When a pull turns such a folder into a link, git deletes those files without a word. A folder is also kept if git
 * would ignore its link.
 */
export function foldersToKeep(repositories: Repositories, folders: readonly string[]): Map<string, KeepingRule> {
  const kept = new Map<string, KeepingRule>();
  const links: (Spot & { repository: Repository })[] = [];
  const questions = folders.flatMap((folder) => {
    const repository = statsOf(folder)?.isDirectory() ? repositories.at(dirname(folder)) : undefined;
    const tracked = repository?.trackedIn(folder).filter((file) => file !== folder) ?? [];
    if (!repository || tracked.length === 0) return [];
    const rule = ruleNaming(repository, folder, tracked);
    if (rule) kept.set(folder, { pattern: rule });
    else links.push({ path: folder, repository });
    return rule ? [] : spotsOf(folder).map((spot) => ({ ...spot, repository, folder }));
  });
  const rules = repositories.rulesFor(questions);
  for (const { path, folder } of questions) {
    const rule = rules.get(path);
    if (rule?.ignores && !kept.has(folder)) kept.set(folder, { pattern: rule.pattern });
  }
  for (const [folder, { ignores, pattern }] of repositories.rulesFor(links))
    if (ignores && !kept.has(folder)) kept.set(folder, { pattern, ignoresLink: true });
  return kept;
}

export const MOVE_BY_HAND =
  'Once everyone has saved those files, move the folder with `git mv`, adapt the rule, and run the command again.';

export function pullWouldDelete(path: string, { pattern, ignoresLink }: KeepingRule, fix: string): Problem {
  const cause = ignoresLink
    ? `Git would ignore a link in its place ("${pattern}"), so clones would have nothing here.`
    : `Teammates may keep files in it that git ignores ("${pattern}"), and pulling a link in its place would delete them.`;
  return { code: 'folder-kept', severity: 'warning', path, message: `This stays a real folder. ${cause}`, fix };
}

/** The moves that would take a tracked file to where git ignores it, by `from`. With `asLink`, just a link arrives. */
export function untrackingMoves(
  repositories: Repositories,
  moves: readonly { from: string; path: string; asLink?: boolean }[],
): Map<string, Problem> {
  const files = moves.flatMap(({ from, path, asLink }) => {
    const [source, target] = [from, path].map((place) => repositories.at(dirname(place)));
    const tracked = target ? (source?.trackedIn(from) ?? []) : [];
    if (!source || !target || tracked.length === 0) return [];
    const arriving = asLink ? [from] : tracked;
    return arriving.map((file) => ({ from, file, source, target, path: join(path, relative(from, file)) }));
  });
  const rules = repositories.rulesFor(
    files.flatMap(({ file, source, path, target }) => [
      { path: file, repository: source },
      { path, repository: target },
    ]),
  );
  const problems = new Map<string, Problem>();
  for (const { from, file, path, target } of files) {
    // An ignore file in the folder moves with it, and still covers a file that was added by force.
    const own = rules.get(file);
    const rule = own?.ignores && isInside(own.file, from) ? own : rules.get(path);
    if (!rule?.ignores || problems.has(from) || target.trackedIn(path).length > 0) continue;
    problems.set(from, {
      code: 'would-untrack',
      severity: 'warning',
      path: from,
      message: `This is committed, and git would ignore ${path}. It stays where it is, so that clones keep it.`,
      fix: `Change the rule "${rule.pattern}" in ${rule.file}, then run the command again.`,
    });
  }
  return problems;
}

/** Throws if no link can be made, or git would lose something, when all that `folder` holds moves to `target`, and a link takes its place. */
export function refuseLinking({ host, project }: Site, folder: string, target: string): void {
  if (linkType() === 'none' || (project && linkType() === 'junction')) throw linksRefused(folder);
  const repositories = new Repositories(host);
  const rule = project && foldersToKeep(repositories, [folder]).get(folder);
  const problem =
    untrackingMoves(repositories, [{ from: folder, path: target }]).get(folder) ??
    (rule && pullWouldDelete(folder, rule, MOVE_BY_HAND));
  if (!problem) return;
  const { severity: _, ...details } = problem;
  throw new Failure(details);
}
