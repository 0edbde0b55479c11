import { basename, dirname, relative } from 'node:path';
import { type Instructions, normalText } from '../kinds/instructions/item.ts';
import { isInside, linkText, portablePath } from '../system/paths.ts';
import type { BindingSite, Delivery, Disk, EntriesWant, MirrorWant, Report } from './binding.ts';
import { GENERATED } from './generated.ts';
import { withImports } from './imports.ts';

// What the bindings for instructions have in common.

export const ADOPT = '`skills-sync adopt --instructions`';
const HEADER = `<!-- ${GENERATED}. Edit ~/.agents/AGENTS.md instead. -->\n\n`;

export function readDirectly({ path }: Instructions, native = path): Delivery {
  return { wants: [{ native }], reason: native === path ? 'Read directly.' : `${basename(native)} is the same file.` };
}

/** Whether a path is the item's own file, or a link to it. */
export const leadsTo = (disk: Disk, path: string, item: Instructions): boolean =>
  disk.exists(path) && disk.real(path) === disk.real(item.path);

/** What stands at a path where a project's item could be mirrored. */
export function slotAt(disk: Disk, path: string, item: Instructions): 'free' | 'ours' | 'linked' | 'taken' {
  if (disk.isOurs(path)) return 'ours';
  if (!disk.exists(path)) return linkText(path) === undefined ? 'free' : 'taken';
  if (leadsTo(disk, path, item)) return 'linked';
  // Without links, git checks one out as a file that holds its target.
  return disk.peek(path) === portablePath(dirname(path), item.path) ? 'ours' : 'taken';
}

export function isHandWritten(disk: Disk, path: string, item: Instructions): boolean {
  if (slotAt(disk, path, item) !== 'taken' || !disk.exists(path)) return false;
  return linkText(path) !== undefined || ![item.text, ''].includes(disk.peek(path));
}

export function importWant({ project }: BindingSite, path: string, line: string, met: boolean): EntriesWant {
  const file = { path, format: 'markdown', within: project?.root } as const;
  return { file, entries: [{ at: ['lines'], value: line, item: true }], met, verb: 'add import' };
}

export function twice(path: string, message: string, fix: string, severity: Report['severity'] = 'warning'): Report {
  return { code: 'instructions-twice', severity, path, message, fix };
}

/** Whether more than half of a text is lines that another has too, as in an earlier copy of it. */
function isMostlyIn(text: string, other: string): boolean {
  const [lines, others] = [text.split('\n'), new Set(other.split('\n'))];
  return 2 * lines.filter((line) => others.has(line)).join('').length > lines.join('').length;
}

/** A warning if a tool's own file says just what the item says, and a note if it mostly does. */
export function repeats(label: string, path: string, text: string, item: Instructions): Report[] {
  const [own, shared, fix] = [normalText(text), normalText(item.text), `Keep it once with ${ADOPT}.`];
  if (!isMostlyIn(own, shared)) return [];
  return own === shared
    ? [twice(path, `This file has the same text as AGENTS.md, so ${label} gets it twice.`, fix)]
    : [twice(path, `Most of this file is in AGENTS.md too, and ${label} gets both.`, fix, 'note')];
}

/** The delivery, once the tool does not follow these of the item's imports. */
export function lacking(delivery: Delivery, label: string, item: Instructions, missed = item.imports): Delivery {
  if (missed.length === 0 || delivery.state) return delivery;
  const [first = '', ...rest] = missed;
  const more = rest.length > 0 ? ` and ${rest.length} more` : '';
  const message = `${label} does not follow the import of ${relative(item.folder, first)}${more}.`;
  const fix = 'Move that text into AGENTS.md.';
  const problem: Report = { code: 'import-not-followed', severity: 'note', path: item.path, message, fix };
  return { ...delivery, state: 'partial', reason: message, problems: [...(delivery.problems ?? []), problem] };
}

export const importsOutside = ({ imports }: Instructions, root: string): string[] =>
  imports.filter((path) => !isInside(path, root));

/** The user's instructions at a path, for a tool that would not follow their imports from there. */
export function mirroredAtHome(item: Instructions, site: BindingSite, label: string, path: string): Delivery {
  const { disk, host } = site;
  if (slotAt(disk, path, item) === 'linked') return lacking(readDirectly(item, path), label, item);
  const want: MirrorWant = { path, from: item.path, advice: `Or keep both texts with ${ADOPT}.` };
  if (item.imports.length === 0) return { wants: [want], reason: `Mirrored as ${basename(path)}.` };
  const { text, includes } = withImports(host, (file) => disk.peek(file), disk.real(item.path));
  const reason = `Generated as ${basename(path)}, with the imported text written out.`;
  return { wants: [{ ...want, text: HEADER + text, includes }], reason };
}
