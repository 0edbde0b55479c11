import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SKILL_FILE, type Skill } from '../store/scan.ts';
import type { Store } from '../store/store.ts';
import { ifPossible } from '../system/problem.ts';
import { type Files, isText, readContent } from './content.ts';

export const PATH = String.raw`(?:/[\w@+.-]*[\w@+-])`;
/** A path that starts with "..". It captures the variable before it, if any, as in "$DIR/../lib.sh". */
const CLIMBING = new RegExp(
  String.raw`(?:(?<=\$\{?(\w{1,40})\}?/)|(?<![\w.-]|\w/|\./))(?:\./)?\.\.(?:/\.\.){0,30}${PATH}{1,30}`,
  'g',
);
const OWN_FOLDER = String.raw`dirname|BASH_SOURCE|\$\{?0|__file__|import\.meta`;
/** What a script may leave off the name of a module that it loads. */
const IMPLIED_ENDINGS = ['.js', '.cjs', '.mjs', '.ts', '.json', '/index.js', '/index.ts'];
/** A path into a tool's folder of skills. It captures the skill's name and the rest. */
export const INSTALLED = new RegExp(String.raw`\.\w{1,20}/skills/([\w-]{1,64})(${PATH}{1,30})`, 'g');
export const SCRIPT = /\.((ba|z)?sh|py|[cm]?[jt]s|rb|pl|ps1)$/;
const NEVER_RUN = /(^|\/)(tests?|__tests__|examples?|fixtures|evals|templates?)\/|\.(test|spec)\./;

export const isDocument = (path: string): boolean => /\.md$/i.test(path);

/** The documents and scripts of a skill, which are where it names other files. Each byte is one character. */
export function mentioningTexts(content: Files): [path: string, text: string][] {
  return [...content]
    .filter(([path, file]) => (isDocument(path) || (SCRIPT.test(path) && !NEVER_RUN.test(path))) && isText(file))
    .map(([path, { bytes }]) => [path, bytes.toString('latin1')]);
}

/** The endings to try on a path that this file names. */
export const endingsIn = (path: string): string[] => ['', ...(isDocument(path) ? [] : IMPLIED_ENDINGS)];

function namesOwnFolder(variable: string, text: string): boolean {
  const assignment = new RegExp(String.raw`\b${variable}\s?=.{0,200}(${OWN_FOLDER})`);
  return /skill|dirname/i.test(variable) || assignment.test(text);
}

/** Replaces each path that climbs from the file's own folder. One that starts at a variable such as $PWD does not. */
export function replaceClimbing(text: string, replace: (written: string) => string): string {
  if (!text.includes('../')) return text;
  const verdicts = new Map<string, boolean>();
  const isOwnFolder = (name: string): boolean => {
    const verdict = verdicts.get(name) ?? namesOwnFolder(name, text);
    verdicts.set(name, verdict);
    return verdict;
  };
  return text.replace(CLIMBING, (written, variable?: string) =>
    !variable || isOwnFolder(variable) ? replace(written) : written,
  );
}

/** The paths that a skill names, as seen from the folder that holds it. */
export function pathsBeside({ id, real }: Skill): Set<string> {
  const paths = new Set<string>();
  for (const [path, text] of mentioningTexts(ifPossible(() => readContent(real)) ?? new Map())) {
    const bases = [posix.join(id, posix.dirname(path)), ...(isDocument(path) ? [id] : [])];
    replaceClimbing(text, (written) => {
      for (const base of bases) for (const ending of endingsIn(path)) paths.add(posix.join(base, written + ending));
      return written;
    });
    for (const [, name, rest] of text.matchAll(INSTALLED)) paths.add(`${name}${rest}`);
  }
  return paths;
}

/**
 * The other skills of the store whose files these ones name, directly or through one another. A mention of a SKILL.md
 * counts only in the given skills, because in some collections every skill points to others as further reading.
 */
export function skillsNeededBy({ byId }: Store, ids: readonly string[]): string[] {
  const [given, all] = [new Set(ids), new Set(ids)];
  for (const id of all) {
    const skill = byId.get(id);
    for (const path of skill ? pathsBeside(skill) : []) {
      const [name = '', ...rest] = path.split('/');
      const other = all.has(name) ? undefined : byId.get(name);
      const counts = rest.length > 0 && (given.has(id) || rest[0] !== SKILL_FILE);
      if (other && counts && existsSync(join(other.real, ...rest))) all.add(name);
    }
  }
  return [...all].filter((id) => !given.has(id));
}
