import { reconcile } from '../sync/reconcile.ts';
import type { Outcome, Request } from '../sync/request.ts';
import type { Change } from './change.ts';
import { dropDrafts, layOut } from './clashes.ts';
import { pinActions } from './lock-file.ts';
import { keepOriginals, noteMerge } from './originals.ts';
import type { Session } from './session.ts';

/** Aids to a later merge. They say nothing about the store, so `undo` has no need to take them back. */
function prepareMerges({ scratch: { host }, scope }: Session, changes: readonly Change[]): void {
  for (const { skill, from, to, merged, draft, before } of changes) {
    if (!to) continue;
    keepOriginals(host, to.content);
    if (from && merged) noteMerge(host, [from.files, to.pin.files], merged);
    if (draft) layOut(draft);
    if (before) dropDrafts(host, scope, skill, draft?.folder);
  }
}

/** Puts the skills in place, pins them and syncs, as one undoable run. */
export function applyChanges(session: Session, changes: readonly Change[], request: Request): Promise<Outcome> {
  const { scratch, scope } = session;
  if (!request.dryRun) prepareMerges(session, changes);
  const puts = changes.flatMap(({ put }) => (put ? [put] : []));
  const pins = new Map(changes.flatMap(({ skill, to, draft }) => (to && !draft ? [[skill, to.pin] as const] : [])));
  return reconcile(scratch.host, scope, {
    ...request,
    steps: [() => ({ actions: [...puts, ...pinActions(scratch.host, scope, pins)] })],
  });
}
