import { isTable, valueAt } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Document, Format, Value } from '../formats/types.ts';
import { readText } from '../system/files.ts';
import { Failure, ifPossible } from '../system/problem.ts';
import type { ConfigFile, SwitchKeys, SwitchRule } from './tool.ts';

/** The failure for a file that parses, but that its client refuses. */
export function refusedConfig(file: ConfigFile, message: string, fix = 'Correct that value in the file.'): Failure {
  return new Failure({ code: 'config-refused', path: file.path, message, fix });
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
      .flatMap(([by, key]) => positions.get(`${by}:${key}`) ?? [])
      .concat(loose.filter(([, rule]) => rule.matches?.(keys)).map(([position]) => position))
      .sort((a, b) => a - b)
      .flatMap((position) => rules[position] ?? []);
}

/** A value in a client's file that we only ever read. A broken file counts as empty. */
export function clientSetting(path: string, at: readonly string[], format: Format = 'jsonc'): Value | undefined {
  return ifPossible(() => valueAt(parseDocument(readText(path) ?? '', format, path), at));
}

/** Clients refuse a whole file over one setting of the wrong type. We know the commonest settings, not all. */
export function checkTypes(
  document: Document,
  file: ConfigFile,
  types: Record<string, 'string' | 'number' | 'boolean' | 'table'>,
  cost: string,
): void {
  for (const [key, type] of Object.entries(types)) {
    const value = valueAt(document, [key]);
    if (value === undefined || (type === 'table' ? isTable(value) : typeof value === type)) continue;
    throw refusedConfig(
      file,
      `"${key}" is not a ${type === 'table' && file.format !== 'toml' ? 'JSON object' : type}, so ${cost}.`,
    );
  }
}
