import { editText } from '../formats/edit.ts';
import { startsWith } from '../formats/editor.ts';
import { equalValues, isTable, valueAt } from '../formats/entries.ts';
import { parseDocument } from '../formats/read.ts';
import type { Document, Value } from '../formats/types.ts';
import { declaresSecret } from '../kinds/hooks/secrets.ts';
import type { Server } from '../kinds/mcp/item.ts';
import { hasInlineSecret, withoutSecrets } from '../kinds/mcp/secrets.ts';
import { holdsToken } from '../system/credentials.ts';
import { Failure, ifPossible } from '../system/problem.ts';
import { editsBetween, withValue } from './keys.ts';

/** The config keys that never travel: where this machine keeps its store, and where it pushes to. */
const OWN_KEYS = [['store'], ['remote', 'url']];

export function withoutOwnKeys(document: Document): Document {
  return OWN_KEYS.reduce((rest, at) => withValue(rest, at, undefined), document);
}

interface Secret {
  at: string[];
  /** A variable that the other machines get in its place. */
  reference?: string;
}

/** The variables that stand for something already, each with its secret if that is known. */
type InUse = Map<string, string | undefined>;

/** For an entry that starts or reaches a program, as a server does. */
function secretsOfProgram(at: string[], table: Document, inUse: InUse): Secret[] {
  const maps = Object.entries(table).map(([key, value]) => [
    key,
    isTable(value) ? new Map(Object.entries(value)) : value,
  ]);
  const program = Object.fromEntries(maps) as Server;
  if (hasInlineSecret(program)) return [{ at }];
  const { server } = withoutSecrets(at.at(-1) ?? '', program, inUse, (value) => !holdsToken(value));
  return (['env', 'headers'] as const).flatMap((part) =>
    [...(server[part] ?? [])].flatMap(([key, reference]) =>
      reference === valueAt(table, [part, key]) ? [] : { at: [...at, part, key], reference },
    ),
  );
}

function secretsIn(value: Value, at: string[], inUse: InUse, foundAbove: readonly Secret[] = []): Secret[] {
  if (!isTable(value)) return holdsToken(JSON.stringify(value)) ? [{ at: at.slice(0, 2) }] : [];
  const isSecret = at.length === 2 ? declaresSecret(value) : undefined;
  if (isSecret) return [{ at }];
  const isProgram =
    at.length === 2 && isSecret === undefined && [value.command, value.url].some((text) => typeof text === 'string');
  const found = isProgram ? secretsOfProgram(at, value, inUse) : [];
  const known = [...foundAbove, ...found];
  const isFound = (inner: string[]): boolean => known.some((secret) => equalValues(secret.at, inner));
  return [
    ...found,
    // In the order of the keys, so that two machines give the same secrets the same variables.
    ...Object.entries(value)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([key, inner]) => (isFound([...at, key]) ? [] : secretsIn(inner, [...at, key], inUse, known))),
  ];
}

/** This machine's config without its secrets. Each is replaced by the last agreed value, so it looks unchanged. */
export class ConfigView {
  readonly real: Document;
  readonly shared: Document;
  readonly secrets: Secret[];

  constructor(text: string, path: string, base: Document) {
    this.real = parseDocument(text, 'toml', path);
    const rest = withoutOwnKeys(this.real);
    const inUse: InUse = new Map(
      [...JSON.stringify([rest, base]).matchAll(/\$\{(\w+)/g)].map(([, name = '']) => [name, undefined]),
    );
    // Longest path first, so that an entry which is withheld as a whole is removed after its parts.
    this.secrets = secretsIn(rest, [], inUse).sort((a, b) => b.at.length - a.at.length);
    this.shared = this.secrets.reduce(
      (view, { at, reference }) => withValue(view, at, valueAt(base, at) ?? reference),
      rest,
    );
  }

  /** The entry that stays home as a whole and that this key belongs to, if there is one. */
  withheldAround(key: readonly string[]): string[] | undefined {
    return this.secrets.find(({ at }) => at.length <= 2 && startsWith(key, at))?.at;
  }

  /** A secret goes when the entry that held it does. */
  droppedBy(merged: Document): Secret[] {
    return this.secrets.filter(
      ({ at }) => at.length > 2 && valueAt(merged, at) === undefined && !this.withheldAround(at),
    );
  }

  /** A merged document with this machine's own values back in. */
  withOwnValues(merged: Document): Document {
    const dropped = this.droppedBy(merged);
    const kept = this.secrets.filter((secret) => !dropped.includes(secret));
    return [...OWN_KEYS, ...kept.map(({ at }) => at)].reduce(
      (document, at) => withValue(document, at, valueAt(this.real, at)),
      merged,
    );
  }
}

/** The text, edited until it says what the document does. */
export function editedToMatch(text: string, document: Document, path: string): string {
  return editText(text, 'toml', editsBetween(parseDocument(text, 'toml', path), document), path);
}

export const commentsOf = (text: string): string[] => (text.match(/^[ \t]*#.*/gm) ?? []).map((line) => line.trim());

/** Removes comments that look secret, because people leave old keys in them. */
export function withoutSecretComments(text: string, path: string): string {
  const document = parseDocument(text, 'toml', path);
  let result = text;
  for (const { 0: comment, index } of [...text.matchAll(/^[ \t]*#.*\r?\n?|[ \t]*#.*/gm)].reverse()) {
    const words = comment.replace(/\s+/g, ' ');
    if (!holdsToken(words) && !hasInlineSecret({ command: words })) continue;
    // A `#` may be part of a string, so try each, and keep the first cut that leaves the values unchanged.
    const cuts = [...comment.matchAll(/[ \t]*#/g)].map(
      (sign) => result.slice(0, index + sign.index) + result.slice(index + comment.length),
    );
    result =
      cuts.find((cut) =>
        equalValues(
          ifPossible(() => parseDocument(cut, 'toml', path)),
          document,
        ),
      ) ?? result;
  }
  if (!holdsToken(result)) return result;
  const message = 'This holds what looks like a key, so the config was not pushed.';
  throw new Failure({ code: 'stays-home', path, message, fix: 'Take the key out, then run `skills-sync push`.' });
}
