import { SERVER_NAME, type Server } from '../config/dotfiles.ts';
import { isDefault, satisfies, settingsOf } from '../dotfiles/dialects.ts';
import { clientsOf } from '../dotfiles/draft.ts';
import { hasInlineSecret, withoutSecrets } from '../dotfiles/secrets.ts';
import {
  entriesFor,
  isFor,
  isSwitchedOff,
  lessKeptLiterals,
  type ServerList,
  serverLists,
} from '../dotfiles/server-lists.ts';
import { SERVERS } from '../dotfiles/subjects.ts';
import { hasEntry, isTable, valueAt } from '../formats/entries.ts';
import type { Document, Edit, Entry, Value } from '../formats/types.ts';
import { type Claim, type EditFile, editFile } from '../plan/action.ts';
import { makePlan } from '../plan/plan.ts';
import type { Setup } from '../plan/survey.ts';
import { diskOf } from '../sync/observe-dotfiles.ts';
import { ConfigFiles } from '../sync/observe-files.ts';
import type { Proposal, Proposer } from '../sync/request.ts';
import { type Problem, UsageFailure } from '../system/problem.ts';
import { didYouMean } from '../system/suggest.ts';
import { commandFor, someOf } from '../system/words.ts';
import { noConflict } from './resolve.ts';

export const listsOf = (setup: Setup, clients = clientsOf(setup)): ServerList[] =>
  serverLists(setup, clients, diskOf(new ConfigFiles(setup.site.host)));

const isReadBy = ({ readers }: ServerList, id: string): boolean => readers.some(({ tool }) => tool.id === id);

function tableIn({ servers }: ServerList, name: string): Document {
  const table = valueAt(servers, [name]);
  return isTable(table) ? table : {};
}

function claimsOf({ scope }: Setup, { file, readers }: ServerList, name: string, entries: Entry[]): Claim[] {
  const about = { owner: scope.root, file, subject: SERVERS + name, tool: readers[0].tool.id };
  return entries.map((entry) => ({ ...about, entry, keepDepth: 1 }));
}

function declaration(name: string, server: Server): Edit[] {
  const { command, args, url, tools } = server;
  const settings = Object.fromEntries(settingsOf(server));
  const values: Record<string, Value | undefined> = { command, args, url, env: {}, headers: {}, tools };
  values[command === undefined ? 'headers' : 'env'] = settings;
  return Object.entries(values).map(([key, value]) => ({
    op: value === undefined || isDefault(key, value) ? 'drop' : 'add',
    entry: { at: ['mcp', name, key], value: value ?? null },
  }));
}

/** Declares the version of a server that `from` has. Every file that agrees with it is managed from then on. */
function declare(setup: Setup, name: string, from: ServerList, lists: ServerList[], mayDiffer: boolean): Proposal {
  const subject = SERVERS + name;
  const problems: Problem[] = [];
  const say = (code: string, severity: Problem['severity'], message: string, fix: string): Proposal => {
    problems.push({ code, severity, path: from.file.path, skill: subject, message, fix });
    return { problems };
  };
  const leave = (cause: string, fix: string): Proposal =>
    say('not-adopted', 'warning', `The server "${name}" stays where it is: ${cause}.`, fix);
  const found = from.dialect.read(tableIn(from, name));
  if (!SERVER_NAME.test(name))
    return leave('not every client accepts its name', 'Rename it with letters, digits, - and _.');
  if (!found) return leave('it is not a plain stdio or HTTP server', 'Keep it there by hand.');
  if (hasInlineSecret(found)) {
    return leave(
      'its command line or URL seems to hold a secret',
      'Put a ${VARIABLE} in its place, or declare the server by hand.',
    );
  }
  const { server, variables } = withoutSecrets(name, found);
  const holders = lists.filter((list) => Object.hasOwn(list.servers, name));
  const versionIn = (list: ServerList): Server | undefined => list.dialect.read(tableIn(list, name));
  const agreeing = holders.filter((list) => {
    const other = versionIn(list);
    return (
      other &&
      satisfies(other, lessKeptLiterals(server, other, [])) &&
      settingsOf(other).size === settingsOf(server).size
    );
  });
  if (agreeing.length < holders.length && !mayDiffer) {
    const message = `The tools disagree about the server "${name}": ${holders.map(({ file }) => file.path).join(', ')}.`;
    return say(
      'server-differs',
      'error',
      message,
      `Choose one with ${commandFor('adopt', name, '--mcp', '--from', from.readers[0].tool.id)}.`,
    );
  }

  // Sharing a server without its folder, its limits or its off switch would break or widen it.
  const extras = Object.entries(tableIn(from, name)).flatMap(([key, value]) =>
    from.dialect.keys.includes(key) || isDefault(key, value) || /timeout/i.test(key) ? [] : key,
  );
  const disk = diskOf(new ConfigFiles(setup.site.host));
  if (!extras.includes('enabled') && from.readers.some((reader) => isSwitchedOff(from, reader, name, disk)))
    extras.push('off switch');
  const able = (extras.length > 0 ? agreeing : lists).filter(
    ({ dialect }) => typeof dialect.write(server) !== 'string',
  );
  server.tools = setup.layers.shared.config.mcp?.get(name)?.tools;
  if (!server.tools && able.length < lists.length) {
    server.tools = [...new Set(able.flatMap(({ readers }) => readers.map(({ kind }) => kind)))] as Server['tools'];
    const cause =
      extras.length > 0 ? `its ${someOf(extras)} cannot be shared` : 'the others cannot express its variables';
    say(
      'server-limited',
      'note',
      `The server "${name}" is declared only for ${server.tools?.join(', ')}: ${cause}.`,
      `To share it further, change tools under [mcp.${name}].`,
    );
  }
  if (variables.length > 0) {
    const message = `What may be a secret of "${name}" stays in this file; the config names ${variables.join(', ')} instead.`;
    say(
      'secret-kept',
      'warning',
      message,
      `Set ${variables.length > 1 ? 'those variables' : 'that variable'} wherever the other tools start.`,
    );
  }
  const claim = agreeing.flatMap((list) => {
    const entries = entriesFor(list.dialect, name, server);
    const present =
      typeof entries === 'string' ? [] : entries.filter((entry) => hasEntry(list.observed.document, entry));
    return claimsOf(setup, list, name, present);
  });
  const edit = editFile(setup.scope.configFile, 'declare server', declaration(name, server), { subject });
  const overruled = holders.filter((list) => !agreeing.includes(list));
  return {
    actions: [{ ...edit, claims: { claim, release: [] } }, ...overruled.map((list) => setAside(list, name))],
    problems,
  };
}

/** The sync that follows writes the declared version, if there is one. */
function setAside({ file, dialect, readers }: ServerList, name: string, entries?: Entry[]): EditFile {
  const edits = (entries ?? [{ at: [dialect.root, name], value: null }]).map((entry): Edit => ({ op: 'drop', entry }));
  return {
    ...editFile(file, 'set aside', edits, { subject: SERVERS + name, tool: readers[0].tool.id }),
    precious: true,
  };
}

/** `claude mcp add` keeps a server for one person in one project unless told otherwise. That is no choice to commit. */
function personalServers(setup: Setup): Problem[] {
  const claude = clientsOf(setup).find(({ kind }) => kind === 'claude');
  if (!claude || setup.scope.kind === 'user') return [];
  const { host } = setup.site;
  const { file, dialect } = claude.client.servers({ host });
  const { document } = new ConfigFiles(host).observe(file);
  const names = Object.keys(valueAt(document, ['projects', setup.scope.root, dialect.root]) ?? {});
  const message = `Your personal servers for this project stay where they are: ${someOf(names)}.`;
  const fix = 'To share one with the team, move it to .mcp.json and run the command again.';
  return names.length > 0 ? [{ code: 'not-adopted', severity: 'note', path: file.path, message, fix }] : [];
}

/** Declares the servers that only the clients' files have; with `names`, just those. */
export function adoptingServers(names: readonly string[], from?: string): Proposer {
  return ({ setup }) => {
    const lists = listsOf(setup);
    const sources = lists.filter((list) => from === undefined || isReadBy(list, from));
    const known = [...new Set(sources.flatMap(({ servers }) => Object.keys(servers)))];
    const unknown = names.find((name) => !known.includes(name));
    const broken = sources.flatMap(({ observed }) => observed.problem ?? []);
    if (unknown !== undefined && broken.length === 0) {
      const fix = `${didYouMean(unknown, known)}Run \`skills-sync adopt --mcp\` to take all there are.`;
      throw new UsageFailure({ code: 'unknown-server', message: `No tool has a server "${unknown}" here.`, fix });
    }
    const due = known.filter(
      (name) => (names.length === 0 || names.includes(name)) && !setup.layers.shared.config.mcp?.has(name),
    );
    const proposals = due.flatMap((name) => {
      const source = sources.find(({ servers }) => Object.hasOwn(servers, name));
      return source ? declare(setup, name, source, lists, from !== undefined && names.includes(name)) : [];
    });
    return {
      actions: proposals.flatMap(({ actions = [] }) => actions),
      problems: [...broken, ...personalServers(setup), ...proposals.flatMap(({ problems = [] }) => problems)],
    };
  };
}

/** Makes a client's file follow the config. Keys that the config has no word for stay, while the server does. */
function overrule(setup: Setup, list: ServerList, name: string): EditFile {
  const server = setup.layers.shared.config.mcp?.get(name);
  const isWanted = server && list.readers.some((reader) => reader.enabled && isFor(server, reader));
  const table = tableIn(list, name);
  const found = list.dialect.read(table);
  const entries = isWanted ? entriesFor(list.dialect, name, lessKeptLiterals(server, found, [])) : '';
  if (typeof entries === 'string' || !found || (found.url === undefined) !== (server?.url === undefined))
    return setAside(list, name);
  const about = { subject: SERVERS + name, tool: list.readers[0].tool.id };
  const edits = entries.map((entry): Edit => ({ op: 'add', entry }));
  if (!server?.args?.length) edits.push({ op: 'drop', entry: { at: [list.dialect.root, name, 'args'], value: null } });
  const claims = { claim: claimsOf(setup, list, name, entries), release: [] };
  return { ...editFile(list.file, 'update server', edits, about), claims, precious: true };
}

export function resolvingServer(subject: string, keep: string): Proposer {
  return async ({ setup, survey: observe }) => {
    const survey = await observe();
    const name = subject.slice(SERVERS.length);
    const conflicts = makePlan(survey).problems.filter(
      ({ code, skill }) => code === 'server-differs' && skill === subject,
    );
    const everyList = listsOf(setup, [...clientsOf(setup), ...clientsOf(setup, false)]);
    const contested = everyList.filter(({ file }) => conflicts.some(({ path }) => path === file.path));
    const sides = contested.flatMap(({ readers }) => readers.map(({ tool }) => tool.id));
    if (keep === 'store' && contested.length > 0)
      return { actions: contested.map((list) => overrule(setup, list, name)) };
    const winner = contested.find((list) => isReadBy(list, keep));
    if (!winner) throw noConflict(subject, keep, sides.length > 0 ? ['store', ...sides] : []);

    const isDeclared = survey.dotfiles?.reach.some(
      (cell) => cell.subject === subject && cell.path === winner.file.path && cell.state !== 'rejected',
    );
    if (isDeclared) {
      // The other files hold the version that was declared, and follow the new one by themselves.
      const { actions = [], problems } = declare(setup, name, winner, listsOf(setup), true);
      return {
        actions: actions.filter(
          ({ verb, path }) => verb !== 'set aside' || contested.some(({ file }) => file.path === path),
        ),
        problems,
      };
    }
    const release = survey.claims.filter((claim) => claim.subject === subject && claim.file.path === winner.file.path);
    return { actions: [{ ...editFile(winner.file, 'hand over', [], { subject }), claims: { claim: [], release } }] };
  };
}
