import type { Edit } from '../formats/types.ts';

export const KIND_IDS = ['skills', 'instructions', 'mcp', 'subagents', 'rules', 'hooks', 'files'] as const;

export type KindId = (typeof KIND_IDS)[number];

/** A skill's id is its bare name, as in "pdf". Any other item's begins with its kind, as in "mcp/jira". */
export type ItemId<Kind extends KindId = KindId> = Kind extends 'skills' ? string : `${Kind}/${string}`;

export function itemId<Kind extends Exclude<KindId, 'skills'>>(kind: Kind, name: string): `${Kind}/${string}` {
  return `${kind}/${name}`;
}

/** Also reads a glob of ids, such as "subagents/*". */
export function kindOf(id: string): KindId {
  const slash = id.indexOf('/');
  return (slash > 0 && KIND_IDS.find((kind) => kind === id.slice(0, slash))) || 'skills';
}

const isSkill = (id: string): boolean => kindOf(id) === 'skills';

export const nameOf = (id: ItemId): string => (isSkill(id) ? id : id.slice(id.indexOf('/') + 1));

/** A skill's mirrors are found by listing each tool's folder. Where any other item was put has to be remembered. */
export const needsPlacement = (id: string): boolean => !isSkill(id);

/** The table of our config that holds an item's switch. */
export const switchTable = (id: string): 'skills' | 'switches' => (isSkill(id) ? 'skills' : 'switches');

/** One thing that a person keeps. */
export interface Item<Kind extends KindId = KindId> {
  id: ItemId<Kind>;
  /** What the tools call it, where that may differ from its id. */
  name?: string;
  /** The file or folder that holds it. For an item that is only declared, this is the config. */
  path: string;
  /**
   * `declared`: its text names commands that a tool runs. `possibly`: it could be anything, such as a script.
   * The daemon waits for a person's sync before it puts either in a new place, or writes a change of the first.
   * `unprompted`: a tool runs its entries without asking anyone, so the daemon waits in the user's scope too.
   */
  runsCode?: 'declared' | 'possibly' | 'unprompted';
  /** Whether git ignores `path`, if the kind knows that without asking git. */
  isIgnored?: boolean;
  description?: string;
  /**
   * What `remove` does: whether `path` goes to the history, the links that go with it, and the edits of the config.
   * The edits of `withAll` are made if one command takes all of its paths.
   */
  removal: { takesPath?: boolean; edits?: Edit[]; links?: string[]; withAll?: { paths: string[]; edits: Edit[] } };
}
