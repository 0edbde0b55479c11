import { dropKey, hasEntry, isAmong, valueAt } from '../../formats/entries.ts';
import type { Observer } from '../../observe/observer.ts';
import type { Claim } from '../../plan/action.ts';
import type { ObservedKind, Setup, WantedEntry } from '../../plan/survey.ts';
import { groupBy } from '../../system/group.ts';
import { Failure } from '../../system/problem.ts';
import { commandFor, someOf } from '../../system/words.ts';
import type { Binding, BindingSite, Delivery, Off } from '../../tools/binding.ts';
import { Gathering } from '../gathering.ts';
import { itemId, kindOf, nameOf } from '../item.ts';
import { limitsIn } from './audience.ts';
import { neededVariables, type ServerItem } from './item.ts';
import {
  agrees,
  entriesFor,
  entriesFound,
  gets,
  lessKeptLiterals,
  offsOf,
  type Reader,
  type ServerList,
  serverLists,
  versionIn,
  whyLeftOut,
} from './lists.ts';

/** What a tool makes of a server that its list has. Values never appear in a message: they may be secrets. */
function standing(
  list: ServerList,
  reader: Reader,
  { name, server }: Pick<ServerItem, 'name' | 'server'>,
  site: BindingSite,
  ours: Claim[],
): Omit<Delivery, 'wants'> {
  const { binding, tool } = reader;
  const { path, within } = list.file;
  const isOurs = ({ file, entry }: Off): boolean =>
    ours.some((claim) => claim.file.path === file.path && isAmong([claim.entry], entry));
  const offs = offsOf(list, reader, name, site.disk).filter((off) => !isOurs(off));
  if (offs[0]) {
    const where = offs[0].personal ? ' for this project' : '';
    return { state: 'off', reason: `Switched off${where} inside ${tool.label}, in ${offs[0].file.path}.`, offs };
  }
  const refusal = !list.observed.problem && binding.refuses?.(site.disk.read(path) ?? '', site);
  if (refusal) {
    const problems = [{ code: 'config-refused', severity: 'warning', path, ...refusal } as const];
    return { state: 'rejected', reason: refusal.message, problems };
  }
  const cause = binding.passesOver?.(name, site);
  if (cause) return { state: 'rejected', reason: cause };
  const personal = binding.personalList?.(site);
  if (personal && valueAt(site.disk.document(personal.file), [...personal.at, name]))
    return { state: 'shadowed', reason: `Your own server of this name, in ${personal.file.path}, starts instead.` };
  const hasConsent = !within || binding.hasConsent?.(site);
  const reason = !hasConsent && binding.consent ? `Starts once ${binding.consent}.` : 'In its list of servers.';
  if (hasConsent === false) return { state: 'waiting', reason };
  const unset = neededVariables(server).filter((one) => !(one in site.host.env) && !binding.setsVariable?.(one, site));
  if (unset.length === 0) return { reason };
  return { state: 'partial', reason: `Started from this shell, it gets no value for ${unset.join(', ')}.` };
}

/** How to stop a hand-written entry. Once that is gone, `enable` would bring the server back without its limits. */
function wayOut(list: ServerList, { tool }: Reader, { id, name, server }: ServerItem): string {
  const limits = limitsIn(list, name, server);
  return limits.length > 0
    ? `Switch it off inside ${tool.label}, since the config cannot keep its ${someOf(limits)}.`
    : `Move that entry to the history with ${commandFor('resolve', id, '--keep', 'store')}.`;
}

function bindingFor(
  setup: Setup,
  list: ServerList,
  reader: Reader,
  claims: ReadonlyMap<string, Claim[]>,
): Binding<ServerItem> {
  const { file, dialect, wouldHide } = list;
  return {
    want(item, site) {
      const { id, name, server } = item;
      const optIn = whyLeftOut(server, reader);
      const ours = claims.get(id) ?? [];
      const inList = ours.flatMap((claim) => (claim.file.path === file.path ? claim.entry : []));
      const found = versionIn(list, name);
      const wanted = lessKeptLiterals(server, found, inList);
      const entries = entriesFor(list, name, wanted);
      if (typeof entries === 'string') {
        const reason = `${reader.tool.label} does not get the server "${name}": ${entries}.`;
        const fix = `Change that, or list only the other tools in tools = [...] under [mcp.${name}].`;
        const problem = { code: 'cannot-express', severity: 'warning', path: item.path, message: reason, fix } as const;
        return { wants: [], state: 'rejected', reason, problems: [problem], optIn };
      }
      if (wouldHide && gets(setup, item, reader)) {
        const message = `Creating this file would make ${wouldHide.by} stop reading the servers in ${wouldHide.path}.`;
        const fix = 'Declare them with `skills-sync adopt --mcp`, or move that file here.';
        throw new Failure({ code: 'hides-servers', path: file.path, message, fix });
      }
      const excludes = dialect.starters.filter((key) => !entries.some(({ at }) => at[2] === key));
      const table = { at: [dialect.root, name], excludes };
      const verb = Object.hasOwn(list.servers, name) ? 'update server' : 'add server';
      const met = agrees(list, found, wanted);
      // A spelling that works stays as it is, until the server changes.
      const unusual = met ? inList.filter((entry) => !isAmong(entries, entry)) : [];
      const kept =
        unusual.length > 0 ? entriesFound(list, name, wanted).filter((entry) => isAmong(unusual, entry)) : [];
      const wants = [{ file, entries: [...entries, ...kept], table, verb, met }];
      return {
        wants,
        optIn,
        handWritten: met && inList.length === 0 ? { fix: wayOut(list, reader, item) } : undefined,
        alsoReads: reader.binding.alsoReads?.(site),
        ...standing(list, reader, { name, server: wanted }, site, ours),
      };
    },
    hide({ name }, site, personal) {
      const hiding = reader.binding.hiding?.(name, site, personal);
      return hiding && { file: hiding.file, entries: [hiding.entry], verb: 'hide server', takesOver: true };
    },
  };
}

/** A committed off that a tool reads only at the project's root is repeated in the person's own settings. */
function personalTwin({ files }: Observer, lists: ServerList[], wanted: WantedEntry): WantedEntry[] {
  const reader = lists.flatMap(({ readers }) => readers).find(({ tool }) => tool.id === wanted.tool);
  const isDue = reader?.site.project && reader.binding.isSharedOffRootOnly && !wanted.personal;
  const twin = isDue && reader.binding.hiding?.(nameOf(wanted.subject ?? ''), reader.site, true);
  if (!twin) return [];
  const file = files.observe(twin.file);
  return [{ ...wanted, file, met: hasEntry(file.document, twin.entry), ownership: undefined, personal: true }];
}

export function observeServers(observer: Observer): ObservedKind {
  const { setup, files } = observer;
  const { config, file } = setup.layers.shared;
  const gathering = new Gathering(observer, { kind: 'mcp', noun: 'server' });
  const own = observer.claims.filter(({ subject = '' }) => kindOf(subject) === 'mcp');
  const claims = groupBy(own, ({ subject = '' }) => subject);
  const lists = serverLists(setup, files);
  const recipients = gathering.toolRecipients((tool) => {
    const list = lists.find(({ readers }) => readers.some((one) => one.tool === tool));
    const reader = list?.readers.find((one) => one.tool === tool);
    return list && reader && bindingFor(setup, list, reader, claims);
  });
  for (const [name, server] of config.mcp ?? []) {
    const removal = { edits: [dropKey(['mcp', name], 0)] };
    const item = { id: itemId('mcp', name), path: file.path, runsCode: 'declared', removal, name, server } as const;
    gathering.deliver(item, recipients);
  }
  // A table that we have entries in, and that nothing wants any more, goes whole or not at all.
  for (const { file: where, entry, subject = '', tool } of own.filter(
    (claim) => claim.entry.at.length > 2 && !claim.personal,
  )) {
    const former = { at: entry.at.slice(0, 2), excludes: [], entries: [], met: false, verb: '', noun: 'server' };
    gathering.tables.push({ ...former, subject, tool, file: files.observe(where) });
  }
  const observed = gathering.finish();
  const { entries = [] } = observed;
  return { ...observed, entries: [...entries, ...entries.flatMap((entry) => personalTwin(observer, lists, entry))] };
}
