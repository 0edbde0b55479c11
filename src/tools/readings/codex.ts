import type { SkillFile } from '../../skills/frontmatter.ts';
import {
  invalidYaml,
  lacksFrontmatter,
  MAX_DESCRIPTION_LENGTH,
  MAX_NAME_LENGTH,
  rejected,
  textOf,
  withQuotedValues,
} from './common.ts';
import type { Reading } from './reading.ts';

export function readAsCodex(file: SkillFile): Reading {
  if (file.hasBom) return rejected('frontmatter-bom', 'The file begins with a byte order mark.');
  if (!file.frontmatter) return lacksFrontmatter();
  const frontmatter = withQuotedValues(file.frontmatter, /: |^[[{@`]/);
  if (frontmatter.fault) return invalidYaml(frontmatter.fault);
  const repeated = frontmatter.repeated.find(({ key }) => ['name', 'description', 'metadata'].includes(key));
  if (repeated) return rejected('frontmatter-repeated-key', `\`${repeated.key}\` is given twice.`, repeated.line);
  const metadata = frontmatter.fields.get('metadata');
  if (metadata && typeof metadata.value !== 'object') {
    return rejected('frontmatter-type', '`metadata` is not a mapping.', metadata.line);
  }
  const name = textOf(frontmatter, 'name')?.trim() || undefined;
  if (name && name.length > MAX_NAME_LENGTH) {
    return rejected('name-too-long', '`name` is longer than 64 characters.', frontmatter.fields.get('name')?.line);
  }
  const description = textOf(frontmatter, 'description')?.trim();
  if (!description) return rejected('description-missing', '`description` is missing or empty.');
  return { name, descriptionLength: Math.min(description.length, MAX_DESCRIPTION_LENGTH) };
}
