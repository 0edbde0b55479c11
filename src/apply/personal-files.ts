import type { Action } from '../plan/action.ts';
import { editedText } from '../plan/edited-text.ts';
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
  const isKept = (path: string): boolean => outlasts(actions, path);
  return actions.map((action) =>
    action.op === 'edit' && action.changes.some(({ unlessKept }) => unlessKept)
      ? { ...action, changes: action.changes.filter(({ unlessKept }) => !unlessKept?.some(isKept)) }
      : action,
  );
}
