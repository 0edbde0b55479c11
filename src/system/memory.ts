/**
 * Left alone, V8 lets garbage grow to several times the live data before it collects. Any flag makes it refuse our
 * bytecode from then on, so this is only for work that takes far longer than compiling does.
 */
export function collectGarbageSooner(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--heap-growing-percent=10');
  setFlagsFromString('--semi-space-growth-factor=1');
}
