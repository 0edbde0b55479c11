import { findScope, type Scope } from '../config/scope.ts';
import type { Request } from '../sync/request.ts';
import type { Invocation } from './command.ts';
import { showProgress } from './terminal.ts';

/** The scope that the flags, or else the working folder, point to. */
export function scopeOf({ host, options }: Invocation, otherwise: 'nearest' | 'new' = 'nearest'): Scope {
  return findScope(host, options.global ? 'user' : options.project ? 'project' : otherwise);
}

const BATCH = `${Date.now()}-${process.pid}`;

export function requestOf({ label, options }: Invocation): Request {
  return {
    command: label,
    origin: 'command',
    batch: BATCH,
    dryRun: options.dryRun,
    progress: (done, total) => showProgress(() => `Applying ${done} of ${total}…`),
  };
}
