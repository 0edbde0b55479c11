import { closest, distance } from 'fastest-levenshtein';

/** "Did you mean …? ", if one of `known` is near enough. */
export function didYouMean(word: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  // An item's id begins with its kind, which is easily left out.
  const full = known.find((id) => id.endsWith(`/${word}`));
  const best = full ?? closest(word.toLowerCase(), known);
  return full || distance(word.toLowerCase(), best) <= Math.max(Math.min(2, word.length - 1), word.length / 3)
    ? `Did you mean "${best}"? `
    : '';
}
