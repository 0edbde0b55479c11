import {
  type Frontmatter,
  lineAt,
  parseFrontmatter,
  type SkillFile,
  type YamlFault,
} from '../../skills/frontmatter.ts';
import { rejected } from './names.ts';
import type { Reading } from './reading.ts';

export const MAX_DESCRIPTION_LENGTH = 1024;

const BRACKETED_OR_QUOTED_VALUE = /^[\w-]+:[ \t]+(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\[[^\]]*\]|\{[^}]*\})/gms;

export function lacksFrontmatter(): Reading {
  return rejected('frontmatter-missing', 'The file does not begin with frontmatter between two `---` lines.');
}

export function lacks(key: 'name' | 'description', frontmatter: Frontmatter): Reading {
  return rejected(`${key}-missing`, `\`${key}\` is missing or empty.`, frontmatter.fields.get(key)?.line);
}

export function invalidYaml({ message, line }: Pick<YamlFault, 'message' | 'line'>): Reading {
  return rejected('frontmatter-invalid', `The frontmatter is not valid YAML: ${message}.`, line);
}

export function repeatsKey(line: number): Reading {
  return rejected('frontmatter-repeated-key', 'A key of the frontmatter is given twice.', line);
}

export function wrongType(frontmatter: Frontmatter, key: string, wanted: string): Reading {
  return rejected('frontmatter-type', `\`${key}\` is not ${wanted}.`, frontmatter.fields.get(key)?.line);
}

export function textOf(frontmatter: Frontmatter | undefined, key: string): string | undefined {
  const value = frontmatter?.fields.get(key)?.value;
  return typeof value === 'string' ? value : undefined;
}

export function firstLine(body: string): string {
  return /\S.*/.exec(body)?.[0] ?? '';
}

/** Parses the text that a client takes for the frontmatter, which is nearly always what was parsed already. */
export function parseAs(file: SkillFile, source: string): Frontmatter {
  return file.frontmatter?.source === source ? file.frontmatter : parseFrontmatter(source);
}

/** A client's second try at YAML that does not parse. When that fails too, the first fault stands. */
export function retried(frontmatter: Frontmatter, repair: (source: string) => string): Frontmatter {
  if (frontmatter.fault?.kind !== 'syntax') return frontmatter;
  const source = repair(frontmatter.source);
  const second = source === frontmatter.source ? frontmatter : parseFrontmatter(source);
  return second.fault ? frontmatter : second;
}

/** Quotes what follows the key on each line that `entry` matches, as its groups: the key, then the value. */
export function quoteValues(source: string, entry: RegExp, needsQuotes: (value: string) => boolean): string {
  return source.replace(entry, (line, key: string, value: string) =>
    needsQuotes(value.trimEnd()) ? key + JSON.stringify(value.trimEnd()) : line,
  );
}

/** The libyaml family lets a quoted or bracketed value run on unindented or touch a comment, and refuses control characters. */
export function asLibyaml(frontmatter: Frontmatter): Frontmatter {
  const control = frontmatter.source.search(/[^\P{Cc}\t\n\r\x85]/u);
  if (control === -1) {
    return retried(frontmatter, (source) =>
      source.replace(BRACKETED_OR_QUOTED_VALUE, (entry) => `${entry.replaceAll('\n', '\n ')} `),
    );
  }
  const line = lineAt(frontmatter.source, control) + 1;
  return { ...frontmatter, fault: { kind: 'syntax', message: 'It holds a control character', line } };
}
