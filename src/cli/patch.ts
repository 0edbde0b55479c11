import { join } from 'node:path';
import type { FileDifference } from '../status/differences.ts';
import { type Line, type Style, styled } from './text.ts';

const STYLE: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

export function hunkLines(lines: readonly string[]): Line[] {
  return lines.map((text) => ({ text: text.replace(/\r$/, '␍'), style: STYLE[text.charAt(0)], verbatim: true }));
}

/** The differences between two trees, as a unified diff. */
export function patchLines(before: string | undefined, after: string, files: readonly FileDifference[]): Line[] {
  return files.flatMap(({ path, change, lines }) => [
    styled('bold', `--- ${change === 'added' || before === undefined ? '/dev/null' : join(before, path)}`),
    styled('bold', `+++ ${change === 'removed' ? '/dev/null' : join(after, path)}`),
    ...(lines
      ? hunkLines(lines)
      : [change === 'mode' ? 'The file type or executable bit differs.' : 'Binary or very large files differ.']),
  ]);
}
