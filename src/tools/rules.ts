import { Failure } from '../system/problem.ts';
import type { ConfigFile, SwitchKeys, SwitchRule } from './tool.ts';

/** The failure for a file that parses, but that its client refuses. */
export function refusedConfig(file: ConfigFile, message: string): Failure {
  return new Failure({ code: 'config-refused', path: file.path, message, fix: 'Correct that value in the file.' });
}

/** Returns a look-up of the rules that match a skill, in their order. */
export function indexRules<Rule extends SwitchRule>(rules: readonly Rule[]): (keys: SwitchKeys) => Rule[] {
  const positions = new Map<string, number[]>();
  rules.forEach(({ by, key }, position) => {
    positions.set(`${by}:${key}`, [...(positions.get(`${by}:${key}`) ?? []), position]);
  });
  if (positions.size === 0) return () => [];
  return (keys) =>
    Object.entries(keys)
      .flatMap(([by, key]) => positions.get(`${by}:${key}`) ?? [])
      .sort((a, b) => a - b)
      .flatMap((position) => rules[position] ?? []);
}
