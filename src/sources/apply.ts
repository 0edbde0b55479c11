import type { Put } from '../plan/action.ts';
import { reconcile } from '../sync/reconcile.ts';
import type { Outcome, Request } from '../sync/request.ts';
import { isInside } from '../system/paths.ts';
import type { Change } from './change.ts';
import { dropDrafts, writeDraft } from './clashes.ts';
import { pinActions } from './lock-edits.ts';
import { keepOriginals, pruneOriginals } from './originals.ts';
import type { Session } from './session.ts';

/** Saves the originals and drafts that a later merge needs. They are outside the store, so `undo` leaves them. */
function prepareMerges(session: Session, changes: readonly Change[]): void {
  if (changes.some(({ put }) => put)) pruneOriginals(session);
  for (const { skill, to, draft, before } of changes) {
    if (!to) continue;
    keepOriginals(session, to.content);
    if (draft) writeDraft(draft);
    if (before) dropDrafts(session.scratch.host, session.scope, skill, draft?.folder);
  }
}

/**
 * Turns a path in the scratch folder into its path in the store, because messages appear after the scratch folder is
 * gone.
 */
function placed(path: string, puts: readonly Put[]): string {
  for (const { content, path: folder } of puts) {
    if (content.kind === 'copy' && isInside(path, content.from)) return folder + path.slice(content.from.length);
  }
  return path;
}

/** Puts the skills in place, pins them and syncs, as one undoable run. */
export async function applyChanges(session: Session, changes: readonly Change[], request: Request): Promise<Outcome> {
  const { scratch, scope } = session;
  if (!request.dryRun) prepareMerges(session, changes);
  const puts = changes.flatMap(({ put }) => (put ? [put] : []));
  const pins = new Map(changes.flatMap(({ skill, to, draft }) => (to && !draft ? [[skill, to.pin] as const] : [])));
  const unpinned = new Map(changes.flatMap(({ skill, unpinned }) => (unpinned ? [[skill, unpinned] as const] : [])));
  const settings = changes.find((change) => change.settings)?.settings ?? [];
  const outcome = await reconcile(scratch.host, scope, {
    ...request,
    steps: [
      () => ({ actions: [...settings, ...puts, ...pinActions(scratch.host, scope, pins, unpinned)], atomic: true }),
    ],
  });
  return {
    ...outcome,
    problems: outcome.problems.map((problem) => ({ ...problem, path: placed(problem.path, puts) })),
  };
}
