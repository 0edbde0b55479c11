import type { SkillFile } from '../../skills/frontmatter.ts';
import { parseAs, rejected, textOf, withQuotedValues } from './common.ts';
import type { Reading } from './reading.ts';

const MAX_BYTES = 1_000_000;
const MAX_LISTED_LENGTH = 1536;

/** Claude Code knows a skill by its folder, and loads it even when it cannot make out the frontmatter. */
export function readAsClaude(file: SkillFile): Reading {
  if (file.size > MAX_BYTES) return rejected('skill-file-too-large', 'The file is larger than 1,000,000 bytes.');
  // Any `---` ends the frontmatter, even inside a value.
  const source = /^---[ \t]*\r?\n([\s\S]*?)---/.exec(file.text)?.[1];
  const frontmatter = source === undefined ? undefined : withQuotedValues(parseAs(file, source), /: |[[{*&!%@`]/);
  const value = (key: string): unknown => frontmatter?.fields.get(key)?.value;
  const description = textOf(frontmatter, 'description') ?? /\S.*/.exec(file.body)?.[0] ?? '';
  const listed = description.length + (textOf(frontmatter, 'when_to_use')?.length ?? 0);
  return {
    descriptionLength: Math.min(listed, MAX_LISTED_LENGTH),
    hiddenFromModel: String(value('disable-model-invocation')) === 'true' || undefined,
    hiddenFromUser: String(value('user-invocable')) === 'false' || undefined,
    dormant: Boolean(value('paths')) || undefined,
  };
}
