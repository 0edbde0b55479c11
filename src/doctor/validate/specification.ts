import { isTable } from '../../formats/entries.ts';
import type { Frontmatter } from '../../formats/frontmatter.ts';
import { someOf } from '../../system/words.ts';
import { EXTENSIONS } from '../../tools/authoring.ts';
import type { Remark } from './remark.ts';

const SPECIFIED_KEYS = new Set(['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools']);
const MAX_LENGTHS = { name: 64, description: 1024, compatibility: 500 };
const TOO_LONG = {
  name: { code: 'name-too-long' },
  description: { code: 'description-too-long' },
  compatibility: { code: 'compatibility-too-long' },
} as const;
const MISSING = { name: { code: 'name-missing' }, description: { code: 'description-missing' } } as const;

function checkText({ fields }: Frontmatter, key: keyof typeof MAX_LENGTHS): Remark[] {
  const { value, line = 1 } = fields.get(key) ?? {};
  const error = { severity: 'error', line } as const;
  if (typeof value !== 'string' && value !== undefined && value !== null) {
    return [
      { ...error, code: 'frontmatter-type', message: `\`${key}\` is not text.`, fix: 'Put the value in quotes.' },
    ];
  }
  const length = Array.from(value?.trim() ?? '').length;
  if (length > MAX_LENGTHS[key]) {
    const message = `\`${key}\` has ${length} characters; the limit is ${MAX_LENGTHS[key]}.`;
    return [{ ...error, ...TOO_LONG[key], message, fix: 'Shorten it.' }];
  }
  if (length > 0) return [];
  if (key !== 'compatibility') {
    return [
      {
        ...error,
        ...MISSING[key],
        message: `\`${key}\` is missing or empty.`,
        fix: `Give the frontmatter a \`${key}\`.`,
      },
    ];
  }
  return fields.has(key)
    ? [{ ...error, code: 'frontmatter-type', message: `\`${key}\` is empty.`, fix: 'Remove the key.' }]
    : [];
}

function isWellSpelled(name: string): boolean {
  return name === name.toLowerCase() && /^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u.test(name);
}

export const isValidName = (name: string): boolean => isWellSpelled(name) && name.length <= MAX_LENGTHS.name;

function checkName({ fields }: Frontmatter, folderName: string): Remark[] {
  const { value, line } = fields.get('name') ?? {};
  const name = typeof value === 'string' ? value.trim().normalize('NFKC') : '';
  const remarks: Remark[] = [];
  if (name !== folderName && name.replaceAll(':', '-') === folderName) {
    const message = 'The specification allows no colon in a name, so not every tool may load this skill.';
    const fix = `If it need not be called as "${name}", name it "${folderName}".`;
    return [{ code: 'name-invalid', severity: 'note', line, message, fix }];
  }
  if (name && !isWellSpelled(name)) {
    const message = 'A name is lower-case letters and digits, with single hyphens between them.';
    remarks.push({ code: 'name-invalid', severity: 'error', line, message, fix: 'Rename the skill and its folder.' });
  }
  if (name && name !== folderName.normalize('NFKC')) {
    const message = `The name differs from the folder's, "${folderName}", so the tools know the skill by different names.`;
    remarks.push({ code: 'name-mismatch', severity: 'error', line, message, fix: 'Make the two the same.' });
  }
  return remarks;
}

function checkOptional({ fields }: Frontmatter): Remark[] {
  const remarks: Remark[] = [];
  const expect = (
    key: string,
    wanted: string,
    severity: Remark['severity'],
    accepts: (value: unknown) => boolean,
  ): void => {
    const { value, line } = fields.get(key) ?? {};
    if (value === undefined || value === null || accepts(value)) return;
    remarks.push({
      code: 'frontmatter-type',
      severity,
      line,
      message: `\`${key}\` is not ${wanted}.`,
      fix: `Write it as ${wanted}.`,
    });
  };
  const isFlat = (value: unknown): boolean =>
    !isTable(value) || Object.values(value).every((item) => typeof item !== 'object');
  expect('metadata', 'a mapping', 'error', isTable);
  expect('metadata', 'a mapping of text to text', 'warning', isFlat);
  expect('license', 'text', 'warning', (value) => typeof value !== 'object');
  expect('allowed-tools', 'one line of tools with spaces between', 'warning', (value) => typeof value === 'string');
  return remarks;
}

function checkExtraKeys({ fields }: Frontmatter): Remark[] {
  const extra = [...fields.values()].filter(({ key }) => !SPECIFIED_KEYS.has(key));
  const kinds = [
    {
      ...EXTENSIONS.ownKey,
      found: extra.filter(({ key }) => EXTENSIONS.keys.includes(key)),
      message: `${EXTENSIONS.tool.label}'s own keys may do nothing elsewhere, and fail an upload to ${EXTENSIONS.uploadSite}`,
      fix: 'Remove them where the skill has to be portable.',
    },
    {
      code: 'unknown-key' as const,
      found: extra.filter(({ key }) => !EXTENSIONS.keys.includes(key)),
      message: `Keys outside the specification fail an upload to ${EXTENSIONS.uploadSite}`,
      fix: 'Correct the spelling, or move them under `metadata`.',
    },
  ];
  return kinds.flatMap(({ code, found, message, fix }): Remark[] => {
    const keys = someOf(found.map(({ key }) => key));
    return found[0] ? [{ code, severity: 'warning', line: found[0].line, message: `${message}: ${keys}.`, fix }] : [];
  });
}

/** The rules of the Agent Skills specification, for frontmatter that parses. */
export function checkSpecification(frontmatter: Frontmatter, folderName: string): Remark[] {
  return [
    ...checkText(frontmatter, 'name'),
    ...checkName(frontmatter, folderName),
    ...checkText(frontmatter, 'description'),
    ...checkText(frontmatter, 'compatibility'),
    ...checkOptional(frontmatter),
    ...checkExtraKeys(frontmatter),
  ];
}
