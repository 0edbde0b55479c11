import { basename } from 'node:path';
import type { Action } from '../plan/action.ts';
import { shellWord } from '../platform/quoting.ts';
import type { Host } from '../system/host.ts';
import { isInside, realPlace } from '../system/paths.ts';
import type { Problem } from '../system/problem.ts';

/** A folder is replaced by renaming it into the history, and a shell that stands in it goes along. */
export function strandedShell({ cwd }: Host, done: readonly Action[]): Problem[] {
  const replaced = done.find(
    (action) =>
      action.op === 'put' &&
      action.expect.kind === 'content' &&
      action.content.kind !== 'absent' &&
      cwd.includes(basename(action.path)) &&
      isInside(cwd, realPlace(action.path)),
  );
  if (!replaced) return [];
  const message = 'This folder was replaced, so a shell that is in it still sees and edits the old files.';
  return [
    {
      code: 'shell-stranded',
      severity: 'warning',
      path: replaced.path,
      message,
      fix: `Run \`cd ${shellWord(cwd)}\` there.`,
    },
  ];
}
