import { readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parseSkillFile } from '../../skills/frontmatter.ts';
import { isSkillFileName } from '../../skills/scan.ts';
import { listTree, type TreeEntry } from '../../skills/tree.ts';
import { isInside, realPath } from '../../system/paths.ts';
import { toProblem } from '../../system/problem.ts';
import { findCommands } from './commands.ts';
import { type Finding, LEVELS, type Spot } from './finding.ts';
import { findHiddenText } from './hidden-text.ts';
import { findPluginPowers, findPowers } from './powers.ts';

export type { Finding, Level } from './finding.ts';

const MAX_READ_BYTES = 2 << 20;
const DOCUMENT = /\.(?:md|mdx|markdown|txt|rst|adoc|csv|xml|xsd|svg)$/i;
const MEDIA = /\.(?:png|jpe?g|gif|webp|ico|pdf|[ot]tf|woff2?|mp[34]|wav|docx|xlsx|pptx)$/i;
const HOLDS_CODE = new Set(['node_modules', '.venv', '__pycache__']);

function unread(why: string): Spot {
  return { code: 'not-audited', level: 'medium', message: `Not read: ${why}` };
}

function auditLink(top: string, full: string): Spot[] {
  const text = readlinkSync(full);
  // A link that climbs out and back in by name leads elsewhere once the skill is copied.
  if (isInside(realPath(full), top) && isInside(resolve(dirname(full), text), top)) return [];
  return [{ code: 'link-leaves-skill', level: 'high', message: 'This link leads out of the skill.', excerpt: text }];
}

function auditFile(full: string, { path, stats }: TreeEntry, isPlugin: boolean): Spot[] {
  const isMedia = MEDIA.test(path) && !(stats.mode & 0o100);
  if (stats.size > MAX_READ_BYTES) return isMedia ? [] : [unread('it is larger than 2 MB.')];
  const bytes = readFileSync(full);
  const isDocument = DOCUMENT.test(path) && bytes.toString('latin1', 0, 2) !== '#!';
  const isBinary = bytes.includes(0);
  if (isBinary && isMedia) return [];
  const text = new TextDecoder().decode(bytes);
  // A shell runs a script with a zero byte in it, so the text is searched all the same.
  const commands = findCommands(text, isDocument ? 'document' : 'script');
  if (isBinary) return [unread('it is not text.'), ...commands];
  return [
    ...(isSkillFileName(basename(path)) ? findPowers(parseSkillFile(bytes)) : []),
    ...(isPlugin ? findPluginPowers(path, text) : []),
    ...findHiddenText(text),
    ...commands,
  ];
}

/** What to read before trusting a skill, gravest first. Runs nothing, and follows no link inside the skill. */
export function auditSkill(folder: string): Finding[] {
  const top = realPath(folder);
  const at = (path: string, find: () => Spot[]): Finding[] => {
    const place = { path: join(folder, path) };
    try {
      return find().map((spot) => ({ ...spot, ...place }));
    } catch (error) {
      return [{ ...unread(toProblem(error, folder).message), level: 'high', ...place }];
    }
  };
  let entries: TreeEntry[] = [];
  let junk: string[] = [];
  const unlisted = at('', () => {
    ({ entries, junk } = listTree(top));
    return [];
  });
  const isPlugin = entries.some(({ path }) => path === '.claude-plugin/plugin.json');
  const inFiles = entries.flatMap((entry) =>
    at(entry.path, () => {
      const full = join(top, entry.path);
      if (entry.stats.isSymbolicLink()) return auditLink(top, full);
      return entry.stats.isFile() ? auditFile(full, entry, isPlugin) : [];
    }),
  );
  const inJunk = junk
    .filter((path) => HOLDS_CODE.has(basename(path)))
    .flatMap((path) => at(path, () => [unread('it holds installed or compiled code.')]));
  return [...unlisted, ...inFiles, ...inJunk].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}
