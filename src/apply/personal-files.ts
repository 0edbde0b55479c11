import { worktreesSharing } from '../git/checkout.ts';
import type { Action, EntryChange } from '../plan/action.ts';
import { editedText } from '../plan/edited-text.ts';
import { excludedPath } from '../plan/git-files.ts';
import { readText } from '../system/files.ts';
import { ifPossible } from '../system/problem.ts';

function outlasts(actions: readonly Action[], path: string): boolean {
  const text = ifPossible(() => readText(path));
  const action = actions.findLast((one) => one.path === path);
  if (text === undefined || !action) return text !== undefined;
  if (action.op === 'put') return action.content.kind !== 'absent';
  return action.op !== 'edit' || ifPossible(() => editedText(action, text) === undefined) !== true;
}

/** Only the edit of a personal file shows whether that file goes, and so whether its exclude line may. */
export function keepingPersonalFilesIgnored(actions: readonly Action[]): Action[] {
  return actions.map((action) => {
    if (action.op !== 'edit' || !action.changes.some(({ unlessKept }) => unlessKept)) return action;
    const worktrees = worktreesSharing(action.path);
    const isKept = ({ unlessKept, edit }: EntryChange): boolean =>
      unlessKept
        ?.concat(worktrees.map((root) => excludedPath(root, edit.entry.value as string)))
        .some((path) => outlasts(actions, path)) === true;
    return { ...action, changes: action.changes.filter((change) => !isKept(change)) };
  });
}
