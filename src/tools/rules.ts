import { valueAt } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Value } from '../formats/types.ts';
import { readText } from '../system/files.ts';
import { Failure } from '../system/problem.ts';
import type { ConfigFile, SwitchKeys, SwitchRule } from './tool.ts';

/** The failure for a file that parses, but that its client refuses. */
export function refusedConfig(file: ConfigFile, message: string): Failure {
  return new Failure({ code: 'config-refused', path: file.path, message, fix: 'Correct that value in the file.' });
}

/** Returns a look-up of the rules that match a skill, in their order. */
export function indexRules<Rule extends SwitchRule>(rules: readonly Rule[]): (keys: SwitchKeys) => Rule[] {
  const positions = new Map<string, number[]>();
  const loose: [position: number, rule: Rule][] = [];
  rules.forEach((rule, position) => {
    const key = `${rule.by}:${rule.key}`;
    if (rule.matches) loose.push([position, rule]);
    else positions.set(key, [...(positions.get(key) ?? []), position]);
  });
  if (rules.length === 0) return () => [];
  return (keys) =>
    Object.entries(keys)
      .flatMap(([by, key]) => [
        ...(positions.get(`${by}:${key}`) ?? []),
        ...loose.filter(([, rule]) => rule.by === by && rule.matches?.(key)).map(([position]) => position),
      ])
      .sort((a, b) => a - b)
      .flatMap((position) => rules[position] ?? []);
}

/** A value in a client's JSON file that we only ever read. A broken file counts as empty. */
export function clientSetting(path: string, at: readonly string[]): Value | undefined {
  try {
    return valueAt(parseDocument(readText(path) ?? '', 'jsonc', path), at);
  } catch {
    return undefined;
  }
}
