import type { SkillFile } from '../../skills/frontmatter.ts';
import {
  asLibyaml,
  invalidYaml,
  lacks,
  lacksFrontmatter,
  parseAs,
  repeatsKey,
  retried,
  textOf,
  wrongType,
} from './common.ts';
import type { Reading } from './reading.ts';

const DATE = /^\d{4}-\d\d-\d\d$/;

/** Its second try makes a block of each plain value with a colon. A tab before a key is no indent to it. */
function repair(source: string): string {
  return source.replace(/^([a-z_]\w*)[ \t]*:[ \t]*([^\s"'].*:.*)$/gim, '$1: |-\n  $2').replace(/^\t+/gm, '');
}

export function readAsOpenCode(file: SkillFile): Reading {
  // The closing fence may be followed by anything, or be missing.
  const source = /^---(?:yaml)?[ \t]*\r?\n([\s\S]*?)(?:(?<=\n)---|$)/.exec(file.text)?.[1];
  if (source === undefined) return lacksFrontmatter();
  const frontmatter = asLibyaml(retried(asLibyaml(parseAs(file, source)), repair));
  const { fields, fault, repeatLine, unknownTagLine } = frontmatter;
  if (fault) return invalidYaml(fault);
  if (unknownTagLine) return invalidYaml({ message: 'It has an unknown tag', line: unknownTagLine });
  if (repeatLine) return repeatsKey(repeatLine);
  const nameField = fields.get('name');
  if (!nameField) return lacks('name', frontmatter);
  const name = textOf(frontmatter, 'name');
  if (name === undefined || DATE.test(frontmatter.source.slice(...nameField.range)))
    return wrongType(frontmatter, 'name', 'text');
  const description = textOf(frontmatter, 'description');
  if (description === undefined && fields.has('description')) return wrongType(frontmatter, 'description', 'text');
  return { name, descriptionLength: description?.length ?? 0 };
}
