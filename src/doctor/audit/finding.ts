export const LEVELS = ['high', 'medium', 'low'] as const;

export type Level = (typeof LEVELS)[number];

/** A place that a person should read before trusting a skill. */
export interface Finding {
  code: string;
  level: Level;
  path: string;
  line?: number;
  message: string;
  /** The words that were matched, shortened. */
  excerpt?: string;
}

/** A finding within one file. */
export type Spot = Omit<Finding, 'path'>;

const EXCERPT_LENGTH = 120;

export function excerptOf(text: string): string {
  const words = text
    .slice(0, EXCERPT_LENGTH * 4)
    .trim()
    .replace(/\s+/g, ' ');
  return words.length > EXCERPT_LENGTH ? `${words.slice(0, EXCERPT_LENGTH - 1)}…` : words;
}
