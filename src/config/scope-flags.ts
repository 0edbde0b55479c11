import { shellWord } from '../platform/quoting.ts';
import type { Host } from '../system/host.ts';
import { findScope, type Scope } from './scope.ts';

/** What a command needs to act on this scope from the working folder. */
export function scopeFlags(host: Host, scope: Scope): string[] {
  if (findScope(host, 'nearest').root === scope.root) return [];
  return scope.kind === 'user' ? ['--global'] : ['-C', shellWord(scope.root)];
}

/** A command for a message, such as `skills-sync sync --prune --global`. */
export function commandIn(host: Host, scope: Scope, words: string): string {
  return `\`skills-sync ${[words, ...scopeFlags(host, scope)].join(' ')}\``;
}
