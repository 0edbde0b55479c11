import type { SkillFile } from '../../skills/frontmatter.ts';
import { invalidYaml, lacksFrontmatter, rejected, textOf, withQuotedValues } from './common.ts';
import type { Reading } from './reading.ts';

export function readAsOpenCode(file: SkillFile): Reading {
  if (!file.frontmatter) return lacksFrontmatter();
  const frontmatter = withQuotedValues(file.frontmatter, /: /);
  if (frontmatter.fault) return invalidYaml(frontmatter.fault);
  const name = textOf(frontmatter, 'name');
  if (!name) return rejected('name-missing', '`name` is missing.');
  return { name, descriptionLength: textOf(frontmatter, 'description')?.length ?? 0 };
}
