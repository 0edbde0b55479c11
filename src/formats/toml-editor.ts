import { stringify } from 'smol-toml';
import { type Brackets, commentsIn, printSyntax } from './brackets.ts';
import { bracketsEditor, type Editor, type Spelling, startsWith, toSyntax } from './editor.ts';
import { isTable } from './entries.ts';
import { type Line, readLines, triviaLine } from './toml-lines.ts';
import type { Value } from './types.ts';

const scalar = (value: Value): string => stringify({ v: value }).slice('v = '.length).trimEnd();
const keyText = (path: string[]): string => path.map((key) => (/^[\w-]+$/.test(key) ? key : scalar(key))).join('.');
const isHeader = ({ kind }: Line): boolean => kind === 'table' || kind === 'array-table';
const isBlank = (line?: Line): boolean => line?.kind === 'trivia' && /^\r?\n$/.test(line.tail);
const isAt = (line: Line, at: string[]): boolean => line.path.length === at.length && startsWith(line.path, at);

export class TomlEditor implements Editor {
  private readonly lines: Line[];
  private readonly spelling: Spelling;

  constructor(text: string, eol: string) {
    this.lines = readLines(text);
    const head = (key: string[]): string => `${keyText(key)} = `;
    this.spelling = { eol, indentUnit: '  ', multiline: false, padding: ' ', dottedKeys: true, head, scalar };
  }

  set(at: string[], value: Value): void {
    const pair = this.pairHolding(at);
    if (pair && isAt(pair, at)) {
      this.liftComments(pair);
      pair.value = toSyntax(value, pair.indent, this.spelling);
    } else if (pair) {
      this.inside(pair).set(at.slice(pair.path.length), value);
    } else {
      this.removeLines((line) => startsWith(line.path, at));
      this.addPair(at, value);
    }
  }

  append(at: string[], items: Value[]): void {
    const pair = this.pairHolding(at);
    if (pair) return this.inside(pair).append(at.slice(pair.path.length), items);
    const parent = at.slice(0, -1);
    const asHeaders =
      this.lines.findLast((line) => line.kind === 'array-table' && isAt(line, at)) ??
      !this.lines.some((line) => line.depth < parent.length && startsWith(line.path, parent));
    if (!items.every(isTable) || !asHeaders) return this.addPair(at, items);
    for (const item of items) {
      this.addHeader('array-table', at);
      for (const [key, value] of Object.entries(item))
        this.lines.push(this.newPair([...at, key], at.length, '', value));
    }
  }

  remove(at: string[]): void {
    // The top level has no brackets to remove, only comments to keep.
    if (at.length === 0) return;
    const pair = this.pairHolding(at);
    if (pair && !isAt(pair, at)) return this.inside(pair).remove(at.slice(pair.path.length));
    this.removeLines((line) => startsWith(line.path, at));
    if (pair) this.removeLateHeader(at.slice(0, pair.depth));
  }

  removeItems(at: string[], indices: ReadonlySet<number>): void {
    const pair = this.pairHolding(at);
    if (pair) return this.inside(pair).removeItems(at.slice(pair.path.length), indices);
    let current = -1;
    this.removeLines((line) => {
      if (line.kind === 'array-table' && isAt(line, at)) current++;
      return indices.has(current) && startsWith(line.path, at);
    });
  }

  remains(at: string[]): ReturnType<Editor['remains']> {
    const pair = this.pairHolding(at);
    if (pair) return this.inside(pair).remains(at.slice(pair.path.length));
    return this.lines.some((line) => startsWith(line.path, at)) ? 'empty' : 'nothing';
  }

  print(): string {
    return this.lines.map(({ indent, head, value, tail }) => indent + head + printSyntax(value) + tail).join('');
  }

  private pairHolding(at: string[]): Line | undefined {
    return this.lines.find((line) => line.kind === 'pair' && startsWith(at, line.path));
  }

  /** The comments within a value that is about to go move to the lines above it. */
  private liftComments(line: Line): void {
    const comments = commentsIn(line.value).map((comment) => triviaLine(line.indent + comment + this.spelling.eol));
    if (comments.length > 0) this.lines.splice(this.lines.indexOf(line), 0, ...comments);
  }

  private inside(pair: Line): Omit<Editor, 'print'> {
    return bracketsEditor(pair.value as Brackets, this.spelling);
  }

  private newPair(path: string[], depth: number, indent: string, value: Value): Line {
    const { head, eol } = this.spelling;
    const syntax = toSyntax(value, indent, this.spelling);
    return { kind: 'pair', path, depth, indent, head: head(path.slice(depth)), value: syntax, tail: eol };
  }

  /** After the last line that defines the same table, be that its header, a key under it, or a dotted key. */
  private addPair(at: string[], value: Value): void {
    const { lines } = this;
    const parent = at.slice(0, -1);
    const last = lines.findLastIndex(
      (line) => line.kind !== 'trivia' && line.depth <= parent.length && startsWith(line.path, parent),
    );
    const neighbour = lines[last];
    if (neighbour) {
      lines.splice(last + 1, 0, this.newPair(at, neighbour.depth, neighbour.indent, value));
    } else if (parent.length > 0) {
      this.addHeader('table', parent);
      lines.push(this.newPair(at, parent.length, '', value));
    } else {
      // Comments right above the first header belong to it.
      const header = lines.findIndex(isHeader);
      const index = header === -1 ? lines.length : Math.max(0, lines.slice(0, header).findLastIndex(isBlank));
      lines.splice(index, 0, this.newPair(at, 0, '', value));
    }
  }

  private addHeader(kind: 'table' | 'array-table', path: string[]): void {
    const { eol } = this.spelling;
    const head = kind === 'table' ? `[${keyText(path)}]` : `[[${keyText(path)}]]`;
    if (this.lines.length > 0) this.lines.push(triviaLine(eol));
    this.lines.push({ kind, path, depth: path.length, indent: '', head, value: '', tail: eol });
  }

  /** A table that only its sub-tables implied got its header from `addPair`, after them, and loses it with its last key. */
  private removeLateHeader(path: string[]): void {
    const within = this.lines.filter((line) => line.kind !== 'trivia' && startsWith(line.path, path));
    const [header, ...keys] = within.filter((line) => line.depth === path.length);
    if (header?.kind === 'table' && keys.length === 0 && header !== within[0])
      this.removeLines((line) => line === header);
  }

  /** Comments stay, and a header takes with it the blank line that set it apart. */
  private removeLines(matches: (line: Line) => boolean): void {
    const { lines } = this;
    const matching = new Set(lines.filter(matches));
    for (const line of matching) this.liftComments(line);
    const doomed = lines.flatMap((line, index) => (matching.has(line) ? index : []));
    for (const index of doomed.reverse()) {
      const line = lines[index] as Line;
      if (line.tail.trim()) lines[index] = triviaLine(line.indent + line.tail.trimStart());
      else if (isHeader(line) && isBlank(lines[index - 1])) lines.splice(index - 1, 2);
      else lines.splice(index, isHeader(line) && index === 0 && isBlank(lines[1]) ? 2 : 1);
    }
  }
}
