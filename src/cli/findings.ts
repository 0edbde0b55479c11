import type { Finding, Level } from '../doctor/audit/finding.ts';
import { type Line, type Style, styled, wrap } from './text.ts';

const STYLE: Record<Level, Style> = { high: 'red', medium: 'yellow', low: 'cyan' };

export function findingLines(findings: readonly Finding[]): Line[] {
  return findings.flatMap(({ code, level, path, line, message, excerpt }) => [
    [styled(STYLE[level], level), `: ${path}${line === undefined ? '' : `:${line}`}`, styled('dim', ` [${code}]`)],
    ...wrap(message, '  '),
    ...(excerpt ? [{ text: `  ${excerpt}`, style: 'dim', verbatim: true } as const] : []),
  ]);
}
