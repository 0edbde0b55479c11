import { sep } from 'node:path';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof STYLES;

/** `verbatim` text, such as a diff, keeps its tabs and has no path shortened. */
export type Span = string | { text: string; style?: Style; verbatim?: boolean };
export type Line = Span | Span[];

export const WIDTH = 80;

export const styled = (style: Style, text: string): Span => ({ text, style });

/** Control characters, and those that reorder or break a line. */
// oxlint-disable-next-line no-control-regex
const UNSAFE = /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

const UNSAFE_BUT = {
  '\n': new RegExp(`(?!\\n)${UNSAFE.source}`, 'gu'),
  '\t': new RegExp(`(?!\\t)${UNSAFE.source}`, 'gu'),
};

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Makes text from skills and file names harmless on a terminal. */
export function neutralise(text: string, keep?: '\n' | '\t'): string {
  return text.replace(keep ? UNSAFE_BUT[keep] : UNSAFE, escaped);
}

export function renderLine(line: Line, home: string, colour: boolean): string {
  const spans = Array.isArray(line) ? line : [line];
  return spans
    .map((span) => {
      const { text, style, verbatim } =
        typeof span === 'string' ? { text: span, style: undefined, verbatim: false } : span;
      const safe = verbatim ? neutralise(text, '\t') : neutralise(shortenHome(text, home));
      return colour && style ? `\x1b[${STYLES[style]}m${safe}\x1b[0m` : safe;
    })
    .join('');
}

export function shortenHome(text: string, home: string): string {
  const isPathStart = (offset: number): boolean => offset === 0 || /[\s(]/.test(text.charAt(offset - 1));
  return text.replaceAll(home + sep, (match, offset: number) => (isPathStart(offset) ? `~${sep}` : match));
}

/** Pads or cuts to `width` columns. */
export function fit(text: string, width: number): string {
  const safe = neutralise(text);
  return safe.length > width ? `${safe.slice(0, width - 1)}…` : safe.padEnd(width);
}

/** Breaks at spaces, but never inside a `command`, which has to stay fit for pasting. */
export function wrap(text: string, indent: string, first = indent): string[] {
  const lines = [first];
  let isStart = true;
  for (const word of text.match(/(?:`[^`]*`|[^ ])+/g) ?? []) {
    const line = lines.at(-1) ?? '';
    if (!isStart && line.length + 1 + word.length > WIDTH) lines.push(indent + word);
    else lines[lines.length - 1] = line + (isStart ? '' : ' ') + word;
    isStart = false;
  }
  return lines;
}

/** "2027-01-02 15:04:05", on this machine's clock. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19).replace('T', ' ') ?? iso;
}
