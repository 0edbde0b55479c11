import { dirname, isAbsolute, join } from 'node:path';
import { withoutBom } from '../formats/read.ts';
import { expandPath, type Host } from '../system/host.ts';
import { portablePath, realPath, statsOf } from '../system/paths.ts';

const FENCED_OR_QUOTED =
  /^ {0,3}(`{3,}|~{3,})[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|<!--[\s\S]*?(?:-->|$(?![\s\S]))|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:\\ |[^\s#])+)(#\S*)?/g;
const RELATIVE_LINK = /(?<=\]\()[\w.][^\s#:)]{0,500}(?=[#)])/g;
const DEEPEST_IMPORT = 5;

/** An `@path` in a text, which some tools replace with that file. */
export interface Import {
  written: string;
  index: number;
  path: string;
  real: string;
  /** Nothing else stands on its line. */
  isAlone: boolean;
}

/** The text with its code and comments blanked out. */
const proseOf = (text: string): string => text.replace(FENCED_OR_QUOTED, (code) => ' '.repeat(code.length));

/** `real` is the real path of the file that holds the text. */
export function importsIn(host: Host, real: string, text: string): Import[] {
  if (!text.includes('@')) return [];
  return [...proseOf(text).matchAll(IMPORT)].map(({ 0: written, 1: escaped = '', index }) => {
    const path = escaped.replaceAll('\\ ', ' ');
    const end = text.indexOf('\n', index);
    const line = text.slice(text.lastIndexOf('\n', index) + 1, end < 0 ? undefined : end);
    const isAlone = line.trim() === written;
    return { written, index, path, real: realPath(expandPath(host, path, dirname(real))), isAlone };
  });
}

/** Most words that begin with `@` name a package or a person. */
export const namesFile = ({ real }: Import): boolean => statsOf(real)?.isFile() ?? false;

export function replaceImports(text: string, imports: readonly Import[], by: (one: Import) => string): string {
  let [result, done] = ['', 0];
  for (const one of imports) {
    result += text.slice(done, one.index) + by(one);
    done = one.index + one.written.length;
  }
  return result + text.slice(done);
}

/** Corrects the relative Markdown links that would lead nowhere from the text's new place. */
function withLinksMoved(text: string, from: string, to: string): string {
  const prose = proseOf(text);
  return text.replace(RELATIVE_LINK, (path, index: number) => {
    if (!prose.startsWith(path, index)) return path;
    const [target, guess] = [from, to].map((file) => join(dirname(file), path)) as [string, string];
    return statsOf(target) && !statsOf(guess) ? portablePath(dirname(to), target) || '.' : path;
  });
}

/** The text of one file as it must read in another, for each import and link to name what it named before. */
export function movedText(
  host: Host,
  text: string,
  from: string,
  to: string,
  absorbed: readonly string[] = [],
): string {
  const linked = withLinksMoved(text, from, to);
  return replaceImports(linked, importsIn(host, from, linked), (one) => {
    if (absorbed.includes(one.real)) return one.isAlone ? '' : one.written.slice(1);
    const staysRight = isAbsolute(one.path) || one.path.startsWith('~') || dirname(from) === dirname(to);
    return staysRight || !namesFile(one)
      ? one.written
      : `@${portablePath(dirname(to), one.real).replaceAll(' ', '\\ ')}`;
  });
}

/** A text with that of its imports written out, each once, and the files that those came from. */
export function withImports(
  host: Host,
  read: (path: string) => string | undefined,
  top: string,
): { text: string; includes: string[] } {
  const seen = new Set([top]);
  const expand = (file: string, depth: number): string => {
    const text = withoutBom(read(file) ?? '').replaceAll('\r\n', '\n');
    const following: string[] = [];
    const imports = depth < DEEPEST_IMPORT ? importsIn(host, file, text).filter(namesFile) : [];
    const own = replaceImports(text, imports, ({ real, written, isAlone }) => {
      const isNew = !seen.has(real);
      seen.add(real);
      const imported = isNew ? expand(real, depth + 1) : '';
      if (isAlone) return imported;
      if (imported) following.push(imported);
      return written.slice(1);
    });
    return [own.trim(), ...following].join('\n\n');
  };
  return { text: `${expand(top, 0)}\n`, includes: [...seen].slice(1) };
}
