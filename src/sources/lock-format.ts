import { isAbsolute } from 'node:path';
import * as v from 'valibot';
import { equalValues } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Value } from '../formats/types.ts';
import { tableOf } from '../formats/values.ts';
import { UsageFailure } from '../system/problem.ts';
import { withoutCredentials } from '../system/secrets.ts';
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

export type Pins = ReadonlyMap<string, Pin>;

/** Entries by item id. Those that are undefined are to be dropped. */
export type Wanted<Entry> = ReadonlyMap<string, Entry | undefined>;

export interface Locked {
  pins: Pins;
  /** The items that came with a plugin and have no pin, by id. */
  unpinned: ReadonlyMap<string, Provenance>;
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

export const provenanceValue = ({ source, path, digest }: Provenance): Value => ({ source, path, digest });

function tableValue<Entry>(entries: Wanted<Entry>, valueOfOne: (entry: Entry) => Value): Value {
  return Object.fromEntries(sortedByPath(entries).flatMap(([id, entry]) => (entry ? [[id, valueOfOne(entry)]] : [])));
}

export function lockText(pins: Wanted<Pin>, unpinned: Wanted<Provenance> = new Map()): string {
  const others = [...unpinned.values()].some(Boolean) ? tableValue(unpinned, provenanceValue) : undefined;
  return `${JSON.stringify({ version: LOCK_VERSION, skills: tableValue(pins, pinValue), unpinned: others }, null, 2)}\n`;
}
