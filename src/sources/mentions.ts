import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SKILL_FILE, type Skill } from '../store/scan.ts';
import type { Store } from '../store/store.ts';
import { ifPossible } from '../system/problem.ts';
import { type Files, isText, readContent } from './content.ts';

export const PATH = String.raw`(?:/[\w@+.-]*[\w@+-])`;
/** A path that starts with "..", also right after a variable, as in "$DIR/../lib.sh". */
export const CLIMBING = new RegExp(
  String.raw`(?<![\w.-]|(?<!\$\w{0,40})\w/|\./)(?:\./)?\.\.(?:/\.\.){0,30}${PATH}{1,30}`,
  'g',
);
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

/** The paths that a skill names, as seen from the folder that holds it. */
function pathsBeside({ id, real }: Skill): string[] {
  return mentioningTexts(ifPossible(() => readContent(real)) ?? new Map()).flatMap(([path, text]) => {
    const bases = [posix.join(id, posix.dirname(path)), ...(isDocument(path) ? [id] : [])];
    const climbing = (text.includes('../') && text.match(CLIMBING)) || [];
    return [
      ...climbing.flatMap((written) => bases.map((base) => posix.join(base, written))),
      ...[...text.matchAll(INSTALLED)].map(([, name, rest]) => `${name}${rest}`),
    ];
  });
}

/**
 * The other skills of the store whose files these ones name, directly or through one another. A mention of a SKILL.md
 * counts only in the given skills, because in some collections every skill points to others as further reading.
 */
export function skillsNeededBy({ byId }: Store, ids: readonly string[]): string[] {
  const [given, all] = [new Set(ids), new Set(ids)];
  for (const id of all) {
    const skill = byId.get(id);
    for (const path of new Set(skill && pathsBeside(skill))) {
      const [name = '', ...rest] = path.split('/');
      const other = all.has(name) ? undefined : byId.get(name);
      const counts = rest.length > 0 && (given.has(id) || rest[0] !== SKILL_FILE);
      if (other && counts && existsSync(join(other.real, ...rest))) all.add(name);
    }
  }
  return [...all].filter((id) => !given.has(id));
}
