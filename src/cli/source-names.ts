import { readFileSync } from 'node:fs';
import { type Scope, userScope } from '../config/scope.ts';
import { nameOf } from '../kinds/item.ts';
import { subagentFile } from '../kinds/subagents/folders.ts';
import { digestOfFile } from '../sources/content.ts';
import { locateSource, readLock } from '../sources/lock-file.ts';
import { parseSource, sourceKey } from '../sources/spec.ts';
import { expandPath, type Host } from '../system/host.ts';
import { realPath } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import type { Invocation } from './command.ts';
import { scopeOf } from './invocation.ts';

function itemsFrom(host: Host, scope: Scope, text: string): string[] {
  // A folder or archive that is gone can still be named.
  const { source, path, skill } = ifPossible(() => parseSource(host, text)) ?? {
    source: realPath(expandPath(host, text, host.cwd)),
  };
  const { pins = [], unpinned = [] } = ifPossible(() => readLock(host, scope)) ?? {};
  // A subagent that was edited or replaced since is the user's own.
  const kept = [...unpinned].filter(
    ([id, { digest }]) => ifPossible(() => digestOfFile(readFileSync(subagentFile(scope, nameOf(id))))) === digest,
  );
  return [...pins, ...kept]
    .filter(([, pin]) => sourceKey(locateSource(host, scope, pin.source)) === sourceKey(source))
    .filter(([name, pin]) => (!path || `${pin.path}/`.startsWith(`${path}/`)) && (skill ?? name) === name)
    .map(([name]) => name);
}

/** The arguments, with each source replaced by the items that came from it. The nearest scope that has some wins. */
export function withSourcesNamed(invocation: Invocation): string[] {
  const { host, args, options } = invocation;
  const scope = scopeOf(invocation);
  const scopes = options.global || options.project ? [scope] : [scope, userScope(host)];
  return args.flatMap((text) => {
    const found = /[/\\:]|\.(zip|skill)$/.test(text) ? scopes.map((one) => itemsFrom(host, one, text)) : [];
    return found.find((names) => names.length > 0) ?? text;
  });
}
