import { type Frontmatter, parseFrontmatter, type SkillFile, type YamlFault } from '../../skills/frontmatter.ts';
import type { Reading } from './reading.ts';

export const MAX_NAME_LENGTH = 64;
export const MAX_DESCRIPTION_LENGTH = 1024;

export function rejected(code: string, message: string, line = 1): Reading {
  return { descriptionLength: 0, rejected: { code, message, line } };
}

export function lacksFrontmatter(): Reading {
  return rejected('frontmatter-missing', 'The file does not begin with frontmatter between two `---` lines.');
}

export function invalidYaml(fault: YamlFault): Reading {
  return rejected('frontmatter-invalid', `The frontmatter is not valid YAML: ${fault.message}.`, fault.line);
}

export function textOf(frontmatter: Frontmatter | undefined, key: string): string | undefined {
  const value = frontmatter?.fields.get(key)?.value;
  return typeof value === 'string' ? value : undefined;
}

/** Parses the text that a client takes for the frontmatter, which is nearly always what was parsed already. */
export function parseAs(file: SkillFile, source: string): Frontmatter {
  return file.frontmatter?.source === source ? file.frontmatter : parseFrontmatter(source);
}

/** The second try of the lenient clients: quote each one-line value that `needsQuotes`, and parse again. */
export function withQuotedValues(frontmatter: Frontmatter, needsQuotes: RegExp): Frontmatter {
  if (frontmatter.fault?.kind !== 'syntax') return frontmatter;
  const quoted = frontmatter.source.replace(/^([\w-]+:[ \t]+)([^\s"'|>].*)$/gm, (line, key: string, value: string) =>
    needsQuotes.test(value) ? key + JSON.stringify(value.trimEnd()) : line,
  );
  const retried = parseFrontmatter(quoted);
  return retried.fault ? frontmatter : retried;
}
