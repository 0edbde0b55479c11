/** Patterns with their tests, in the order written. */
export type Globs = [pattern: string, matches: (name: string) => boolean][];

export function isGlob(key: string): boolean {
  return /[*?]|\[.+\]|\{.+,.*\}/.test(key);
}

/** Compiles those of `keys` that are globs. */
export async function compileGlobs(keys: readonly string[]): Promise<Globs> {
  const patterns = keys.filter(isGlob);
  if (patterns.length === 0) return [];
  const { default: picomatch } = await import('picomatch/posix.js');
  const options = { dot: true, noextglob: true, nonegate: true, flags: 's' };
  return patterns.map((pattern) => [pattern, picomatch(pattern, options)]);
}
