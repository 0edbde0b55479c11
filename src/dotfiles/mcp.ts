import type { Server } from '../config/dotfiles.ts';
import { equalValues, hasEntry, isTable, valueAt } from '../formats/entries.ts';
import type { Document, Entry } from '../formats/types.ts';
import type { Claim } from '../plan/action.ts';
import type { WantedEntry } from '../plan/entries.ts';
import type { ObservedFile, Setup } from '../plan/survey.ts';
import { commandFor, someOf } from '../system/words.ts';
import type { ServerFile } from './clients.ts';
import { CommittedServers } from './committed-servers.ts';
import { type Dialect, hasReference, isDefault, satisfies, settingsOf, withSettings } from './dialects.ts';
import { clientsOf, type Disk, type Draft, type ManagedClient } from './draft.ts';
import { SERVERS } from './subjects.ts';

/** A file of servers, with the clients that read it. */
export interface ServerList extends ServerFile {
  observed: ObservedFile;
  servers: Document;
  readers: [ManagedClient, ...ManagedClient[]];
  /** Another file, whose hand-added servers a client would stop reading if this one were created. */
  wouldHide?: string;
}

export const isFor = ({ tools }: Server, { kind }: ManagedClient): boolean => tools?.some((id) => id === kind) ?? true;

export function serverLists({ site, layers }: Setup, clients: ManagedClient[], disk: Disk): ServerList[] {
  const declared = layers.shared.config.mcp ?? new Map<string, Server>();
  const open = (serverFile: ServerFile, reader: ManagedClient): ServerList => {
    const observed = disk.config(serverFile.file);
    const servers = valueAt(observed.document, [serverFile.dialect.root]);
    return { ...serverFile, observed, servers: isTable(servers) ? servers : {}, readers: [reader] };
  };
  const lists: ServerList[] = [];
  for (const reader of clients) {
    const own = open(reader.client.servers(reader.site), reader);
    const shared = lists.find(({ file }) => file.path === own.file.path);
    const fallbackFile = site.project && !own.observed.exists && reader.client.fallbackServers?.(site.project.root);
    const fallback = fallbackFile ? open(fallbackFile, reader) : undefined;
    if (fallback?.observed.exists) {
      const hasOthers = fallback.observed.problem ?? Object.keys(fallback.servers).some((name) => !declared.has(name));
      const isDue = shared && [...declared.values()].some((server) => isFor(server, shared.readers[0]));
      if (shared && hasOthers) shared.wouldHide = fallback.file.path;
      if (hasOthers || !isDue) {
        lists.push(fallback);
        continue;
      }
    }
    if (shared) shared.readers.push(reader);
    else lists.push(own);
  }
  return lists;
}

/** The entries that spell a server in a file, or why the dialect has none. */
export function entriesFor(dialect: Dialect, name: string, server: Server): Entry[] | string {
  const entries = dialect.write(server);
  if (typeof entries === 'string') return entries;
  return entries.map((entry) => ({ ...entry, at: [dialect.root, name, ...entry.at] }));
}

/** A value that a person keeps in a client's file stands in for the variable that the config names there. */
export function lessKeptLiterals(server: Server, found: Server | undefined, ours: readonly Entry[]): Server {
  const isKept = ([name, value]: [string, string]): boolean => {
    const literal = found && settingsOf(found).get(name);
    if (literal === undefined || hasReference(literal) || !hasReference(value)) return false;
    return !ours.some((entry) => entry.at[3] === name && entry.value === literal);
  };
  return withSettings(
    server,
    [...settingsOf(server)].filter((setting) => !isKept(setting)),
  );
}

/** The names of what a server's table holds beside our entries. */
function extrasIn(table: Document, ours: readonly Entry[]): string[] {
  const isOurs = (at: string[], value: Entry['value']): boolean =>
    ours.some((entry) => equalValues(entry.at.slice(2), at) && equalValues(entry.value, value));
  return Object.entries(table).flatMap(([name, value]) => {
    if (isOurs([name], value) || isDefault(name, value)) return [];
    if (Array.isArray(value)) return value.every((item) => isOurs([name], item)) ? [] : [name];
    if (!isTable(value)) return [name];
    return Object.entries(value).flatMap(([inner, text]) => (isOurs([name, inner], text) ? [] : `${name}.${inner}`));
  });
}

/** Decides about one server in one file. Values never appear in a message: they may be secrets. */
class ServerDraft {
  private readonly subject: string;
  private readonly table: Document | undefined;
  private readonly tool: string;
  private ours: Entry[];

  constructor(
    private readonly draft: Draft,
    private readonly list: ServerList,
    private readonly name: string,
    private readonly committed: CommittedServers,
    claims: readonly Claim[],
  ) {
    this.subject = SERVERS + name;
    this.tool = list.readers[0].tool.id;
    const table = valueAt(list.servers, [name]);
    this.table = table === undefined ? undefined : isTable(table) ? table : { [name]: table };
    this.ours = claims.filter(({ subject }) => subject === this.subject).map(({ entry }) => entry);
  }

  private want(entry: Entry, more: Partial<WantedEntry> = {}): void {
    const { subject, tool } = this;
    const file = more.file ?? this.list.observed;
    const met = hasEntry(file.document, entry);
    const verb = this.table ? 'update server' : 'add server';
    this.draft.entries.push({ file, entry, met, verb, subject, tool, keepDepth: 1, ...more });
  }

  private conflict(code: string, message: string, fix?: string): void {
    const keep = (side: string): string => commandFor('resolve', this.subject, '--keep', side);
    const { path } = this.list.file;
    fix ??= `Run ${keep('store')} to follow the config, or ${keep(this.tool)}.`;
    this.draft.report(this.subject, this.tool, { code, severity: 'error', path, message, fix });
    // What is ours stays ours, and stays as it is.
    for (const entry of this.ours) this.want(entry, { met: true });
  }

  /** In a project, what a committed config once declared was written by a teammate's sync. */
  private inherit(versions: Server[], onlyWhole = false): void {
    const { dialect, observed, file } = this.list;
    const found = this.table && dialect.read(this.table);
    const version = versions.find((server) => satisfies(found, lessKeptLiterals(server, found, [])));
    const entries = version ? entriesFor(dialect, this.name, version) : [];
    if (typeof entries === 'string' || entries.length === 0) return;
    const present = entries.filter((entry) => hasEntry(observed.document, entry));
    if (onlyWhole && extrasIn(this.table ?? {}, [...this.ours, ...present]).length > 0) return;
    const { subject, tool } = this;
    const owner = this.draft.setup.scope.root;
    this.draft.inherited.push(...present.map((entry) => ({ owner, file, entry, keepDepth: 1, subject, tool })));
    this.ours = [...this.ours, ...present];
  }

  /** The keys that we would overwrite although we did not write them. */
  private contested(entries: Entry[], table: Document): string[] {
    const otherKind = entries.some(({ at }) => at[2] === 'url') ? 'command' : 'url';
    const replaced = [...entries.filter(({ item }) => !item), { at: [this.list.dialect.root, this.name, otherKind] }];
    return replaced.flatMap((entry) => {
      const found = valueAt(table, entry.at.slice(2));
      const isSpelt = (known: Partial<Entry>): boolean =>
        equalValues(known.at, entry.at) && equalValues(known.value, found);
      const isFree = found === undefined || isDefault('', found) || isSpelt(entry) || this.ours.some(isSpelt);
      return isFree || entry.at[2] === 'type' ? [] : entry.at.slice(2).join('.');
    });
  }

  declare(server: Server, readers: ManagedClient[]): void {
    const { draft, list, name, subject, table } = this;
    const { path } = list.file;
    const found = table && list.dialect.read(table);
    const isMet = (): boolean => satisfies(found, lessKeptLiterals(server, found, this.ours));
    if (table && !isMet()) this.inherit(this.committed.versionsOf(name));
    else if (table && extrasIn(table, this.ours).length > 0) this.inherit(this.committed.atHead(name));
    const entries = entriesFor(list.dialect, name, lessKeptLiterals(server, found, this.ours));
    const reach = readers.map(({ tool, client }) => {
      const reason = draft.setup.site.project ? `Starts once ${client.projectConsent}.` : 'In its list of servers.';
      return { subject, tool: tool.id, path, reason };
    });

    if (typeof entries === 'string') {
      const message = `${list.readers[0].tool.label} does not get the server "${name}": ${entries}.`;
      const fix = `Change that, or list only the other tools in tools = [...] under [mcp.${name}].`;
      const { configFile } = draft.setup.scope;
      draft.report(subject, this.tool, {
        code: 'cannot-express',
        severity: 'warning',
        path: configFile.path,
        message,
        fix,
      });
      draft.reach.push(...reach.map((cell) => ({ ...cell, state: 'rejected' as const, reason: message })));
      return this.withdraw();
    }
    draft.reach.push(...reach);
    if (list.wouldHide) {
      const message = `Creating this file would make Copilot stop reading the servers in ${list.wouldHide}.`;
      return this.conflict(
        'hides-servers',
        message,
        'Declare them with `skills-sync adopt --mcp`, or move that file here.',
      );
    }
    if (table && !isMet()) {
      const keys = this.contested(entries, table);
      const where = keys.length > 0 ? ` in ${someOf(keys)}` : '';
      if (this.ours.length === 0 || keys.length > 0) {
        const origin = this.ours.length === 0 ? 'was not written by us' : 'was edited';
        return this.conflict('server-differs', `The server "${name}" ${origin}, and differs from the config${where}.`);
      }
    }
    for (const entry of entries) if (!isMet() || hasEntry(list.observed.document, entry)) this.want(entry);
    for (const other of list.readers) if (!readers.includes(other)) this.hideFrom(other);
  }

  private hideFrom({ tool, client }: ManagedClient): void {
    const settings = tool.switch?.files(this.draft.setup.site).shared;
    if (!settings || !client.hiddenServers) return;
    const file = this.draft.disk.config(settings);
    const entry = { at: [client.hiddenServers], value: this.name, item: true };
    this.want(entry, { file, tool: tool.id, verb: 'hide server', ownership: 'ours' });
  }

  /** The planner takes out our entries. Keys left without them would be a broken server, and stop Codex from starting. */
  withdraw(): void {
    const { table, name } = this;
    if (!table) return;
    if (extrasIn(table, this.ours).length > 0) this.inherit(this.committed.atHead(name), true);
    if (this.ours.length === 0) return;
    const extras = extrasIn(table, this.ours);
    if (extras.length > 0) {
      const message = `The server "${name}" is no longer wanted here, but holds what we did not write: ${someOf(extras)}.`;
      return this.conflict('server-differs', message);
    }
    for (const [key, value] of Object.entries(table)) {
      if (isDefault(key, value))
        this.want({ at: [this.list.dialect.root, name, key], value }, { ownership: 'unwanted' });
    }
  }
}

export function draftServers(draft: Draft): void {
  const { setup, disk } = draft;
  const declared = setup.layers.shared.config.mcp ?? new Map<string, Server>();
  const claims = draft.claims.filter(({ subject }) => subject?.startsWith(SERVERS));
  if (declared.size + claims.length === 0) return;
  const committed = new CommittedServers(setup);
  const lists = serverLists(setup, draft.clients, disk);
  // A tool that is no longer managed still has its servers taken out whole or not at all.
  const formerLists = serverLists(setup, clientsOf(setup, false), disk).filter(
    ({ file }) => !lists.some((list) => list.file.path === file.path),
  );
  for (const list of [...lists, ...formerLists]) {
    const inFile = claims.filter(({ file }) => file.path === list.file.path);
    for (const name of new Set([...declared.keys(), ...Object.keys(list.servers)])) {
      const server = declared.get(name);
      const readers = list.readers.filter((reader) => reader.enabled && server && isFor(server, reader));
      const one = new ServerDraft(draft, list, name, committed, inFile);
      if (server && readers.length > 0) one.declare(server, readers);
      else one.withdraw();
    }
  }
}
