import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { withManualKey, withManualPolicy } from '../../src/doctor/edits/manual-only.ts';
import { mendFrontmatter } from '../../src/doctor/edits/mend-frontmatter.ts';

const file = (keys) => `---\n${keys}\n---\nBody: text\n`;
const allowsImplicitUse = (text) => parse(text)?.policy?.allow_implicit_invocation;
const BASE = 'name: a\ndescription: d';

describe.each(['\n', '\r\n'])('with line ending %j', (eol) => {
  const ended = (text) => text.replaceAll('\n', eol);

  test.each([
    [`\uFEFF${file(BASE)}`, file(BASE)],
    [`\n\n${file(BASE)}`, file(BASE)],
    [`<!-- MIT -->\n${file(BASE)}`, `---\n${BASE}\n---\n<!-- MIT -->\nBody: text\n`],
    [
      file('name: a # mine\ndescription: Use when: "x" \\ y'),
      file('name: a # mine\ndescription: "Use when: \\"x\\" \\\\ y"'),
    ],
    [file('name: a\ndescription: One\n  two: three'), file('name: a\ndescription: "One\n  two: three"')],
    [
      file(`${BASE}\nargument-hint: [file] # hint\ntags: [a, b]`),
      file(`${BASE}\nargument-hint: "[file]" # hint\ntags: [a, b]`),
    ],
    [file(`${BASE}\nargument-hint: [a] [b]`), file(`${BASE}\nargument-hint: "[a] [b]"`)],
    [file(`${BASE}\ndisable-model-invocation: "true"`), file(`${BASE}\ndisable-model-invocation: true`)],
    [file(`${BASE}\nuser-invocable: no`), file(`${BASE}\nuser-invocable: false`)],
    [file('name: 007\ndescription: d'), file('name: "007"\ndescription: d')],
    [file('description: old\n  words\nname: a\ndescription: d'), file(BASE)],
    [
      `\uFEFF${file('name: a\ndescription: |\n  a: b\nmetadata:\n  k: v')}`,
      file('name: a\ndescription: |\n  a: b\nmetadata:\n  k: v'),
    ],
  ])('mends %j', (broken, mended) => {
    expect(mendFrontmatter(ended(broken))).toBe(ended(mended));
    expect(mendFrontmatter(ended(mended))).toBeUndefined();
  });

  test('the manual-only key comes and goes without another change', () => {
    const plain = ended(`\uFEFF${file(`${BASE} # why\nmetadata:\n    k: v`)}`);
    const manual = withManualKey(plain, true);
    expect(manual).toBe(plain.replace(`v${eol}---`, `v${eol}disable-model-invocation: true${eol}---`));
    expect(withManualKey(manual, true)).toBe(manual);
    expect(withManualKey(manual, false)).toBe(plain);
  });

  test.each([
    ['interface:\n  name: A # mine\n', 'interface:\n  name: A # mine\npolicy:\n  allow_implicit_invocation: false\n'],
    ['policy:\n    products: [a]\nx: 1\n', 'policy:\n    allow_implicit_invocation: false\n    products: [a]\nx: 1\n'],
    ['# only a note\n', '# only a note\npolicy:\n  allow_implicit_invocation: false\n'],
  ])('the policy comes and goes in %j', (plain, manual) => {
    expect(withManualPolicy(ended(plain), true)).toBe(ended(manual));
    expect(withManualPolicy(ended(manual), false)).toBe(ended(plain));
  });
});

test.each([
  file('name: a'),
  file(`name: a\ndescription: ${'x'.repeat(1100)}`),
  file(`${BASE}\nmetadata: text`),
  file(`${BASE}\nmetadata:\n  a: b: c`),
  'No frontmatter.\n',
])('leaves to a person what needs one: %#', (text) => {
  expect(mendFrontmatter(text)).toBeUndefined();
});

test.each(['', 'a: 1', 'policy:\n', 'policy: {a: 1}\n', '{}', 'policy:\n  allow_implicit_invocation: true # yes\n'])(
  'sets and clears the policy in %j',
  (text) => {
    const manual = withManualPolicy(text, true);
    expect(allowsImplicitUse(manual)).toBe(false);
    expect(allowsImplicitUse(withManualPolicy(manual, false))).toBeUndefined();
  },
);

test('refuses YAML that it cannot edit', () => {
  expect(withManualPolicy('a: b: c', true)).toBeUndefined();
  expect(withManualPolicy('policy: strict', true)).toBeUndefined();
  expect(withManualKey('No frontmatter.', true)).toBeUndefined();
  expect(withManualKey(file('description: a: b'), true)).toBeUndefined();
});
