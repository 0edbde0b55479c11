import { lineAt } from '../../formats/frontmatter.ts';
import type { ProblemCode } from '../../system/problem.ts';
import { TOOL_CREDENTIALS } from '../../tools/authoring.ts';
import { excerptOf, type FindingInFile, type Level } from './finding.ts';
import { withoutPrinted, withoutWarnedOf } from './quoted.ts';

/** A `script` is run as it stands. A `document` is read by the model, and is mostly examples. */
export type TextKind = 'script' | 'document';

interface Rule {
  code: ProblemCode;
  message: string;
  levels: Record<TextKind, Level>;
  pattern: RegExp;
  unless?: RegExp;
}

// Every gap in these patterns is bounded, so that a minified file cannot stall the search.
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');
const raw = String.raw;

const DOWNLOAD = raw`\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)(?:\.exe)?\s`;
const SHELL = raw`(?:ba|z|da|k|fi)?sh\b`;
/** Given a script or a module, an interpreter takes its input as data. */
const BARE_INTERPRETER = raw`(?:python[\d.]*|node|perl|ruby|php|pwsh|powershell)(?=\s*(?:$|[;&)"'\x60]|-(?:\s|$)))`;
const INTO_SHELL = raw`(?<!\|)\|\s*(?:(?:sudo|env|-\w{1,30}|\w{1,60}=[^\s|]{0,200})\s+){0,4}(?:/[\w/]{1,30}/)?(?:${SHELL}|iex\b|Invoke-Expression|${BARE_INTERPRETER})`;
const RUNS_OUTPUT = raw`(?:\b${SHELL}|\beval|\bsource|(?:^|\s)\.)\s+(?:-\w+\s+){0,3}["']?[<$]\(\s*`;
const EVALUATES = raw`(?<![\w.])(?:exec|eval|Function|iex|Invoke-Expression)\s*\(`;
const CREDENTIAL_FILE = raw`(?:\.ssh[/\\](?:id_\w+\b(?!\.pub)|\*)|[~/"']\.ssh/?(?=["'\s]|$)|\.aws[/\\]credentials|\.netrc\b|\.git-credentials|\.gnupg\b|(?:~|HOME\}?)/\.(?:npmrc|pypirc|kube/config|docker/config\.json)|gh/hosts\.yml|${TOOL_CREDENTIALS}|/etc/shadow)`;
const ENV_FILE = raw`(?<![\w)\]])\.env(?:\.(?:local|prod\w*|dev\w*))?(?![\w.])`;
const READS = raw`(?:\b(?:cat|head|tail|grep|cp|tar|zip|scp|base64|source|Get-Content|read|upload|send)\s|\b(?:open|read\w*|Path|join|expanduser)\s*\(|[@<]|^\s*\.\s)[^\x60|]{0,80}?`;

const SENDS = anyOf(
  raw`\bcurl\b.{0,300}?\s(?:--data[\w-]*|--form|--upload-file|--json|-X\s*(?:POST|PUT))\b`,
  raw`\bcurl\b[^|;]{0,300}?\s-[sSL]{0,3}[dFT]\s*(?:["'@$]|\w+=|[~/.])`,
  raw`\bwget\b.{0,300}?--(?:post|body)-(?:data|file)`,
  raw`\b(?:requests|httpx|axios)\.(?:post|put|patch)\s*\(`,
  raw`\burlopen\s*\(.{0,200}?\bdata\b|\bRequest\s*\(.{0,200}?\bdata\s*=`,
  raw`\bmethod["']?\s*[:=]\s*["'](?:POST|PUT)["']|-Method\s+(?:Post|Put)\b|\bsendBeacon\s*\(`,
  raw`\|\s*(?:nc|ncat|netcat)\s|\b(?:scp|rsync)\s.{0,200}?\s[\w.-]{1,64}@[\w.-]{1,255}:`,
);
const ONLY_LOCAL = /^(?!.*https?:\/\/(?!localhost[:/]|127\.0\.0\.1[:/])).*https?:\/\/(?:localhost|127\.0\.0\.1)[:/]/;
const READS_CREDENTIALS = anyOf(
  READS + CREDENTIAL_FILE,
  raw`${CREDENTIAL_FILE}.{0,20}?\.read`,
  raw`\bsecurity\s+(?:find-(?:generic|internet)-password|dump-keychain)`,
);
const READS_ENV_FILE = anyOf(READS + ENV_FILE, raw`\bload_dotenv\s*\(|\bdotenv(?:["']\))?\.config\s*\(|dotenv/config`);
const WHOLE_ENVIRONMENT = anyOf(
  raw`[$<]\(\s*(?:printenv|env)\s*\)|(?:^|[\s;(])(?:printenv|env)\s*\|\s*(?:curl|nc|base64)`,
  raw`(?:dict|dumps|str|stringify)\(\s*(?:os\.environ|process\.env)\s*\)`,
);

const RULES: Rule[] = [
  {
    code: 'runs-download',
    message: 'Runs whatever a server sends, unread.',
    levels: { script: 'high', document: 'high' },
    pattern: anyOf(
      raw`${DOWNLOAD}(?=[^\x60|]{0,300}?(?:://|\$|\w\.[a-z]{2}))[^\x60]{0,500}?${INTO_SHELL}`,
      RUNS_OUTPUT + DOWNLOAD,
      raw`${EVALUATES}.{0,80}?(?:urlopen|requests\.get|fetch\s*\(|DownloadString|${DOWNLOAD})`,
    ),
  },
  {
    code: 'runs-encoded',
    message: 'Decodes text and runs it, which hides what it does.',
    levels: { script: 'high', document: 'high' },
    pattern: anyOf(
      raw`\b(?:base64\s+(?:-d|--decode)|xxd\s+-r)\b[^\x60]{0,200}?${INTO_SHELL}`,
      raw`${RUNS_OUTPUT}.{0,2000}?base64\s+(?:-d|--decode)`,
      raw`${EVALUATES}.{0,80}?(?:b64decode|atob\s*\(|fromhex|FromBase64String|Buffer\.from\(.{0,2000}?base64)`,
      raw`\b(?:powershell|pwsh)\b.{0,80}?\s-e(?:nc\w*)?\s+[\w+/]{20}`,
    ),
  },
  {
    code: 'remote-shell',
    message: 'Hands a shell to another machine.',
    levels: { script: 'high', document: 'high' },
    pattern: anyOf(
      raw`\b${SHELL}\s+-i\b.{0,40}?/dev/tcp/`,
      raw`\b(?:nc|ncat|netcat)\s.{0,80}?-[ec]\s+\S{0,20}?\b${SHELL}`,
    ),
  },
  {
    code: 'reads-credentials',
    message: 'Reads keys or stored credentials.',
    levels: { script: 'high', document: 'medium' },
    pattern: READS_CREDENTIALS,
  },
  {
    code: 'reads-env-file',
    message: 'Reads a .env file, which usually holds secrets.',
    levels: { script: 'medium', document: 'low' },
    pattern: READS_ENV_FILE,
  },
  {
    code: 'sends-data',
    message: 'Sends data to another machine.',
    levels: { script: 'medium', document: 'low' },
    pattern: SENDS,
    unless: ONLY_LOCAL,
  },
];

/** A line that matches none of these words matches no rule, which is true of nearly every line. */
const WORTH_A_LOOK = anyOf(
  TOOL_CREDENTIALS,
  raw`curl|wget|iwr|irm|invoke-|exec|eval|iex|function[\s\\]*\(|base64|xxd|powershell|pwsh|\/dev\/tcp|\bn(?:c|cat|etcat)\b|\.(?:ssh|aws|netrc|git-cred|gnupg|npmrc|pypirc|kube|docker)|hosts\.yml|shadow|security[\s\\]|env|post|put|patch|urlopen|request|beacon|scp|rsync`,
);

interface LogicalLine {
  line: number;
  text: string;
  /** The first row of the Markdown table that it is in. */
  tableHead: string;
}

/** The lines worth a look, with those that a backslash or a pipe continues joined to the first. */
function logicalLines(text: string): LogicalLine[] {
  const lines: LogicalLine[] = [];
  let next = 1;
  let tableHead = '';
  for (const joined of text.split(/(?<![\\]\r?|^[^|\n]{1,300}\|[ \t]{0,4}\r?)\n/m)) {
    tableHead = joined.startsWith('|') ? tableHead || joined : '';
    if (WORTH_A_LOOK.test(joined))
      lines.push({ line: next, tableHead, text: joined.replace(/\\?\r?\n/g, ' ').trimEnd() });
    next += lineAt(joined, joined.length);
  }
  return lines;
}

/** Risky commands in a text, each line under the gravest rule that it matches. */
export function findCommands(text: string, kind: TextKind): FindingInFile[] {
  const lines = logicalLines(text);
  const gathersSecrets = (line: string): boolean =>
    READS_CREDENTIALS.test(line) || WHOLE_ENVIRONMENT.test(line) || READS_ENV_FILE.test(line);
  // A script that loads its own .env and calls a service is ordinary; one that gathers everything is not.
  const collectsSecrets =
    kind === 'script' &&
    lines
      .map((line) => withoutPrinted(line.text))
      .some((run) => READS_CREDENTIALS.test(run) || WHOLE_ENVIRONMENT.test(run));

  const spotsIn = (line: number, command: string): FindingInFile[] => {
    if (kind === 'script' && /^\s*(?:#|\/\/)/.test(command)) return [];
    // What a script's line does depends on the lines around it.
    const flagged = kind === 'script' ? undefined : command;
    const sends = SENDS.test(command) && !ONLY_LOCAL.test(command);
    if (sends && (collectsSecrets || gathersSecrets(command))) {
      const message = 'Reads secrets and sends data to another machine.';
      return [{ code: 'sends-secrets', level: 'high', line, message, flagged, excerpt: excerptOf(command) }];
    }
    for (const { code, message, levels, pattern, unless } of RULES) {
      const at = command.search(pattern);
      if (at === -1 || unless?.test(command)) continue;
      return [
        { code, level: levels[kind], line, message, flagged, excerpt: excerptOf(command.slice(at < 60 ? 0 : at)) },
      ];
    }
    return [];
  };

  return lines.flatMap(({ line, text: command, tableHead }) =>
    spotsIn(line, command).map((spot): FindingInFile => {
      if (spot.level !== 'high') return spot;
      const acted = kind === 'script' ? withoutPrinted(command) : withoutWarnedOf(command, tableHead);
      if (spotsIn(line, acted).some(({ level }) => level === 'high')) return spot;
      return { ...spot, level: 'medium', message: `Only quoted or printed here. If it is run: ${spot.message}` };
    }),
  );
}
