// What stands between `{ }` or `[ ]`, in JSON and TOML alike, as a tree that prints back byte for byte.
// `removeMember` is the exact inverse of `addMember`.

/** Text for a scalar. */
export type Syntax = string | Brackets;

export interface Brackets {
  pair: '{}' | '[]';
  members: Member[];
  trailingComma: boolean;
  /** Space and comments before the closing bracket. */
  close: string;
  /** Of the line that holds the opening bracket. */
  indent: string;
}

export interface Member {
  /** Space and comments before the member. */
  lead: string;
  /** Empty in an array; several segments for a dotted key. */
  key: string[];
  /** The key as written, up to its value. */
  head: string;
  value: Syntax;
  /** Space and comments before its comma. */
  gap: string;
}

/** A value as a parser located it. */
export interface Span {
  start: number;
  end: number;
  members?: { start: number; key: string[]; value: Span }[];
}

export interface Layout {
  eol: string;
  indentUnit: string;
  /** Whether new brackets get a line per member. */
  multiline: boolean;
  /** Put inside new `{ }` on one line. */
  padding: string;
}

const BLOCK_COMMENT = String.raw`/\*[^*]*\*+(?:[^/*][^*]*\*+)*/`;
const LINE_COMMENT = String.raw`(?://|#)[^\r\n]*`;
const COMMENTS = new RegExp(`${BLOCK_COMMENT}|(${LINE_COMMENT})`, 'g');
const TRIVIA = new RegExp(String.raw`(?:\s+|${BLOCK_COMMENT}|${LINE_COMMENT})*`, 'y');
const REST_OF_LINE = new RegExp(String.raw`^(?:[ \t]|${BLOCK_COMMENT})*(?:${LINE_COMMENT})?(?=\r?\n)`);
const LINE_START = /\r?\n([ \t]*)$/;

export function readSyntax(text: string, span: Span, indent: string): Syntax {
  if (!span.members) return text.slice(span.start, span.end);
  const brackets = emptyBrackets(text[span.start] === '{' ? '{}' : '[]', indent);
  let cursor = span.start + 1;
  for (const { start, key, value } of span.members) {
    const lead = text.slice(cursor, start);
    TRIVIA.lastIndex = value.end;
    const after = TRIVIA.exec(text)?.[0] ?? '';
    brackets.trailingComma = text[value.end + after.length] === ',';
    const gap = brackets.trailingComma ? after : '';
    const syntax = readSyntax(text, value, indentOf(lead) ?? indent);
    brackets.members.push({ lead, key, head: text.slice(start, value.start), value: syntax, gap });
    cursor = value.end + gap.length + Number(brackets.trailingComma);
  }
  brackets.close = text.slice(cursor, span.end - 1);
  return brackets;
}

export function printSyntax(syntax: Syntax): string {
  if (typeof syntax === 'string') return syntax;
  const members = syntax.members.map(({ lead, head, value, gap }) => lead + head + printSyntax(value) + gap);
  return syntax.pair[0] + members.join(',') + (syntax.trailingComma ? ',' : '') + syntax.close + syntax.pair[1];
}

export function commentsIn(syntax: Syntax): string[] {
  if (typeof syntax === 'string') return [];
  const among = (trivia: string): string[] => trivia.match(COMMENTS) ?? [];
  return [
    ...syntax.members.flatMap(({ lead, value, gap }) => [...among(lead), ...commentsIn(value), ...among(gap)]),
    ...among(syntax.close),
  ];
}

export function emptyBrackets(pair: Brackets['pair'], indent: string): Brackets {
  return { pair, members: [], trailingComma: false, close: '', indent };
}

/** The indentation of a member that starts a line. */
export function indentOf(lead: string): string | undefined {
  return LINE_START.exec(lead)?.[1];
}

/** Adds a member at the end, laid out like its neighbours. The caller fills in its value. */
export function addMember(brackets: Brackets, key: string[], head: string, layout: Layout): Member {
  const { members, close } = brackets;
  const last = members.at(-1);
  const deeper = brackets.indent + layout.indentUnit;
  let lead: string;
  if (last) {
    const indent = indentOf(last.lead);
    const restOfLine = REST_OF_LINE.exec(close)?.[0] ?? '';
    if (indent === undefined && !restOfLine.trim()) {
      lead = members.length > 1 && last.lead === '' ? '' : ' ';
    } else {
      lead = restOfLine + layout.eol + (indent ?? deeper);
      brackets.close = close.slice(restOfLine.length);
    }
  } else if (layout.multiline || close.includes('\n')) {
    lead = close + layout.eol + deeper;
    brackets.close = layout.eol + brackets.indent;
  } else {
    brackets.close = brackets.pair === '{}' ? layout.padding : '';
    lead = close + brackets.close;
  }
  const member = { lead, key, head, value: '', gap: '' };
  members.push(member);
  return member;
}

/** Comments around the member stay. */
export function removeMember(brackets: Brackets, index: number): void {
  const { members } = brackets;
  const [{ lead, gap }] = members.splice(index, 1) as [Member];
  const next = members[index];
  const previous = members[index - 1];
  const following = (gap.trim() ? gap : '') + (next?.lead ?? brackets.close);
  if (next) {
    const inherits = index === 0 || indentOf(lead) !== undefined;
    const sharesLine = !following.includes('\n');
    next.lead = inherits && sharesLine ? lead + following.trimStart() : closeUp(lead, following);
  } else if (!previous) {
    brackets.close = emptied(lead, following);
    brackets.trailingComma = false;
  } else if (brackets.trailingComma) {
    brackets.close = closeUp(lead, following);
  } else {
    brackets.close = previous.gap + closeUp(lead, following);
    previous.gap = '';
  }
}

/** Joins what stood before and after a member, without the line or space that it took up. */
function closeUp(lead: string, following: string): string {
  if (indentOf(lead) === undefined) return (lead.trim() ? lead : '') + following;
  const before = lead.replace(LINE_START, '');
  const restOfLine = REST_OF_LINE.exec(following)?.[0];
  const keepsLine = restOfLine === undefined ? endsInLineComment(before) : restOfLine.trim() !== '';
  return keepsLine ? lead + following.trimStart() : before + following;
}

function emptied(lead: string, close: string): string {
  if (indentOf(lead) === undefined) return close === ' ' ? lead.replace(/ $/, '') : lead + close;
  const before = lead.replace(LINE_START, '');
  return close.trim() || endsInLineComment(before) ? closeUp(lead, close) : before;
}

function endsInLineComment(trivia: string): boolean {
  const last = [...trivia.matchAll(COMMENTS)].at(-1);
  return last?.[1] !== undefined && last.index + last[0].length === trivia.length;
}
