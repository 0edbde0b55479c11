import { groupBy } from '../system/group.ts';
import type { Problem, Severity } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import { type Line, type Style, shortenHome, styled, wrap } from './text.ts';

const STYLE: Record<Severity, Style> = { error: 'red', warning: 'yellow', note: 'cyan' };
const ORDER: Severity[] = ['error', 'warning', 'note'];
const SHOWN_PER_CODE = 5;

/** Without repeats, the gravest first, and with only the public fields. */
export function tidyProblems(problems: readonly Problem[]): Problem[] {
  const unique = new Map<string, Problem>();
  for (const { code, severity, path, line, message, fix, skill, tools } of problems) {
    const key = `${code}\0${path}\0${line}\0${message}`;
    const allTools = [...new Set([...(unique.get(key)?.tools ?? []), ...(tools ?? [])])];
    unique.set(key, { code, severity, path, line, message, fix, skill, tools: allTools });
  }
  return [...unique.values()].sort((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity));
}

function linesOf({ code, severity, path, line, message, fix, tools = [] }: Problem, home: string): Line[] {
  const place = path ? `: ${path}${line === undefined ? '' : `:${line}`}` : '';
  return [
    [styled(STYLE[severity], severity), place, styled('dim', ` [${code}] ${tools.join(', ')}`.trimEnd())],
    ...wrap(shortenHome(message, home), '  '),
    ...wrap(shortenHome(fix, home), '  ').map((text) => styled('dim', text)),
  ];
}

/** Many problems of one kind are cut short; --json has them all. */
export function problemLines(problems: readonly Problem[], home: string): Line[] {
  const byCode = groupBy(problems, ({ severity, code }) => `${severity} ${code}`);
  return [...byCode.values()].flatMap((group) => {
    const rest = group.slice(SHOWN_PER_CODE);
    const names = someOf([...new Set(rest.map(({ skill, path }) => skill ?? path))]);
    const more =
      rest.length === 0 ? [] : wrap(`…and ${rest.length} more like this: ${names}. --json lists them all.`, '  ');
    return [...group.slice(0, SHOWN_PER_CODE).flatMap((problem) => linesOf(problem, home)), ...more];
  });
}

/** "2 errors, 1 note", or "no problems". */
export function tally(problems: readonly Problem[]): string {
  const counts = ORDER.flatMap((severity) => {
    const { length } = problems.filter((problem) => problem.severity === severity);
    return length > 0 ? plural(length, severity) : [];
  });
  return counts.join(', ') || 'no problems';
}
