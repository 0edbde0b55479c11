import { type Server, settingsOf } from './item.ts';

// A password can be any word under any name. So what may be shared unasked is listed here, and the rest is not.
const WORDS = new Set(
  `true false yes no on off none auto all trace debug info warn warning error development production
   stdio http sse streamable-http mcp localhost 127.0.0.1 0.0.0.0 run exec start serve server gateway tool application/json text/event-stream`.split(
    /\s+/,
  ),
);
const SHAPES = [
  /^\d{0,3}$/,
  /^((Bearer|Basic|token) )?(\$\{\w+(:-)?\}\/?)+$/,
  // A flag, a path, a script
  /^(-[a-z]{1,2}|--[a-z][a-z-]*|--)$/i,
  /^(\.{1,2}|~|\/[a-z]*|(\.{1,2}|~|\$\{\w+\}|[A-Za-z]:|\/[\w.-]+)([/\\][\w.@-]*)+)$/,
  /^[\w./-]+\.([cm]?[jt]s|py|sh|jar|json|toml|ya?ml)$/,
  // A package or an image
  /^(@[a-z][\w.-]*\/[\w.-]+|(?=.*\bmcp\b)[a-z]+([./_-][a-z][a-z\d]*)+)([@:](latest|\d+(\.\d+)*))?$/,
  // An address that says only where the server is
  /^https?:\/\/[\w.-]+(:\d+)?(\/(api|mcp|sse|v\d+))*\/?$/,
];

export function isPlain(text: string): boolean {
  // What follows a name, as in --port=80 or "Authorization: Bearer ${TOKEN}", decides.
  const value = text.replace(/^--[a-z-]+=|^[\w-]+(=|: ?)(?=.*\$\{)/, '');
  return WORDS.has(value.toLowerCase()) || SHAPES.some((shape) => shape.test(value));
}

/** Programs that take the name of a package, script or image to run, and the words that may come before that name. */
const RUNNERS =
  /^(npx|bunx|pnpx|uvx|pipx|npm|pnpm|yarn|bun|deno|uv|poetry|pdm|pixi|php|python[\d.]*|node|ruby|bundle|go|dnx|docker|podman|cmd)$/;
const LEADS_TO_NAME = /^(-y|--yes|-q|--quiet|--silent|-i|--rm|--init|-m|\/c|run|exec|dlx|x|tool|npx)$/;
/** Docker's flags whose value comes before the image. */
const TAKES_VALUE = /^(-e|--env|-v|--volume|--network|--directory|--from|--with)$/;
const NAME = /^((npm|jsr):)?@?[a-z][a-z\d]*([./_-][a-z][a-z\d]*)*([@:](latest|next|\d+(\.\d+)*)|==[\d.]+)?$/;

/** Flags that choose among a program's own settings, and what such a choice looks like. */
const CHOOSES =
  /^--(transport|browser|caps|channel|context|toolsets?|tools|features|mode|log-level|region|host|from|with|package)$/;
const CHOICE = /^[a-z]+([,._-][a-z]+)*(-\d)?$/;

/** The position of the first argument that names what a runner runs, as `repomix` does in `npx -y repomix`. */
function programIndex({ command = '', args = [] }: Server): number {
  const runner = command.replace(/^.*[/\\]|\.(exe|cmd)$/g, '');
  const leads = (arg: string, index: number): boolean =>
    LEADS_TO_NAME.test(arg) || TAKES_VALUE.test(arg) || TAKES_VALUE.test(args[index - 1] ?? '');
  return RUNNERS.test(runner) ? args.findIndex((arg, index) => !leads(arg, index)) : -1;
}

/** A word can be plain by where it stands. After any other flag, it could be that flag's password. */
function isPlainAt(server: Server, index: number): boolean {
  const { args = [] } = server;
  const [, flag = args[index - 1] ?? '', value = ''] = /^(?:(--[a-z-]+)=)?(.*)$/s.exec(args[index] ?? '') ?? [];
  const program = programIndex(server);
  if (index <= program && (index === program ? NAME : LEADS_TO_NAME).test(value)) return true;
  if (flag === '--port') return /^\d{1,5}$/.test(value);
  if (CHOOSES.test(flag)) return CHOICE.test(value);
  // A subcommand, as in `artisan boost:mcp`
  return !flag.startsWith('-') && /^(?=.*\bmcp\b)[a-z]+(:[a-z]+)+$/.test(value);
}

/** An address whose path repeats only the names of its host and its server, and whose query has only plain values. */
function isPlainAddress(name: string, url: string): boolean {
  const [, host = '', path = '', query = ''] =
    /^https?:\/\/([\w.-]+)(?::\d+)?([\w/-]*)(?:\?([\w=&-]*))?$/.exec(url) ?? [];
  const known = new Set(`${host} ${name} api mcp sse server stream http docs readonly`.split(/\W/));
  const isKnown = (word: string): boolean => known.has(word) || /^(v\d+)?$/.test(word);
  const isSwitch = (pair: string): boolean => /^([a-z_-]+=(\d|true|false))?$/i.test(pair);
  return host !== '' && path.split(/[/-]/).every(isKnown) && query.split('&').every(isSwitch);
}

/** Names, without quoting it, the first part of the command line or address that `mayShare` turns down. */
export function unclearPart(name: string, server: Server, mayShare: (text: string) => boolean): string | undefined {
  const { command, args = [], url } = server;
  if (url !== undefined) return mayShare(url) || isPlainAddress(name, url) ? undefined : 'its URL';
  if (command?.includes(' ') && !mayShare(command)) return 'its command';
  // A variable's name is plain, as in `docker run -e NAME`.
  const index = args.findIndex((arg, at) => !mayShare(arg) && !settingsOf(server).has(arg) && !isPlainAt(server, at));
  return index < 0 ? undefined : `its argument ${index + 1}`;
}
