import { basename } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import type { Action, EntryChange } from '../plan/action.ts';
import { editedText } from '../plan/edited-text.ts';
import { excludedPath, excludeFile } from '../plan/git-files.ts';
import { readText } from '../system/files.ts';
import { ifPossible } from '../system/problem.ts';

/** Tools mark a project's personal files by name, as in settings.local.json. */
const isPersonal = (path: string): boolean => basename(path).includes('.local.');

function outlasts(actions: readonly Action[], path: string): boolean {
  const text = ifPossible(() => readText(path));
  const action = actions.findLast((one) => one.path === path);
  if (text === undefined || !action) return text !== undefined;
  if (action.op === 'put') return action.content.kind !== 'absent';
  return action.op !== 'edit' || ifPossible(() => editedText(action, text) === undefined) !== true;
}

/** A personal file that we kept out of git may have gained private text since. So its line stays unless the file goes. */
export function keepingPersonalFilesIgnored(checkout: Checkout, actions: readonly Action[]): Action[] {
  const isNeeded = ({ verb, edit }: EntryChange): boolean =>
    verb === 'remove line' &&
    [checkout.root, checkout.mainRoot]
      .map((root) => excludedPath(root, edit.entry.value as string))
      .some((path) => isPersonal(path) && outlasts(actions, path));
  return actions.map((action) =>
    action.op === 'edit' && action.path === excludeFile(checkout).path
      ? { ...action, changes: action.changes.filter((change) => !isNeeded(change)) }
      : action,
  );
}
