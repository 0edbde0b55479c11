import type { Edit, Entry, Value } from '../formats/types.ts';
import type { Readers } from '../system/readers.ts';
import type { ConfigFile } from '../tools/site.ts';
import type { Manifest } from '../trees/manifest.ts';

/** What a path holds. */
export type Holding = { kind: 'absent' } | { kind: 'link'; text: string } | { kind: 'content'; manifest: Manifest };

export const ABSENT = { kind: 'absent' } as const;

export function sameHolding(a: Holding, b: Holding): boolean {
  if (a.kind === 'link') return b.kind === 'link' && a.text === b.text;
  return a.kind === 'content' ? b.kind === 'content' && a.manifest === b.manifest : b.kind === 'absent';
}

/** What to put at a path. */
export type Content =
  | { kind: 'absent' }
  | { kind: 'link'; text: string }
  | { kind: 'folder'; file?: { name: string; text: string } }
  /** `from` names the files that the text came from. The new file is as private as the most private of them. */
  | { kind: 'file'; text: string; from?: string[] }
  /**
   * A copy of a file or folder, without the paths in `omit` and without junk other than `packages`. The folder that it
   * replaces keeps its installed packages. With `keep`, it also keeps its other junk and the listed paths.
   * `isPublished` says that it comes from a commit of a source, though `from` lies in no repository.
   */
  | ({ kind: 'copy'; omit?: string[]; keep?: string[]; packages?: string[]; isPublished?: boolean } & Origin)
  /** A file or folder with everything in it, junk included. `ignored` is what git ignored of it when we saved it. */
  | ({ kind: 'clone'; ignored?: string[] } & Origin);

interface Origin {
  from: string;
  /** Who may read the result. By default, whoever can read `from`, which is wrong if `from` is our own saved copy. */
  readers?: Readers;
}

export interface About {
  /** The id of the item concerned. After a failure, the rest of a subject's actions are left out. */
  subject?: string;
  tool?: string;
  /** Lives only on this machine, so `sync --check` in a project passes over it. */
  personal?: boolean;
  /** An improvement that the tools work without, so `sync --check` passes over it too. */
  optional?: boolean;
}

interface Described extends About {
  /** A short imperative phrase shared by like actions, such as "link" or "update copy". */
  verb: string;
  path: string;
}

/** Replaces what a path holds. Its parent must be a real path. Displaced content goes to the history. */
export interface Put extends Described {
  op: 'put';
  expect: Holding;
  content: Content;
  /** `true` records the result as a copy of ours. A restore gives the earlier manifest to record instead. */
  record?: true | Manifest;
  /** The displaced content exists elsewhere or was superseded, so its history may expire. */
  expendable?: boolean;
  /** Changes the text of a file rather than replaces it, so the file's other hard links get the change too. */
  inPlace?: boolean;
  /** The folder that takes over from the displaced one, and so receives its installed packages. */
  heir?: string;
  /** The content that this removes, or that an undo brings back, was never ours. */
  foreign?: boolean;
  /** Carries the edit of a copy into the store, so `path` is the store's skill and not the mirror. */
  adoptsEdit?: true;
}

/** Moves a file or folder, junk included, to a free path. */
export interface Move extends Described {
  op: 'move';
  from: string;
  expect: Holding;
  /** Changes the moved file's mode to `to`, if it is still `from`. */
  reopen?: { from: number; to: number };
}

/** An entry that we put into someone else's file for the scope at `owner`, and may take out again. */
export interface Claim extends About {
  owner: string;
  file: ConfigFile;
  entry: Entry;
  /** The value that ours replaced. */
  previous?: Value;
  /** How many levels of the entry's path existed before we added it, or -1 if the file was blank. */
  keepDepth: number;
  createdFile?: boolean;
}

export interface ClaimChanges {
  claim: Claim[];
  release: Claim[];
}

export interface EntryChange extends About {
  /** The change is not made if one of these files outlasts the run. */
  unlessKept?: string[];
  verb: string;
  edit: Edit;
}

/** Edits entries of a config file. The file is read afresh, so another program's write is never lost. */
export interface EditFile extends Described {
  op: 'edit';
  file: ConfigFile;
  changes: EntryChange[];
  claims?: ClaimChanges;
  /** The files that the added values came from. The edited file becomes as private as the most private of them. */
  from?: string[];
  /** The text to start from if there is no file. */
  initial?: string;
  removeIfEmpty?: boolean;
  /** It takes out what a person wrote, so its history never expires. */
  precious?: boolean;
  /** If the file still reads `ifText`, it gets `text` instead of the changes. Undefined stands for no file. */
  exactly?: { ifText: string | undefined; text: string | undefined };
}

export type Action = Put | Move | EditFile;

export function editFile(file: ConfigFile, verb: string, edits: Edit[], about: About = {}): EditFile {
  return {
    op: 'edit',
    verb,
    path: file.path,
    file,
    changes: edits.map((edit) => ({ verb, edit, ...about })),
    ...about,
  };
}

/** Splits an action by item, because one edit of a file may concern many items. */
export function partsOf(action: Action): readonly (Action | EntryChange)[] {
  return action.op === 'edit' && action.changes.length > 0 ? action.changes : [action];
}

/** Only the actions, and the changes within edits, that `keep` accepts. */
export function narrowActions(actions: readonly Action[], keep: (about: About) => boolean): Action[] {
  return actions.flatMap((action): Action[] => {
    if (action.op !== 'edit' || action.changes.length === 0) return keep(action) ? [action] : [];
    const changes = action.changes.filter(keep);
    const claims = action.claims && {
      claim: action.claims.claim.filter(keep),
      release: action.claims.release.filter(keep),
    };
    // The exact text would bring back the changes that were left out.
    const exactly = changes.length === action.changes.length ? action.exactly : undefined;
    return changes.length > 0 ? [{ ...action, changes, claims, exactly }] : [];
  });
}

/** Names a place in a file: a key, or one item of an array. */
export function entryKey(file: ConfigFile, { at, item, value }: Entry): string {
  return JSON.stringify([file.path, at, item ? value : null]);
}
