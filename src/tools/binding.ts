import type { Document, Entry, Value } from '../formats/types.ts';
import type { Hook, HookItem } from '../kinds/hooks/item.ts';
import type { Instructions } from '../kinds/instructions/item.ts';
import type { Server } from '../kinds/mcp/item.ts';
import type { Reach, Rule, RuleFile } from '../kinds/rules/item.ts';
import type { Definition, Subagent } from '../kinds/subagents/item.ts';
import type { Host } from '../system/host.ts';
import type { Problem } from '../system/problem.ts';
import type { Dialect } from './dialect.ts';
import type { ConfigFile, Site } from './site.ts';
import type { Vocabulary } from './vocabulary.ts';

/** A link to `from`, a copy of it, or with `text`, a file that is generated from it. */
export interface MirrorWant {
  path: string;
  from: string;
  text?: string;
  /** A link would not work here. */
  copy?: boolean;
  /** It lives on this machine alone, and is kept out of git. */
  personal?: boolean;
  /** One more way out of a conflict at this path. */
  advice?: string;
  /** The other files that `text` was taken from. */
  includes?: string[];
  /** A project that has no ownership record yet passes `sync --check` without it. */
  optional?: boolean;
  /** The link joins two of a project's own files, so `eject` leaves it. */
  outlastsUs?: boolean;
  /** The file without which it would not be needed. */
  cause?: string;
}

/** Entries in a file that is not ours: all of them or none. */
export interface EntriesWant {
  file: ConfigFile;
  entries: Entry[];
  verb: string;
  /** The file has this effect already, in whatever spelling. By default, that takes the entries themselves. */
  met?: boolean;
  personal?: boolean;
  /** An entry that is there already becomes ours, and so goes with the item. */
  takesOver?: boolean;
  /** The file that the values come from, if they may be private. */
  source?: string;
  /** As for a mirror. */
  optional?: boolean;
  /** The table that the entries make up, and the keys that may not stand beside them. Half a table is never left. */
  table?: { at: string[]; excludes: string[] };
}

/** `native` is the path at which the tool reads the item by itself. */
export type Want = MirrorWant | EntriesWant | { native: string };

/** An entry of a tool's own that switches an item off. */
export interface Off {
  file: ConfigFile;
  entry: Entry;
  /** It is in no committed file, and holds for one project alone. */
  personal?: boolean;
  /** The table around it goes too, if it holds nothing else. */
  goesWithTable?: boolean;
}

export type Report = Pick<Problem, 'code' | 'severity' | 'path' | 'line' | 'message' | 'fix' | 'tools'>;

/** What it takes for one tool to get one item, and what the tool then makes of it. */
export interface Delivery {
  wants: Want[];
  /** Absent if the item then arrives whole and works. */
  state?: 'off' | 'partial' | 'waiting' | 'drift' | 'shadowed' | 'rejected' | 'unsupported';
  reason: string;
  problems?: Report[];
  /** Why the tool does not get the item until it is switched on for that very tool. */
  optIn?: string;
  /** A place of another tool's from which this one takes the item too. */
  alsoReads?: string;
  /** The entries with which a person switched it off inside the tool. `enable` takes them out. */
  offs?: Off[];
  /** A person has put the item into its place, so it stays there when we want it no more. `fix` takes it out. */
  handWritten?: { fix: string };
}

/** The disk as a binding may see it. A dry run shows it as its earlier steps would leave it. */
export interface Disk {
  /** Throws for a project's path that leads out of the project. */
  read(path: string): string | undefined;
  /** For a file that is only compared or measured. One that is missing or not text reads as empty. */
  peek(path: string): string;
  exists(path: string): boolean;
  /** The path with every link followed. */
  real(path: string): string;
  /** A file that is missing or broken reads as empty. */
  document(file: ConfigFile): Document;
  /** Whether we put what is at this path there. */
  isOurs(path: string): boolean;
  /** Whether git has a link at this path, whatever it checked out. */
  isCommittedLink(path: string): boolean;
  /** Those of these files that no clone of the project has. No link may lie on the way to them. */
  ignoredAmong(paths: string[]): string[];
  /** Whether we put these entries there. */
  claims(want: EntriesWant): boolean;
}

/** A site, with the home in which the tool runs. */
export interface BindingSite extends Site {
  disk: Disk;
  /** The ids of all tools that are managed here. */
  tools: readonly string[];
  /** The tool gets copies instead of links. */
  copies?: boolean;
}

interface HidesUserItems {
  /** The entry that switches one of the user's items off in one project. With `personal`, it is not committed. */
  hideInProject?(name: string, site: Required<Site>, personal: boolean): Off | undefined;
}

/** What one tool needs for one kind. A binding writes nothing, and knows nothing of switches or ownership. */
export interface Binding<Item> extends HidesUserItems {
  want(item: Item, site: BindingSite): Delivery;
  /** The tool's own way to turn off an item that reaches it anyway. With `personal`, for this machine alone. */
  hide?(item: Item, site: BindingSite, personal: boolean): EntriesWant | MirrorWant | undefined;
  /** `hide` works only on what arrives by way of `alsoReads`. */
  hidesOthersOnly?: boolean;
}

/** How a tool differs from the one whose files it reads. */
export interface Borrowing<Item> {
  amend(delivery: Delivery, item: Item, site: BindingSite): Delivery;
  /** Keeps out what would arrive by way of `alsoReads`. */
  hide?: Binding<Item>['hide'];
}

export interface Borrowings {
  instructions?: Borrowing<Instructions>;
  subagents?: Borrowing<Subagent>;
  rules?: Borrowing<Rule>;
  hooks?: Borrowing<HookItem>;
}

/** A tool's own file whose text has moved to `source`. */
export interface AdoptedFile {
  real: string;
  source: string;
  /** The tool gets copies instead of links. */
  copies: boolean;
  hasImports: boolean;
  /** Its import lines stay, so it cannot become a link. */
  keepsLines: boolean;
}

export interface InstructionsBinding extends Binding<Instructions> {
  /** The files of its own in which people keep instructions for it. Each folder of a project may have them. */
  userFile?(host: Host): string;
  projectFiles: string[];
  /** Another tool's file that it reads while `userFile` does not exist. */
  borrowedFile?(host: Host): string;
  /** Another tool's file that it reads in a project, while no folder from there up has an AGENTS.md. */
  fallbackFile?: string;
  /** Files that the binding has to know of, but that are never adopted. */
  otherFiles?: string[];
  /** The folders in a project where it takes a Markdown file for something else. */
  projectFolders: string[];
  followsImports?: boolean;
  /** What brings an adopted text back to the tool, with or without a sync. By default the file just goes. */
  standIn?(site: Site, file: AdoptedFile): 'link' | { line: string } | undefined;
  /** How much it reads of the files from a project's root down to one folder, on any teammate's machine. */
  limit?(site: Site): { bytes: number; fix: string };
}

/** A tool's own file of a subagent, as shared Markdown. */
export interface Converted {
  text: string;
  /** Its fields in the tool's own words, if the Markdown does not have them all. */
  fields?: Document;
  /** Those that may restrict it in ways that no other tool knows. */
  unshared?: string[];
}

export interface SubagentsBinding extends Binding<Subagent> {
  tool: string;
  vocabulary?: Vocabulary;
  folder(site: Site): string;
  ending: string;
  /** For a tool whose files are not Markdown. */
  convert?(text: string, path: string): Converted;
  /** Why a file in its folder cannot be adopted. */
  whyStays?(text: string, path: string, site: Site): (Pick<Problem, 'fix'> & { cause: string }) | undefined;
  /** The fields that it gets. */
  fieldsOf(subagent: Definition): Document;
  runsCode(shared: Document, own: Document): boolean;
  /** Whether a file in its folder holds the subagent untranslated, and gives it no more power than is written. */
  isHarmless(subagent: Definition, text: string): boolean;
  /** Whether a file in its folder says by itself that a sync wrote it, and that nobody has edited it since. */
  isSealed?(text: string): boolean;
}

export interface RulesBinding extends Binding<Rule> {
  /** Undefined where it reads no rules from files. */
  folder(site: Site): string | undefined;
  ending: string;
  /** When it applies a file in its folder. */
  reachOf(file: RuleFile): Reach;
  /** A key that it passes over, and by which others would apply the file differently. */
  misreads?(file: RuleFile): string | undefined;
  /** Why it would apply the rule more widely than is meant. */
  optIn?(file: RuleFile, reach: Reach): string | undefined;
  /** The fields that keep an adopted rule in its folder. */
  adoptedWith?(site: Site): Document | undefined;
  /** What a project's rule loses when it is read through a link. */
  lossThroughLink?: string;
}

/** By default we may edit its hooks. We only look at those of a `read` file, and never share those of a `personal` one. */
export interface HookFile extends ConfigFile {
  use?: 'read' | 'personal';
}

/** One tool may run another's hooks, so `kinds/hooks` makes their bindings from these facts together. */
export interface HooksBinding extends HidesUserItems {
  /** A new hook goes into the first. */
  files(site: Site): HookFile[];
  /** The entries that the first file needs beside its hooks. */
  heading?: Entry[];
  events: string[];
  /** The keys that it knows in a hook's `options`. */
  options: string[];
  /** The hooks in one element of an event's list. Undefined stands for one that cannot be read. */
  read(event: string, element: Value): (Hook | undefined)[];
  spell(hook: Hook): Value;
  /** It ties a person's approval to a hook's position in its list. */
  keepsPositions?: boolean;
  /** The id of a tool whose hooks it runs too. */
  alsoRuns?(site: Site): string | undefined;
  /** Why it would run the hook, but not as it is meant. */
  distorts?(hook: Hook): string | undefined;
  /** Why it does not run a hook that its files have. `found` is where the hook stands, once it is written. */
  holdsBack?(
    hook: Hook,
    site: BindingSite,
    found?: { path: string; position: number[] },
  ): Pick<Delivery, 'state' | 'reason'> | undefined;
}

export interface ServerFile {
  file: ConfigFile;
  dialect: Dialect;
}

/** Several tools may read one list of servers, so `kinds/mcp` makes their bindings from these facts together. */
export interface ServersBinding extends HidesUserItems {
  list(site: Site): ServerFile;
  /** Another tool's list that it reads too. */
  alsoReads?(site: Site): string | undefined;
  /** In a project, a list that is read only while the other does not exist. */
  fallback?(root: string): ServerFile;
  /** Every entry that, if it is there, switches off the server that has this table in this file. */
  offs?(name: string, site: Site, found: { file: ConfigFile; table: Document }): Off[];
  /** The entry that keeps it from starting a server of this scope. With `personal`, for this machine alone. */
  hiding?(name: string, site: Site, personal: boolean): Off | undefined;
  /** Started in a subfolder, it reads the personal one of those entries alone. */
  isSharedOffRootOnly?: boolean;
  /** Why it would start the server, but not as it is declared. It then gets the server only when it is named. */
  distorts?(server: Server): string | undefined;
  /** Why it does not start a server that its list has, when no switch is the cause. */
  passesOver?(name: string, site: BindingSite): string | undefined;
  /** Where it keeps the servers that one person added for one project. */
  personalList?(site: Site): { file: ConfigFile; at: string[] } | undefined;
  /** Why it skips a list that has this text. */
  refuses?(text: string, site: Site): Pick<Problem, 'message' | 'fix'> | undefined;
  /** What it takes before a project's servers start, as in "Starts once …". */
  consent?: string;
  /** Whether that has happened, where the tool's own files tell. */
  hasConsent?(site: Site): boolean;
  /** Whether its own settings give a variable a value. */
  setsVariable?(name: string, site: BindingSite): boolean;
}

/** A tool without a binding for a kind shows its items as unsupported. */
export interface Bindings {
  instructions?: InstructionsBinding;
  mcp?: ServersBinding;
  subagents?: SubagentsBinding;
  rules?: RulesBinding;
  hooks?: HooksBinding;
}
