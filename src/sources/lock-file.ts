import { join } from 'node:path';
import { lockPath, type Scope } from '../config/scope.ts';
import { withoutBom } from '../formats/read.ts';
import { hasConflictMarkers, type Sides, splitSides } from '../git/conflict-markers.ts';
import { unmergedVersions } from '../git/index-file.ts';
import { readHolding } from '../observe/holding.ts';
import type { Holding } from '../plan/action.ts';
import { scopeFolder } from '../state/state.ts';
import { readText } from '../system/files.ts';
import { expandPath, fromHome, type Host } from '../system/host.ts';
import { isInside, portablePath, realPath } from '../system/paths.ts';
import { Failure, ifPossible, outsideProject, type Problem, toProblem, UsageFailure } from '../system/problem.ts';
import { commandFor, someOf } from '../system/words.ts';
import type { ConfigFile } from '../tools/site.ts';
import { leavesItsProject } from '../tools/site.ts';
import { isSamePin, type Locked, type Pin, parseLock } from './lock-format.ts';
import { isGitUrl } from './spec.ts';

export interface LockFile extends Locked {
  file: ConfigFile;
  /** Undefined if there is no file. */
  text?: string;
  /** Set if the file has git's conflict markers. The pins are then those of both sides. */
  conflicted?: Holding;
}

function parseSides(texts: Sides<string> | undefined, path: string): Sides<Locked> | undefined {
  if (!texts) return undefined;
  const base = texts.base === undefined ? undefined : ifPossible(() => parseLock(texts.base, path));
  return ifPossible(() => ({ base, ours: parseLock(texts.ours, path), theirs: parseLock(texts.theirs, path) }));
}

/** Each skill gets the pin of the side that changed it. Where the base is unknown, no pin is dropped. */
function mergedLock(host: Host, text: string, path: string): Locked {
  const marked = parseSides(splitSides(withoutBom(text)), path);
  // Git's own versions are whole, and have the base. Only the file has what a person has settled since.
  const sides = parseSides(unmergedVersions(host, path), path) ?? marked;
  const refuse = (message: string, fix: string): Failure => new Failure({ code: 'lock-conflict', path, message, fix });
  if (!sides)
    throw refuse(
      'It has conflict markers, and its sides are not two valid locks.',
      'Correct it, or restore the file from git.',
    );
  const shown = marked ?? sides;
  const pins = new Map<string, Pin>();
  const rivals: string[] = [];
  for (const name of new Set([...shown.ours.pins.keys(), ...shown.theirs.pins.keys()])) {
    const { base, ours, theirs } = isSamePin(shown.ours.pins.get(name), shown.theirs.pins.get(name)) ? shown : sides;
    const [was, one, other] = [base, ours, theirs].map((side) => side?.pins.get(name));
    const pin = isSamePin(one, was) ? other : one;
    if (!isSamePin(pin, other) && !isSamePin(other, was)) rivals.push(`"${name}"`);
    if (pin) pins.set(name, pin);
  }
  if (rivals.length === 0) return { pins, unpinned: new Map([...shown.theirs.unpinned, ...shown.ours.unpinned]) };
  throw refuse(
    `Both sides of a merge changed the pin of ${someOf(rivals)}, in different ways.`,
    "At those pins, keep one side's lines and delete the markers. `skills-sync sync` then merges the rest.",
  );
}

function readLockFile(host: Host, file: ConfigFile): LockFile {
  const { path } = file;
  if (leavesItsProject(file)) throw new UsageFailure(outsideProject(path));
  const text = readText(path);
  if (!text || !hasConflictMarkers(text)) return { file, text, ...parseLock(text, path) };
  return { file, text, conflicted: readHolding(realPath(path)), ...mergedLock(host, text, path) };
}

export function readLock(host: Host, scope: Scope): LockFile {
  return readLockFile(host, { ...scope.configFile, path: lockPath(scope), format: 'json' });
}

/**
 * The pins as this machine last installed them. When a newer lock arrives without the store, these tell a skill that
 * is merely behind from one that was edited.
 */
export function readInstalled(host: Host, scope: Scope): LockFile {
  const file: ConfigFile = { path: join(scopeFolder(host, scope), 'installed.json'), format: 'json' };
  try {
    return readLockFile(host, file);
  } catch (error) {
    throw new Failure({ ...toProblem(error, file.path), fix: 'Delete this record, then run `skills-sync install`.' });
  }
}

export function notInstalled({ file }: LockFile, skill: string): Problem {
  const message = `"${skill}" is in the lock but not in the store.`;
  const fix = `Run \`skills-sync install\`, or drop the pin with ${commandFor('remove', skill)}.`;
  return { code: 'not-installed', severity: 'warning', path: file.path, skill, message, fix };
}

/** Spells a folder so that it is found on another machine too, where that can be done. */
export function portableSource(host: Host, scope: Scope, source: string): string {
  if (isGitUrl(source)) return source;
  if (scope.kind === 'project' && isInside(source, scope.root)) return `./${portablePath(scope.root, source)}`;
  return fromHome(host, source);
}

export function locateSource(host: Host, scope: Scope, source: string): string {
  return isGitUrl(source) ? source : realPath(expandPath(host, source, scope.root));
}
