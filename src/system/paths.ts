import type { Stats } from 'node:fs';
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { readLink } from '../platform/links.ts';
import { ifPossible } from './problem.ts';

const MAX_LINK_HOPS = 40;
/** A part that is empty, `.` or `..`. */
const NOT_NORMAL = /(^|[/\\])\.{0,2}($|[/\\])/;

/** Undefined for what is missing or cannot be looked at. A link is not followed. */
export function statsOf(path: string): Stats | undefined {
  return ifPossible(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** The text of a link, or undefined for anything else. */
export function linkText(path: string): string | undefined {
  return statsOf(path)?.isSymbolicLink() ? ifPossible(() => readLink(path)) : undefined;
}

/** Where a write to `path` would land: every link is followed, also when the end does not exist yet. */
export function realPath(path: string, hops = 0): string {
  try {
    // Asking first is much cheaper than the exception, and many paths are missing.
    if (existsSync(path)) return realpathSync.native(path);
  } catch {
    // It went away just now.
  }
  if (dirname(path) === path) return path;
  const place = realPlace(path, hops);
  const text = hops < MAX_LINK_HOPS ? linkText(place) : undefined;
  return text === undefined ? place : realPath(resolve(dirname(place), text), hops + 1);
}

/** The path with its parent resolved; a link at the end is not followed. */
export function realPlace(path: string, hops = 0): string {
  return join(realPath(dirname(path), hops), basename(path));
}

/** True for `folder` itself too. Both must be normalised. */
export function isInside(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** Whether a real path is the project's to touch. Git runs what lies under `.git`, so that never is. */
export function isProjectPath(real: string, root: string): boolean {
  return isInside(real, root) && !/(^|[/\\])\.git($|[/\\])/i.test(real.slice(root.length));
}

/** `start` and each folder above it, up to `last` or the top. */
export function ancestors(start: string, last?: string): string[] {
  const folders = [start];
  for (let folder = start; folder !== last && dirname(folder) !== folder; ) {
    folder = dirname(folder);
    folders.push(folder);
  }
  return folders;
}

/** A relative path with forward slashes, as git and committed files spell it. */
export function portablePath(from: string, to: string): string {
  // `relative` is slow, and most paths simply start with the folder.
  const rest = to.startsWith(from + sep) ? to.slice(from.length + 1) : '';
  return (NOT_NORMAL.test(rest) ? relative(from, to) : rest).replaceAll(sep, '/');
}

/** The place of a normal, portable path below `top`. `join` is slow for the thousands of paths of a first sync. */
export const placeIn = (top: string, path: string): string => (path ? top + sep + path.replaceAll('/', sep) : top);

/** Names that fold alike are one file on macOS and Windows. */
export function foldName(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

/** Each place that a path leads through, link by link. */
export function wayOf(path: string, passed: string[] = []): string[] {
  const place = realPlace(path);
  if (passed.includes(place)) return passed;
  const text = linkText(place);
  return text === undefined ? [...passed, place] : wayOf(resolve(dirname(place), text), [...passed, place]);
}
