import fc from 'fast-check';

const any = (...values) => fc.constantFrom(...values);
/** `usual` about `odds` times as often as all the others together. */
const mostly = (odds, usual, ...others) =>
  fc.oneof({ weight: odds, arbitrary: typeof usual === 'string' ? any(usual) : usual }, any(...others));

const PHRASES = [
  'Use when: asked;Triggers:;see https://example.com/a#b;at 10:30;fixes #12;for C#;a, b',
  'say "hi";"review";it\'s;\'so\';`git diff`;**Bold**;*.ts;[beta];[TODO: write];{{ x }}',
  '{a};<file>;> 5;a | b;R&D;& more;!important;@ann;% done;- first;? why;$1',
  'C:\\Users\\x;a\\nb;a --- b;...;— café;日本語：例;🚀;“smart”;a\u00A0b;a\tb;(e.g. x)',
].flatMap((line) => line.split(';'));
const words = fc.array(mostly(1, any('Does a thing.', 'Use it', 'when asked'), ...PHRASES), {
  minLength: 1,
  maxLength: 3,
});

const block = (header, indent = '  ', gap = '\n') => {
  return (parts) => `${header}\n${parts.map((part) => indent + part).join(gap)}`;
};
const oneLine = (parts) => parts.join(' ');
/** Ways to write some phrases as a value, right and wrong. */
const STYLES = [
  (parts) => JSON.stringify(oneLine(parts)),
  (parts) => `"${oneLine(parts)}"`,
  (parts) => `'${oneLine(parts)}'`,
  (parts) => `'${oneLine(parts).replaceAll("'", "''")}'`,
  (parts) => `"${oneLine(parts)}`,
  (parts) => `"${parts.join('\n  ')}"`,
  (parts) => `"${parts.join('\n')}"`,
  (parts) => parts.join('\n  '),
  (parts) => parts.join('\n\t'),
  (parts) => parts.join('\n'),
  (parts) => `> ${oneLine(parts)}`,
  ...['', '|', '|-', '|+', '>', '>-', '>2', '> # note'].map((header) => block(header)),
  block('|', '    ', '\n\n'),
  block('>', '  ', '\n  \n'),
  block('|', '\t'),
  block('>', ''),
  block('', '  - '),
];
const text = fc.tuple(words, mostly(1, any(oneLine), ...STYLES)).map(([parts, style]) => style(parts));

const ODD_VALUES = [
  '',
  '~',
  'null',
  '""',
  '" "',
  '12',
  '1.0',
  '1_000',
  '0x1F',
  '1e3',
  '12:30',
  'true',
  'no',
  '2024-01-01',
  '2024-01-01T10:00:00Z',
  '[]',
  '{}',
  '[a]',
  '{ a: b }',
  '|',
  '!!str 5',
  '&own text',
  '*own',
  '-',
  '=',
];
const odd = (usual, odds = 6) => mostly(odds, usual, ...ODD_VALUES);
const NAMES = ['"NAME"', "'NAME'", 'My NAME', 'a:NAME', 'a: NAME', 'a/NAME', 'NAME (v2)', 'é-NAME', '>\n  NAME'];
const name = odd(mostly(3, 'NAME', ...NAMES, '\n  NAME', '[NAME]', '{{NAME}}', '`NAME`', 'NAME'.padEnd(70, 'x')), 15);
const description = odd(mostly(30, text, 'word '.repeat(204), 'word '.repeat(206), `"${'é'.repeat(1024)}"`), 15);
const flag = (usual) => odd(mostly(2, usual, 'true', 'false', 'True', 'FALSE', `"${usual}"`, 'yes', 'off', '1', '0'));
const list = (...items) =>
  odd(
    any(
      items[0],
      items.join(' '),
      items.join(', '),
      `"${items.join(', ')}"`,
      `[${items.join(', ')}]`,
      JSON.stringify(items),
      `[\n  ${items.join(',\n  ')},\n]`,
      `[${items.join(', ')}`,
      ...['- ', '  - ', '\t- ', '  * '].map((bullet) => block('', bullet)(items)),
    ),
  );
const entry = (key, value) =>
  fc
    .tuple(
      mostly(40, key, `"${key}"`, key[0].toUpperCase() + key.slice(1), ` ${key}`, `\t${key}`, `# ${key}`),
      mostly(25, ': ', ':', ':\t', ':   ', ' : ', ':\u00A0', ' = '),
      value,
      mostly(10, '', ' ', '\t', ' # note', ' # note: why', '# note', ','),
    )
    .map((parts) => parts.join('').replace(/: \n/, ':\n'));
const nested = fc
  .tuple(
    mostly(4, '  ', '    ', '\t', '  - '),
    fc.array(fc.oneof(...['author', 'version', 'short-description', 'name'].map((key) => entry(key, odd(text, 2)))), {
      minLength: 1,
      maxLength: 2,
    }),
  )
  .map(([indent, entries]) => `\n${entries.join('\n')}`.replaceAll('\n', `\n${indent}`));

const json = (indent) => JSON.stringify({ tool: { emoji: '🚀', needs: ['git'] } }, null, indent);
const JSON_VALUES = [json(), json(2), json('\t'), `\n${json(2)}`.replaceAll('\n', '\n  '), `'${json()}'`];

const extra = fc.oneof(
  entry('name', name),
  entry('description', description),
  ...['license', 'when_to_use', 'version', 'model'].map((key) => entry(key, odd(text, 2))),
  entry('argument-hint', odd(any('[file]', '[a] [b]', '<file> [--all]', '"[file]"', '[a|b]', '[pr: number]'))),
  entry('allowed-tools', list('Read', 'Bash(git add:*)')),
  entry('tags', list('a', 'b c')),
  entry('paths', fc.oneof(list('src/**', '*.{ts,js}'), list('**', '**/**'))),
  { weight: 2, arbitrary: entry('metadata', mostly(2, nested, ...JSON_VALUES, '')) },
  entry('disable-model-invocation', flag('true')),
  entry('user-invocable', flag('false')),
  any('', '  ', '\t', '# note', '  # note: why', '\t# note', 'stray words', '// note', '<!-- note -->', '...'),
  any('base: &base\n  description: Shared.\n<<: *base', 'hooks:\n  Stop:\n    - matcher: "*"', 'license: a\x1bb'),
);
// Only with both flags does Claude Code's list show whether it made out the frontmatter.
const bothFlags = fc.tuple(
  entry('disable-model-invocation', mostly(6, 'true', 'yes', '"true"')),
  entry('user-invocable', mostly(6, 'false', 'no', '"false"')),
);
const entries = fc
  .tuple(
    fc.option(entry('name', name), { freq: 12 }),
    fc.option(entry('description', description), { freq: 12 }),
    fc.array(extra, { maxLength: 3 }),
    fc.option(bothFlags, { freq: 2 }),
  )
  .map((parts) => parts.flat().filter((part) => part !== null))
  .chain((all) => fc.oneof({ weight: 3, arbitrary: any(all) }, fc.shuffledSubarray(all, { minLength: all.length })));

const crlf = (file) => file.replaceAll('\n', '\r\n');
const SAVED = [
  crlf,
  crlf,
  crlf,
  (file) => file.replace(/\n(?=d)/g, '\r\n'),
  (file) => `\uFEFF${file}`,
  (file) => `\uFEFF${crlf(file)}`,
  (file) => Buffer.from(`\uFEFF${crlf(file)}`, 'utf16le'),
  (file) => Buffer.from(file, 'latin1'),
];
const mix = fc.tuple(
  mostly(20, '---', '--- ', '---\t', '\n---', ' ---', '---\n', '----', '---yaml', '--- # note', '# Title\n---'),
  entries,
  mostly(20, '---', '--- ', '\n---', '  ---', '----', '...', '---# Title', ''),
  mostly(3, '\n\n# Title\n\nThe body.\n', '', '\n', '\nThe body.', '\n\nOne: two\n\n---\n\nThree.\n'),
  mostly(3, any(String), ...SAVED),
);

/** SKILL.md files that mix the ways people write and miswrite them, by folder name. The same for the same seed. */
export function frontmatterMixes(seed, count) {
  return new Map(
    fc.sample(mix, { seed, numRuns: count, unbiased: true }).map(([opening, lines, closing, body, save], index) => {
      const folder = `mix-${index}`;
      return [folder, save(`${[opening, ...lines, closing].join('\n')}${body}`.replaceAll('NAME', folder))];
    }),
  );
}
