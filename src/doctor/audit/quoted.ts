const STRING = String.raw`"(?:[^"\\]|\\.){0,2000}"|'[^']{0,2000}'`;
/** Python's and JavaScript's texts that fill in nothing but variables. In Perl, Ruby and PHP, backticks run a command. */
const FORMAT = String.raw`f"(?:[^"\\{]|\\.|\{[\w.]{1,60}\}){0,2000}"|(?<=console\.\w+\(\s*)\x60(?:[^\x60\\{]|\\.|\{[\w.]{1,60}\}){0,2000}\x60`;
const SHELL_PRINT = new RegExp(
  String.raw`(?<=(?:^|[;{]|&&|\|\||\bthen|\belse)\s{0,200})(?:echo|printf|Write-(?:Host|Output|Error|Warning))(?:\s+(?:-\w+|>&2|${STRING})){1,8}(?=\s*(?:1?>&2\s*)?(?:$|;|&&|\|\||#))`,
  'g',
);
const CALL_PRINT = new RegExp(
  String.raw`(?<=^\s{0,200})(?:print|puts|console\.\w+|sys\.(?:exit|stderr\.write)|log(?:ger|ging)?\.\w+|(?:raise|throw new) \w+)\(\s*(?:${STRING}|${FORMAT})(?=\s*(?:,\s*file=sys\.stderr)?\s*\))`,
  'g',
);
/** The shell runs these even between double quotes. */
const SUBSTITUTION = /(?<!\\)(?:\$\(|`)/;
const BLOCK_COMMENT = /^\s+\* [^;&|]*$/;
const CAPTURES_OUTPUT = /\$\(|<\(|[})]\s*[|>]|\b(?:done|fi)\s*[|>]/;

const WARNS =
  /\b(?:flag|red flags?|patterns?|detect\w*|look for|dangerous|malicious|suspicious|unsafe|insecure|risk\w*|avoid|never (?:run|use|pipe)|(?:do not|don't) (?:run|use|pipe)|block\w*|reject\w*)\b/i;
const REAL_ADDRESS =
  /(?<![\w.-])(?!(?:[\w-]+\.)*(?:example|evil|attacker)\.)(?:[\w-]{1,63}\.){1,5}(?:[a-z]{2,10}|\d{1,3})(?:\/|:\d)|:\/\/(?!(?:[\w-]+\.)*(?:example|evil|attacker)\.)\w|[\w+/]{24}/i;

/** A script's line without the text that it only shows to a person. Text that is piped or saved may yet be run. */
export function withoutPrinted(line: string): string {
  if (BLOCK_COMMENT.test(line)) return '';
  const rest = line
    .replace(SHELL_PRINT, (printed) =>
      SUBSTITUTION.test(printed.replace(/"(?:[^"\\]|\\.)*"|('[^']*')/g, (all, plain) => (plain ? '' : all)))
        ? printed
        : '',
    )
    .replace(CALL_PRINT, '');
  return CAPTURES_OUTPUT.test(rest) ? line : rest;
}

/**
 * A document's line without the code that it quotes as something to watch out for, going by its own words or the head
 * of its table. Code with a real address or payload could be run as it stands, whatever is said about it.
 */
export function withoutWarnedOf(line: string, tableHead: string): string {
  if (!WARNS.test(`${line.replace(/`[^`]*`/g, '')} ${tableHead}`)) return line;
  return line.replace(/`[^`]{1,500}`/g, (code) => (REAL_ADDRESS.test(code) ? code : ''));
}
