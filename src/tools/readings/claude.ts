import type { Frontmatter, SkillFile } from '../../skills/frontmatter.ts';
import { firstLine, parseAs, quoteValues, retried, textOf } from './common.ts';
import { rejected } from './names.ts';
import type { Reading } from './reading.ts';

const MAX_BYTES = 1_000_000;
const MAX_LISTED_LENGTH = 1536;

function repair(source: string): string {
  const needsQuotes = (value: string): boolean =>
    !/^(".*"|'.*'|\[[^\]]*\])$/.test(value) && /: |[{}[\]*&#!|>%@`]/.test(value);
  return quoteValues(source, /^([a-z_-]+:[ \t]+)(.+)$/gim, needsQuotes).replace(/^\t+/gm, (tabs) =>
    '  '.repeat(tabs.length),
  );
}

function isYes(value: unknown): boolean {
  return value === true || value === 1 || (typeof value === 'string' && /^(true|yes|on|1)$/i.test(value));
}

function waitsForFiles(paths: unknown): boolean {
  const patterns = [paths].flat().flatMap((entry) => (typeof entry === 'string' ? entry.split(',') : []));
  return patterns.some((pattern) => !['', '**'].includes(pattern.trim().replace(/\/\*\*$/, '')));
}

export function claudeFrontmatter(file: SkillFile): Frontmatter | undefined {
  // Any `---` ends the frontmatter, even inside a value.
  const source = /^---[ \t]*\r?\n([\s\S]*?)---/.exec(file.text)?.[1];
  return source === undefined ? undefined : retried(parseAs(file, source), repair);
}

/** Claude Code knows a skill by its folder, and loads it even when it cannot make out the frontmatter. */
export function readAsClaude(file: SkillFile): Reading {
  if (file.size > MAX_BYTES) return rejected('skill-file-too-large', 'The file is larger than 1,000,000 bytes.');
  const frontmatter = claudeFrontmatter(file);
  const value = (key: string): unknown => frontmatter?.fields.get(key)?.value;
  const description = textOf(frontmatter, 'description') ?? firstLine(file.body);
  const listed = description.length + (textOf(frontmatter, 'when_to_use')?.length ?? 0);
  return {
    descriptionLength: Math.min(listed, MAX_LISTED_LENGTH),
    hiddenFromModel: isYes(value('disable-model-invocation')) || undefined,
    hiddenFromUser: (value('user-invocable') !== undefined && !isYes(value('user-invocable'))) || undefined,
    dormant: waitsForFiles(value('paths')) || undefined,
  };
}
