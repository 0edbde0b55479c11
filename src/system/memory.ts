const LARGE_STORE = 4000;

/** Left alone, V8 lets garbage grow to several times the live data before it collects. Call this as early as can be. */
export function saveMemoryFor(skills: number): void {
  if (skills < LARGE_STORE) return;
  // Code that is saved under other flags would be refused, and saved again, at every start.
  (process.getBuiltinModule('node:module') as { flushCompileCache?(): void }).flushCompileCache?.();
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--heap-growing-percent=10');
  setFlagsFromString('--semi-space-growth-factor=1');
}
