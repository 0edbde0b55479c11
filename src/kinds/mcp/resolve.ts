import { dropKey } from '../../formats/entries.ts';
import type { Edit } from '../../formats/types.ts';
import { siteFor } from '../../observe/disk.ts';
import type { Proposer } from '../../observe/proposal.ts';
import { type EditFile, editFile } from '../../plan/action.ts';
import { makePlan } from '../../plan/plan.ts';
import type { Setup } from '../../plan/survey.ts';
import { bindingsOf } from '../../tools/bound.ts';
import type { Tool } from '../../tools/tool.ts';
import { itemId, nameOf } from '../item.ts';
import { noConflict } from '../no-conflict.ts';
import { limitsIn } from './audience.ts';
import { claimsOf, declarer, isReadBy, listsOf, setAside } from './declare.ts';
import { entriesFor, gets, lessKeptLiterals, type ServerList, versionIn } from './lists.ts';

/** Makes a tool's file follow the config. Keys that the config has no word for stay, while the server does. */
function overrule(setup: Setup, list: ServerList, name: string): EditFile {
  const server = setup.layers.shared.config.mcp?.get(name);
  const isManaged = (tool: Tool): boolean => setup.tools.some((one) => one.tool === tool && one.enabled);
  const isWanted =
    server && list.readers.some((reader) => isManaged(reader.tool) && gets(setup, { name, server }, reader));
  const found = versionIn(list, name);
  const entries = isWanted ? entriesFor(list, name, lessKeptLiterals(server, found, [])) : '';
  if (typeof entries === 'string' || !found || (found.url === undefined) !== (server?.url === undefined))
    return setAside(list, name);
  const about = { subject: itemId('mcp', name), tool: list.readers[0].tool.id };
  const edits = entries.map((entry): Edit => ({ op: 'add', entry }));
  if (!server?.args?.length) edits.push(dropKey([list.dialect.root, name, 'args']));
  const claims = { claim: claimsOf(setup, list, name, entries), release: [] };
  return { ...editFile(list.file, 'update server', edits, about), claims, precious: true };
}

export function resolve(subject: string, keep: string): Proposer {
  return async ({ setup, survey: observe }) => {
    const survey = await observe();
    const name = nameOf(subject);
    const conflicts = makePlan(survey).problems.filter(
      ({ code, skill }) => code === 'server-differs' && skill === subject,
    );
    // A tool that is no longer managed may still hold a server of ours.
    const readers = setup.tools.flatMap(({ tool }) => {
      const binding = bindingsOf(tool).mcp;
      return binding ? [{ tool, binding, site: siteFor(setup, tool) }] : [];
    });
    const everyList = listsOf(setup, readers);
    const contested = everyList.filter(({ file }) => conflicts.some(({ path }) => path === file.path));
    const sides = contested.flatMap(({ readers }) => readers.map(({ tool }) => tool.id));
    const { cells = [] } = survey.items.find(({ id }) => id === subject) ?? {};
    const server = setup.layers.shared.config.mcp?.get(name);
    const isLeftOver = (list: ServerList): boolean =>
      server !== undefined &&
      cells.some((cell) => cell.isLeftOver && cell.path === list.file.path) &&
      limitsIn(list, name, server).length === 0;
    const overruled = everyList.filter((list) => contested.includes(list) || isLeftOver(list));
    if (keep === 'store' && overruled.length > 0)
      return { actions: overruled.map((list) => overrule(setup, list, name)) };
    const winner = contested.find((list) => isReadBy(list, keep));
    if (!winner) throw noConflict(subject, keep, sides.length > 0 ? ['store', ...sides] : []);

    const isDeclared = survey.tables.some(
      ({ subject: id, file, entries }) => id === subject && file.file.path === winner.file.path && entries.length > 0,
    );
    if (isDeclared) {
      // The other files hold the version that was declared, and follow the new one by themselves.
      const { edit, problems } = declarer(setup, listsOf(setup))(name, winner);
      const losers = contested.filter((list) => list !== winner).map((list) => setAside(list, name));
      return { actions: edit ? [edit, ...losers] : [], problems };
    }
    const release = survey.claims.filter((claim) => claim.subject === subject && claim.file.path === winner.file.path);
    return { actions: [{ ...editFile(winner.file, 'hand over', [], { subject }), claims: { claim: [], release } }] };
  };
}
