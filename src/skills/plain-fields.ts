/** A top-level entry. Lines count from the top of the file, and offsets are into `Frontmatter.source`. */
export interface Field {
  key: string;
  value: unknown;
  line: number;
  /** Where the value is written, quotes included. */
  range: [start: number, end: number];
}

const LINE = /^([a-zA-Z][\w-]{0,100}): +(?:'((?:[^']|'')*)'|"([^"\\]*)"|([a-zA-Z].*))$/;
/** Anything that YAML would take for more than the words themselves. */
const NOT_PLAIN = /: | #|:$/;
const KEYWORD = /^(?:true|false|null)$/i;
const ODD_CHARACTER = /[^\S \r\n]|[^\n\r -~\u00A0-\uFFFD]|\r(?!\n)/;

/**
 * The fields of frontmatter that is nothing but `key: text` lines, as most is; undefined for any other. The YAML
 * parser gives the same result, but takes half of a first look at a thousand skills.
 */
export function plainFields(source: string): Map<string, Field> | undefined {
  if (ODD_CHARACTER.test(source)) return undefined;
  const fields = new Map<string, Field>();
  let offset = 0;
  for (const line of source.replace(/\n$/, '').split('\n')) {
    const [, key, single, double, plain] = LINE.exec(line.trimEnd()) ?? [];
    if (key === undefined || KEYWORD.test(key) || fields.has(key)) return undefined;
    const isFlag = plain === 'true' || plain === 'false';
    if (plain !== undefined && !isFlag && (NOT_PLAIN.test(plain) || KEYWORD.test(plain))) return undefined;
    const value = isFlag ? plain === 'true' : (plain ?? double ?? single?.replaceAll("''", "'"));
    const end = offset + line.trimEnd().length;
    const length = plain?.length ?? (double ?? single ?? '').length + 2;
    fields.set(key, { key, value, line: fields.size + 2, range: [end - length, end] });
    offset += line.length + 1;
  }
  return fields;
}
