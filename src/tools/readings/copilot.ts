import type { SkillFile } from '../../skills/frontmatter.ts';
import { invalidYaml, lacksFrontmatter, MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH, rejected, textOf } from './common.ts';
import type { Reading } from './reading.ts';

const TYPES = {
  name: 'string',
  description: 'string',
  'argument-hint': 'string',
  'disable-model-invocation': 'boolean',
  'user-invocable': 'boolean',
};

export function readAsCopilot({ frontmatter, body }: SkillFile): Reading {
  if (!frontmatter) return lacksFrontmatter();
  if (frontmatter.fault) return invalidYaml(frontmatter.fault);
  const {
    fields,
    repeated: [repeated],
  } = frontmatter;
  if (repeated) return rejected('frontmatter-repeated-key', `\`${repeated.key}\` is given twice.`, repeated.line);
  for (const [key, type] of Object.entries(TYPES)) {
    const field = fields.get(key);
    if (field && typeof field.value !== type)
      return rejected('frontmatter-type', `\`${key}\` is not a ${type}.`, field.line);
  }
  const name = textOf(frontmatter, 'name');
  const nameLine = fields.get('name')?.line;
  if (name && name.length > MAX_NAME_LENGTH)
    return rejected('name-too-long', '`name` is longer than 64 characters.', nameLine);
  if (name && !/^[a-z\d][\w .:-]*$/i.test(name))
    return rejected('name-invalid', '`name` has characters that are not allowed.', nameLine);
  const description = textOf(frontmatter, 'description');
  if (description && description.length > MAX_DESCRIPTION_LENGTH) {
    return rejected(
      'description-too-long',
      '`description` is longer than 1,024 characters.',
      fields.get('description')?.line,
    );
  }
  return {
    name: name?.replaceAll(' ', '-'),
    descriptionLength: (description ?? /\S.*/.exec(body)?.[0] ?? '').length,
    hiddenFromModel: fields.get('disable-model-invocation')?.value === true || undefined,
    hiddenFromUser: fields.get('user-invocable')?.value === false || undefined,
  };
}
