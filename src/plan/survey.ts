import type { Layers } from '../config/layers.ts';
import type { EditPolicy, Mode } from '../config/schema.ts';
import type { Scope } from '../config/scope.ts';
import type { Document, Entry, Format } from '../formats/types.ts';
import type { Item, KindId } from '../kinds/item.ts';
import type { Store } from '../store/store.ts';
import type { Problem } from '../system/problem.ts';
import type { Delivery } from '../tools/binding.ts';
import type { ConfigFile, Site } from '../tools/site.ts';
import type { SwitchKeys, SwitchRule, Tool } from '../tools/tool.ts';
import type { Manifest } from '../trees/manifest.ts';
import type { About, Action, Claim, Holding } from './action.ts';

/** A tool as configured for one scope. */
export interface ToolSetup {
  tool: Tool;
  enabled: boolean;
  /** As written in the config. */
  chosen: Mode;
  mode: Exclude<Mode, 'auto'>;
  /** What `auto` makes where a mirror is needed. */
  mirrorMode: 'link' | 'copy';
  onEdit: EditPolicy;
  /** Skills that keep a link in this folder, because their files use that path. */
  keepLinks: ReadonlySet<string>;
  /** The real path of the tool's skills folder. */
  root: string;
  /** Only an `own` root gets mirrors. The others are the store, another tool's root, or refused for `problem`. */
  standing: 'own' | 'store' | 'shared' | 'refused';
  problem?: Problem;
  /** The links in this root are Windows junctions, which hold absolute paths. */
  junctions?: boolean;
}

/** An item that we put somewhere, and the text of the link if it is one. */
export interface Placed {
  subject: string;
  tool: string;
  link?: string;
}

/** What we last wrote in a scope. */
export interface State {
  kind: Scope['kind'];
  root: string;
  /** Every path the store has had. A link into one of them is ours. */
  stores: string[];
  /** The skills last seen, to notice a wiped store. */
  skills: string[];
  /** The mode in which each tool's root was last filled. */
  filled: Record<string, 'link' | 'copy'>;
  /** Whether the config had more than a few entries, to notice an emptied one. */
  hadLargeConfig?: true;
  copies: Record<string, Manifest>;
  placed?: Record<string, Placed>;
}

/** What is asked for: the config and the store. */
export interface Setup {
  site: Site;
  scope: Scope;
  layers: Layers;
  store: Store;
  tools: ToolSetup[];
  /** Files are mirrored by copy, because the system refuses links and nothing here is committed. */
  noLinks: boolean;
}

/** One place where something from the store may be mirrored. */
export interface Mirror {
  subject: string;
  tool: string;
  path: string;
  /** Absent once the store no longer has it. */
  source?: { path: string; real: string; omit?: string[]; isIgnored?: boolean; includes?: string[] };
  /**
   * `native`: the tool reads the store, so our mirrors go. `either`: the same, but mirrors that we have no record of
   * were made by hand and stay. `none`: switched off, or gone from the store.
   */
  want: 'link' | 'copy' | 'native' | 'either' | 'none';
  linkText: string;
  /** For a copy that is generated from the source. */
  text?: string;
  /** The copy is a folder, and this file in it holds the text. */
  textFile?: string;
  /** An extra suggestion for the message about a conflict here. */
  advice?: string;
  onEdit: EditPolicy;
  personal: boolean;
  /** The link joins two of a project's own files, so `eject` leaves it. */
  outlastsUs?: boolean;
  /** The file that makes this mirror necessary. */
  cause?: string;
  /** A link into the store is recognised as ours by its target, so the project's record need not list it. */
  provesItself?: boolean;
  /** `sync --check` passes even if this mirror is missing or out of date. */
  optional?: boolean;
  /** For a copy that is committed, its digest in the project's record. */
  digest?: string;
}

export type Found =
  | { kind: 'absent' }
  /** The store's own content, or someone's link to it: never ours to touch. */
  | { kind: 'source' }
  | { kind: 'blocked'; problem: Problem }
  /** `indirect` reaches the source by a way that may break: through another link, or absolutely in a project. */
  | { kind: 'link'; text: string; ours: boolean; leads: 'source' | 'indirect' | 'elsewhere' | 'nowhere' }
  /** A committed link that git checked out as a text file. */
  | { kind: 'stub'; manifest: Manifest }
  | {
      kind: 'content';
      manifest: Manifest;
      /** What a fresh copy would hold, and the same with git-ignored files. */
      fresh?: Manifest;
      whole?: Manifest;
      /** What we, or a teammate's sync, last wrote there. */
      written?: Manifest;
    };

export interface Place {
  mirror: Mirror;
  found: Found;
}

/** A tool's own skills folder. */
export interface ObservedRoot {
  tool: string;
  path: string;
  /** Everything that it holds now; for a link, with its text. */
  names: ReadonlyMap<string, unknown>;
  places: Place[];
  /** The folder must exist even when it is empty. */
  needed: boolean;
}

export interface ObservedFile {
  file: ConfigFile;
  exists: boolean;
  blank: boolean;
  document: Document;
  rules: SwitchRule[];
  /** Why it cannot be read, or may not be written. */
  problem?: Problem;
}

/** An entry that the config asks for in someone else's file. */
export interface WantedEntry extends About {
  file: ObservedFile;
  entry: Entry;
  /** The file already has this entry, or another that does the same. */
  met: boolean;
  /** The verbs for adding it and for taking it out. */
  verb: string;
  /**
   * By default, we own an entry only if we add it. With `ours`, we also own one that was already there. With `theirs`,
   * we never own it. With `unwanted`, we remove it even though we have no claim to it.
   */
  ownership?: 'ours' | 'theirs' | 'unwanted';
  /** When we remove our last entry, empty tables deeper than this are removed too, even if we did not create them. */
  keepDepth?: number;
  /** The file that holds the entry's value, if that value may be private. */
  from?: string;
}

/** Entries that make up one table together. Without entries, the table is no longer wanted. */
export interface WantedTable extends Omit<WantedEntry, 'entry'> {
  at: string[];
  entries: Entry[];
  /** Keys that may not stand beside the entries. */
  excludes: string[];
  /** What the table is, for messages. */
  noun: string;
}

/** A skill that may need a tool's switch. */
export interface SwitchTarget {
  id: string;
  /** The skill, then any skills nested in it. */
  keys: SwitchKeys[];
  /** The keys of the skill's copy, if the tool would list that separately. */
  copyKeys: SwitchKeys[];
  /** `unshared`: a user skill or a git-ignored one, which teammates may not have. `unknown`: only a name in the config. */
  origin: 'store' | 'unshared' | 'unknown';
  /** Its real path lies outside the project. */
  outside: boolean;
}

export interface ObservedSwitch {
  setup: ToolSetup;
  shared: ObservedFile;
  personal?: ObservedFile;
  targets: SwitchTarget[];
}

/** How one item stands with one tool, or one target, once all is in sync. */
export interface Cell {
  tool: string;
  state: 'on' | 'conflict' | NonNullable<Delivery['state']>;
  loads: boolean;
  path: string;
  reason: string;
  /** The item is off for this tool until someone enables it for this tool by name. */
  isOptIn?: boolean;
  /** It is switched off, but still loads from where a person wrote it. */
  isLeftOver?: boolean;
  offs?: Delivery['offs'];
}

export interface ObservedItem extends Item {
  cells: Cell[];
}

/** Why removals are held back. */
export type Halt = 'unreadable' | 'wiped';

/** The place where one kind's items are kept, and whether a missing item may be treated as deleted. */
export interface Source {
  /** Words for messages: `label` as in "The store is missing", and `noun` as in "3 skills". */
  label: string;
  noun: string;
  path: string;
  exists: boolean;
  ids: Pick<ReadonlySet<string>, 'has'>;
  halt?: Halt;
  /** Items behind a link that leads nowhere. */
  dangling?: string[];
  /** Items with a reported fault. Their mirrors and entries are kept. */
  faulty?: ReadonlySet<string>;
  /** This kind's links can be rebuilt, and its entries are only switches. So a halt keeps just its copies and offs. */
  dropsDeadLinks?: boolean;
  /** An extra suggestion for the message about a halt. */
  recovery?: string;
}

/** What each kind finds on disk. A survey combines the findings of all kinds. */
interface Findings {
  places: Place[];
  roots: ObservedRoot[];
  switches: ObservedSwitch[];
  /** Moves within the store. The other findings describe the items as they are before these moves. */
  moves: Action[];
  /** Every item but the skills, which are in the store. */
  items: ObservedItem[];
  entries: WantedEntry[];
  tables: WantedTable[];
  problems: Problem[];
  /** Problems of single items. A sync shows a note only when it changes what the note is about. */
  notes: Problem[];
  /** The files and folders that items come from, whether or not those exist. */
  watched: string[];
  /** Every other file in the scope that a binding read or looked for. */
  consulted: string[];
  /** Called after a run's writes to refresh the caches that they outdated, so that the next run writes nothing. */
  cacheRenewals: (() => unknown)[];
}

export type ObservedKind = Partial<Findings> & Pick<Findings, 'places'> & { source: Source };

/** One thing that a sync wrote in a project: a copy, a generated file, a link, or with `at`, an entry in a file. */
export interface RecordLine {
  /** From the project's root. */
  path: string;
  item: string;
  tool?: string;
  link?: string;
  digest?: string;
  at?: string[];
  inList?: boolean;
  keepsPositions?: boolean;
  format?: Format;
}

/** A project's committed ownership record. */
export interface ObservedRecord {
  path: string;
  /** What its path held. Hashing it takes time, and is needed only to replace it. */
  holding: () => Holding;
  text?: string;
  lines: RecordLine[];
  /** The record's lines for things that exist but are not in this plan. They are kept. */
  unplaced: RecordLine[];
  digestOf: (text: string) => string;
  /** Computes each committed copy's digest. It is called after copying, which has read the sources already. */
  addDigests(): void;
}

/** Everything that the planner needs: wanted, observed and last written. */
export interface Survey extends Setup, Findings {
  state: State;
  sources: ReadonlyMap<KindId, Source>;
  /** In a project, the user's items that the project switches on or off. */
  userItems?: ObservedItem[];
  /** Why removals of skills are held back, if they are. */
  halt?: Halt;
  /** `sync --prune`: the person confirms that what is missing is gone. */
  prune: boolean;
  /** Every file that has or needs an entry of ours, by path. */
  files: ReadonlyMap<string, ObservedFile>;
  /** The repository's private ignore file. */
  exclude?: ObservedFile;
  /** Files that we keep out of git, and that are no longer any item's mirror. */
  privateLeftovers: string[];
  /** This machine's claims, of all scopes. */
  claims: Claim[];
  /** Claims that are only in the project's record, because a teammate's sync wrote those entries. */
  inherited: Claim[];
  record?: ObservedRecord;
  /** Projects that hold claims but no longer exist. */
  goneOwners: ReadonlySet<string>;
}
