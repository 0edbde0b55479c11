import { isAbsolute, join } from 'node:path';
import * as v from 'valibot';
import { lockPath, type Scope } from '../config/scope.ts';
import { equalValues } from '../formats/entries.ts';
import { parseDocument, withoutBom } from '../formats/read.ts';
import type { Value } from '../formats/types.ts';
import { tableOf } from '../formats/values.ts';
import { hasConflictMarkers, type Sides, splitSides } from '../git/conflict-markers.ts';
import { unmergedVersions } from '../git/index-file.ts';
import { readHolding } from '../observe/holding.ts';
import type { Action, EntryChange, Holding } from '../plan/action.ts';
import { scopeFolder } from '../state/state.ts';
import { readText } from '../system/files.ts';
import { expandPath, fromHome, type Host } from '../system/host.ts';
import { isInside, portablePath, realPath } from '../system/paths.ts';
import { Failure, ifPossible, outsideProject, type Problem, toProblem, UsageFailure } from '../system/problem.ts';
import { withoutCredentials } from '../system/secrets.ts';
import { commandFor, someOf } from '../system/words.ts';
import type { ConfigFile } from '../tools/site.ts';
import { leavesItsProject } from '../tools/site.ts';
import type { LastPin } from '../versions/catalog.ts';
import { type Fingerprints, sortedByPath } from './content.ts';
import { isPlainPath, isSkillName } from './refusals.ts';
import { isArchive, isGitUrl, isRef, sourceKey } from './spec.ts';

const LOCK_VERSION = 1;

/** Which of a source's skills a person asked for. */
export interface Wish {
  skill?: string[];
  exclude?: string[];
  plugin?: string[];
}

/** Where an item was taken from, and what it held then. */
export interface Provenance {
  /** A git URL, or a folder that starts with "./", "../", "~/" or the root. */
  source: string;
  /** The item's folder or file in the source; "." for the top. */
  path: string;
  digest: string;
}

/** One version of one upstream skill. */
export interface Pin extends Provenance {
  /** What `update` follows. A plain folder has no ref and no commit. */
  ref?: string;
  commit?: string;
  /** The name that was written into its frontmatter. */
  as?: string;
  /** Set if it holds files from elsewhere in its source, or lacks the other skills below it. */
  completed?: true;
  /** Which of the skills that the source gains `update` offers. */
  follow?: Wish & { below?: string };
  files: Fingerprints;
}

type Pins = ReadonlyMap<string, Pin>;

/** Entries by item id. Those that are undefined are to be dropped. */
type Wanted<Entry> = ReadonlyMap<string, Entry | undefined>;

interface Locked {
  pins: Pins;
  /** The items that came with a plugin and have no pin, by id. */
  unpinned: ReadonlyMap<string, Provenance>;
}

export interface LockFile extends Locked {
  file: ConfigFile;
  /** Undefined if there is no file. */
  text?: string;
  /** Set if the file has git's conflict markers. The pins are then those of both sides. */
  conflicted?: Holding;
}

function text(isValid: (value: string) => boolean, expected: string): v.GenericSchema<string> {
  return v.pipe(v.string(`must be ${expected}`), v.check(isValid, `must be ${expected}`));
}

const AN_OBJECT = 'must be an object';

function isSource(source: string): boolean {
  if (isGitUrl(source)) return source === withoutCredentials(source);
  return /^(\.\.?|~)(\/|$)/.test(source) || (isAbsolute(source) && !/^[/\\]{2}/.test(source));
}

const names = v.optional(v.array(v.string('must be a text'), 'must be a list'));
const folder = text((path) => path === '.' || isPlainPath(path), 'a folder inside the source');
const provenance = {
  source: text(isSource, 'a git URL without credentials, or a folder'),
  path: folder,
  digest: text((digest) => /^sha256:[\da-f]{64}$/.test(digest), '"sha256:" and 64 hex digits'),
};

export const pinSchema = v.pipe(
  v.strictObject(
    {
      ...provenance,
      ref: v.optional(text(isRef, 'a branch, tag or commit')),
      commit: v.optional(text((id) => /^([\da-f]{40}|[\da-f]{64})$/.test(id), 'a full commit id')),
      as: v.optional(text(isSkillName, 'a plain folder name')),
      completed: v.optional(v.literal(true, 'must be true')),
      follow: v.optional(
        v.strictObject({ skill: names, exclude: names, plugin: names, below: v.optional(folder) }, 'is unknown'),
      ),
      files: tableOf(
        text((fingerprint) => /^[fxl] [\da-f]{40}$/.test(fingerprint), 'f, x or l, and a blob id'),
        text(isPlainPath, 'a path inside the skill'),
        AN_OBJECT,
      ),
    },
    'is missing, misplaced or unknown',
  ),
  v.check(
    ({ source, ref, commit }) => (ref && commit ? true : !ref && !commit && (!isGitUrl(source) || isArchive(source))),
    'must have both a ref and a commit',
  ),
);

const lockSchema = v.strictObject(
  {
    version: v.literal(LOCK_VERSION, `must be ${LOCK_VERSION}`),
    // Undoing the first pin takes the empty table with it.
    skills: v.optional(tableOf(pinSchema, text(isSkillName, 'a plain folder name'), AN_OBJECT), {}),
    unpinned: v.optional(
      tableOf(v.strictObject(provenance, 'is missing or unknown'), text(isPlainPath, "an item's id"), AN_OBJECT),
      {},
    ),
  },
  'is missing or unknown',
);

/** A lock may come from a cloned repository, so each field is checked before git or the file system sees it. */
export function parseLock(text: string | undefined, path: string): Locked {
  if (!text?.trim()) return { pins: new Map(), unpinned: new Map() };
  const document = parseDocument(text, 'json', path);
  if (typeof document.version === 'number' && document.version > LOCK_VERSION) {
    const message = `A newer skills-sync wrote this file (format ${document.version}).`;
    throw new UsageFailure({ code: 'bad-lock', path, message, fix: 'Upgrade skills-sync.' });
  }
  const result = v.safeParse(lockSchema, document, { abortEarly: true });
  if (result.success) return { pins: result.output.skills, unpinned: result.output.unpinned };
  const [issue] = result.issues;
  const message = `${v.getDotPath(issue)} ${issue.message}.`;
  throw new UsageFailure({ code: 'bad-lock', path, message, fix: 'Correct it, or restore the file from git.' });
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

export function pinValue({ source, path, ref, commit, as, completed, follow, digest, files }: Pin): Value {
  return {
    source,
    path,
    ...(ref && commit && { ref, commit }),
    ...(as && { as }),
    ...(completed && { completed }),
    ...(follow && { follow: Object.fromEntries(Object.entries(follow).filter(([, value]) => value)) }),
    digest,
    files: Object.fromEntries(sortedByPath(files)),
  };
}

export function isSamePlace(a: Pick<Pin, 'source' | 'path'>, b: Pick<Pin, 'source' | 'path'>): boolean {
  return sourceKey(a.source) === sourceKey(b.source) && a.path === b.path;
}

export function isSamePin(a: Pin | undefined, b: Pin | undefined): boolean {
  return equalValues(a && pinValue(a), b && pinValue(b));
}

const provenanceValue = ({ source, path, digest }: Provenance): Value => ({ source, path, digest });

function tableValue<Entry>(entries: Wanted<Entry>, valueOfOne: (entry: Entry) => Value): Value {
  return Object.fromEntries(sortedByPath(entries).flatMap(([id, entry]) => (entry ? [[id, valueOfOne(entry)]] : [])));
}

export function lockText(pins: Wanted<Pin>, unpinned: Wanted<Provenance> = new Map()): string {
  const others = [...unpinned.values()].some(Boolean) ? tableValue(unpinned, provenanceValue) : undefined;
  return `${JSON.stringify({ version: LOCK_VERSION, skills: tableValue(pins, pinValue), unpinned: others }, null, 2)}\n`;
}

/**
 * The action that sets these entries. The file is written sorted and without dates, so that it changes only when an
 * entry does. Each change is named, so that `undo` can later take back one item's alone.
 */
function pinEdits(lock: LockFile, verb: string, pins: Wanted<Pin>, unpinned: Wanted<Provenance> = new Map()): Action[] {
  const changesIn = <Entry>(
    table: string,
    old: Wanted<Entry>,
    wanted: Wanted<Entry>,
    valueOfOne: (entry: Entry) => Value,
  ): EntryChange[] =>
    [...wanted].flatMap(([subject, entry]) => {
      const [was, value] = [old.get(subject), entry].map((one) => one && valueOfOne(one));
      if (equalValues(was, value)) return [];
      return {
        verb,
        subject,
        edit: { op: entry ? 'add' : 'drop', entry: { at: [table, subject], value: value ?? null } },
      };
    });
  const changes = [
    ...changesIn('skills', lock.pins, pins, pinValue),
    ...changesIn('unpinned', lock.unpinned, unpinned, provenanceValue),
  ];
  if (changes.length === 0 && !lock.conflicted) return [];
  const withOwnLineEnds = (text: string): string => text.replaceAll('\n', lock.text?.includes('\r\n') ? '\r\n' : '\n');
  const { file, text: ifText, conflicted: expect } = lock;
  const text = withOwnLineEnds(lockText(new Map([...lock.pins, ...pins]), new Map([...lock.unpinned, ...unpinned])));
  const content = { kind: 'file', text } as const;
  if (expect) return [{ op: 'put', verb: 'merge lock', path: realPath(file.path), expect, content, inPlace: true }];
  const initial = withOwnLineEnds(lockText(new Map()));
  return [{ op: 'edit', verb, path: file.path, file, changes, initial, exactly: { ifText, text } }];
}

/** The lock comes last: until it has changed, the same command finds the work unfinished. */
export function pinActions(host: Host, scope: Scope, pins: Wanted<Pin>, unpinned?: Wanted<Provenance>): Action[] {
  const verb = [...pins.values(), ...(unpinned?.values() ?? [])].some(Boolean) ? 'pin' : 'unpin';
  return [
    ...pinEdits(readInstalled(host, scope), 'note version', pins),
    ...pinEdits(readLock(host, scope), verb, pins, unpinned),
  ];
}

/**
 * Gives removed skills their pins again, unless the lock has new ones. A pin that this machine never installed is
 * still someone else's word, so each file gets back only what it had.
 */
export function repinActions(host: Host, scope: Scope, skills: readonly { id: string; pin?: LastPin }[]): Action[] {
  if (!skills.some(({ pin }) => pin)) return [];
  const lock = readLock(host, scope);
  const pinsIn = (file: keyof LastPin): Pins =>
    new Map(
      skills.flatMap(({ id, pin }) => {
        const parsed = v.safeParse(pinSchema, pin?.[file]);
        return parsed.success && !lock.pins.has(id) ? [[id, parsed.output]] : [];
      }),
    );
  return [
    ...pinEdits(readInstalled(host, scope), 'note version', pinsIn('installed')),
    ...pinEdits(lock, 'pin', pinsIn('locked')),
  ];
}

/** The write that takes git's conflict markers out of the lock, if it has any. */
export function lockMerge(host: Host, scope: Scope): Action[] {
  return pinEdits(readLock(host, scope), 'pin', new Map());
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
