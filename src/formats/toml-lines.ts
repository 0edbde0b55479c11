import { type AST, parseTOML } from 'toml-eslint-parser';
import { readSyntax, type Span, type Syntax } from './brackets.ts';
import { startsWith } from './editor.ts';
import { withoutBom } from './read.ts';

/** A blank or comment line, a header, or a key with its value, which may run over several lines. */
export interface Line {
  kind: 'trivia' | 'table' | 'array-table' | 'pair';
  /** From the top of the file, without array indices. */
  path: string[];
  /** How many segments of `path` come from the header. */
  depth: number;
  indent: string;
  head: string;
  value: Syntax;
  /** Any comment, and the line ending. */
  tail: string;
}

export function triviaLine(text: string): Line {
  return { kind: 'trivia', path: [], depth: 0, indent: '', head: '', value: '', tail: text };
}

/** `text` is valid TOML, and every line of it has an ending. */
export function readLines(text: string): Line[] {
  const lines: Line[] = [];
  let cursor = 0;
  function readTriviaUpTo(offset: number): string {
    const pieces = text.slice(cursor, offset).split('\n');
    const indent = pieces.pop() ?? '';
    for (const piece of pieces) lines.push(triviaLine(`${piece}\n`));
    return indent;
  }
  for (const { node, path, depth } of statements(text)) {
    const [start, end] = node.range;
    const indent = readTriviaUpTo(start);
    if (node.type === 'TOMLKeyValue') {
      cursor = text.indexOf('\n', end) + 1;
      const head = text.slice(start, node.value.range[0]);
      const value = readSyntax(text, toSpan(node.value), indent);
      lines.push({ kind: 'pair', path, depth, indent, head, value, tail: text.slice(end, cursor) });
    } else {
      const headEnd = text.indexOf(']', node.key.range[1]) + (node.kind === 'array' ? 2 : 1);
      cursor = text.indexOf('\n', headEnd) + 1;
      const kind = node.kind === 'array' ? 'array-table' : 'table';
      const head = text.slice(start, headEnd);
      lines.push({ kind, path, depth, indent, head, value: '', tail: text.slice(headEnd, cursor) });
    }
  }
  readTriviaUpTo(text.length);
  return lines;
}

/** The line of the key at `at`, or of the nearest key that holds it. An array's index is a segment like any other. */
export function lineOfKey(text: string, at: readonly (string | number)[]): number | undefined {
  const wanted = at.map(String);
  let nearest: { line: number; length: number } | undefined;
  function visit(node: AST.TOMLNode, path: string[]): void {
    const length = Math.min(path.length, wanted.length);
    if (!startsWith(wanted, path.slice(0, length))) return;
    if (length > (nearest?.length ?? 0)) nearest = { line: node.loc.start.line, length };
    const value = node.type === 'TOMLKeyValue' ? node.value : node;
    if (value.type === 'TOMLArray')
      for (const [index, item] of value.elements.entries()) visit(item, [...path, `${index}`]);
    if (value.type === 'TOMLInlineTable' || value.type === 'TOMLTable') {
      for (const pair of value.body) visit(pair, [...path, ...keyOf(pair)]);
    }
  }
  for (const node of topLevel(withoutBom(text))) {
    visit(node, node.type === 'TOMLTable' ? node.resolvedKey.map(String) : keyOf(node));
  }
  return nearest?.line;
}

function topLevel(text: string): (AST.TOMLKeyValue | AST.TOMLTable)[] {
  return parseTOML(text, { tomlVersion: '1.1' }).body[0].body;
}

function* statements(
  text: string,
): Generator<{ node: AST.TOMLKeyValue | AST.TOMLTable; path: string[]; depth: number }> {
  for (const node of topLevel(text)) {
    const path = keyOf(node);
    const depth = node.type === 'TOMLTable' ? path.length : 0;
    yield { node, path, depth };
    if (node.type === 'TOMLTable')
      for (const pair of node.body) yield { node: pair, path: [...path, ...keyOf(pair)], depth };
  }
}

function keyOf(node: AST.TOMLKeyValue | AST.TOMLTable): string[] {
  return node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value));
}

function toSpan(node: AST.TOMLContentNode): Span {
  const [start, end] = node.range;
  if (node.type === 'TOMLValue') return { start, end };
  const members =
    node.type === 'TOMLArray'
      ? node.elements.map((item) => ({ start: item.range[0], key: [], value: toSpan(item) }))
      : node.body.map((pair) => ({ start: pair.range[0], key: keyOf(pair), value: toSpan(pair.value) }));
  return { start, end, members };
}
