import { type Budget, percentOf } from '../status/budget.ts';
import { type Line, type Span, styled } from './text.ts';

/** Such as "[######----]  60%". */
export function meter(used: number, room: number, width = 10): Span {
  const percent = percentOf(used, room);
  const filled = '#'.repeat(Math.min(width, Math.ceil((width * percent) / 100)));
  return styled(percent > 100 ? 'red' : 'green', `[${filled.padEnd(width, '-')}] ${String(percent).padStart(3)}%`);
}

export function meterLines(budgets: readonly Budget[], noteOf?: (budget: Budget) => string): Line[] {
  const width = Math.max(...budgets.map(({ tool }) => tool.label.length));
  return budgets.map((budget) => [
    `  ${budget.tool.label.padEnd(width)}  `,
    meter(budget.used, budget.room, 20),
    noteOf?.(budget) ?? '',
  ]);
}

/** On a crowded screen, the meters share one line. */
const ROOM_FOR_METERS = 8;

export const overflows = ({ used, room }: Budget): boolean => used > room;

/** Nothing while every listing has room. */
export function overflowLines(budgets: readonly Budget[]): Line[] {
  if (!budgets.some(overflows)) return [];
  const whole = [
    'The skills overflow a listing, so the model is not told of them all in full:',
    ...meterLines(budgets),
    'See which ones you never use with `skills-sync usage`.',
  ];
  const brief = [
    'The skills overflow a listing. Find unused ones with `skills-sync usage`.',
    budgets.flatMap(({ tool, used, room }) => [`  ${tool.label} `, meter(used, room, 5)]),
  ];
  return [{ whole: () => whole, forms: (room) => (room < ROOM_FOR_METERS ? [brief] : [whole, brief]) }];
}

export function budgetsJson(budgets: readonly Budget[]): Record<string, object> {
  return Object.fromEntries(
    budgets.map(({ tool, used, room }) => [tool.id, { used, room, percent: percentOf(used, room) }]),
  );
}
