import { groupBy } from '../../system/group.ts';
import type { Hook } from './item.ts';

const SHELL_WORDS =
  /^(if|then|else|elif|fi|do|done|while|for|case|esac|exit|cd|set|test|true|echo|printf|cat|tr|grep|ps|read|export)$/;
const RUNNERS = /^(env|exec|command|bash|sh|zsh|node|npx|bunx|uv|uvx|python3?|run|xargs)$/;

const slug = (text: string, words = 4): string =>
  (text.toLowerCase().match(/[a-z\d]+/g) ?? [])
    .slice(0, words)
    .join('-')
    .replace(/(-(a|an|the|and|if|when|on|in|of|to|for|with|before|after))+$/, '');

const wordsOf = (name = ''): string => name.replace(/([a-z])([A-Z])/g, '$1 $2');

/** The first program that does more than steer the shell, with its subcommand if it is given one. */
function programIn(command: string, withSubcommand: boolean): string | undefined {
  const unquoted = command.replace(/^\s*#.*/gm, '').replace(/\$\([^)]*\)|'[^']*'/g, '_');
  for (const part of unquoted.split(/[\n;&|]+|\b(?:then|do|else)\b/)) {
    const words = part.trim().replaceAll('"', '').split(/\s+/);
    const start = words.findIndex((word) => !RUNNERS.test(word) && !/^-|^\w+=/.test(word));
    const [program = '', next = ''] = start < 0 ? [] : words.slice(start);
    const name = program.replace(/^.*[/\\]/, '');
    if (!/^[a-z][\w.-]*$/i.test(name) || SHELL_WORDS.test(name)) continue;
    return withSubcommand && /^[a-z][a-z-]*$/.test(next) ? `${name} ${next}` : name;
  }
  return undefined;
}

/**
 * A name that says what the hook does: that of its script, or else its first comment, or else its program. With
 * `mayHoldSecret`, only the names of files are used.
 */
export function plainName(
  { description, event, matcher = '', command = '', options }: Hook,
  mayHoldSecret = false,
): string {
  const script = /([\w-]+)\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|ps1)["']?(?:\s|$)/.exec(command.split('\n')[0] ?? '')?.[1];
  const comment = mayHoldSecret ? undefined : (/^#(?!!)(.*)/.exec(command)?.[1] ?? description);
  const words = command.startsWith('#') ? (comment ?? script) : (script ?? comment);
  const type = typeof options?.type === 'string' ? options.type : '';
  return (
    slug(words ?? '') ||
    slug(programIn(command, !mayHoldSecret) ?? '') ||
    slug(wordsOf(`${event} ${matcher} ${type}`), 6)
  );
}

/** Whether `other` may be an edit of a hook, as `pnpm exec prettier` is of `npx prettier`. */
export function isAlike(hook: Hook, other: Hook): boolean {
  const name = plainName(hook);
  const runsSameProgram = other.matcher === hook.matcher && other.command?.split(/\s+/).includes(name) === true;
  const isSameCommand = hook.command !== undefined && other.command === hook.command;
  return other.event === hook.event && (isSameCommand || runsSameProgram || plainName(other) === name);
}

/** Namesakes all get their event, and then their matcher, so that no name depends on which of them comes first. */
export function namesFor<One extends { hook: Hook; plain: string }>(
  hooks: readonly One[],
  taken: ReadonlySet<string>,
): Map<One, string> {
  const names = new Map(hooks.map((one) => [one, one.plain]));
  for (const part of ['event', 'matcher'] as const) {
    for (const [name, sharing] of groupBy(hooks, (one) => names.get(one) as string)) {
      const helps = taken.has(name) || new Set(sharing.map(({ hook }) => hook[part])).size > 1;
      for (const one of helps ? sharing : []) {
        const suffix = slug(wordsOf(one.hook[part]));
        if (suffix && !name.endsWith(suffix)) names.set(one, `${name}-${suffix}`);
      }
    }
  }
  const used = new Set(taken);
  for (const [one, name] of names) {
    let free = name;
    for (let number = 2; used.has(free); number++) free = `${name}-${number}`;
    used.add(free);
    names.set(one, free);
  }
  return names;
}
