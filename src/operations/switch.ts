import { isGlob } from '../config/globs.ts';
import { eachLayer } from '../config/layers.ts';
import type { Scope } from '../config/scope.ts';
import { type Switching, switchEdits } from '../config/switch-edits.ts';
import { otherItems } from '../kinds/index.ts';
import type { Item } from '../kinds/item.ts';
import { nestedIdsFor, nestedWithIds } from '../kinds/skills/nested.ts';
import { addNames, switchKeys } from '../kinds/skills/switches.ts';
import { ConfigFiles } from '../observe/config-files.ts';
import type { Proposer, StepContext } from '../observe/proposal.ts';
import { readUserStore } from '../observe/setup.ts';
import { type Action, type EntryChange, editFile, entryKey } from '../plan/action.ts';
import type { ObservedItem } from '../plan/survey.ts';
import { mirrorPath } from '../plan/wanted.ts';
import { loadClaims } from '../state/claims.ts';
import { type ItemRow, itemRows } from '../status/items.ts';
import { cellProblems, type Row, readTable } from '../status/table.ts';
import { lookAfter, reconcile } from '../sync/reconcile.ts';
import type { Outcome, Request } from '../sync/request.ts';
import { usersItems } from '../sync/survey.ts';
import type { Host } from '../system/host.ts';
import { foldName } from '../system/paths.ts';
import { type Problem, UnknownItem } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import { LEADERS } from '../tools/index.ts';
import { indexRules } from '../tools/rules.ts';
import { clearItemOffs } from './item-offs.ts';
import { matchSkills, unknownSkill, userSkillIds } from './owner.ts';

/** Items to turn on or off, by name or glob. */
export interface Wish extends Omit<Switching, 'keys'> {
  keys: readonly string[];
}

/** A wish for a tool is one for the tools that follow it too. */
const isAskedFor = ({ tools }: Wish, tool: string): boolean =>
  tools?.some((named) => named === tool || named === LEADERS.get(tool)) ?? true;

/** A skill that only a tool's folder has is known to the user, but not ours to switch yet. */
async function notInStore({ survey }: StepContext, name: string, known: readonly string[]): Promise<UnknownItem> {
  const seen = await survey();
  const [own] =
    (await import('../kinds/skills/candidates.ts')).findCandidates(seen, seen.tools).get(foldName(name)) ?? [];
  if (own?.id !== name) return unknownSkill(name, known);
  const fix = `Take it in with ${commandFor('adopt', name, '--from', own.setup.tool.id)}, then run this again.`;
  return new UnknownItem(name, {
    path: own.path,
    message: `"${name}" is not in the store yet.`,
    fix,
  });
}

async function expand(context: StepContext, { keys, on }: Wish, items: Item[]): Promise<Switching['keys']> {
  const { store, scope, site, layers } = context.setup;
  const ids = [...new Set([...store.byId.keys(), ...(scope.kind === 'project' ? userSkillIds(site.host) : [])])];
  ids.push(...items.map(({ id }) => id));
  const expanded: Switching['keys'] = new Map();
  for (const key of keys) {
    const matched = await matchSkills(key, ids);
    const nested = matched.length > 0 || isGlob(key) ? [] : nestedIdsFor(store, key);
    for (const id of nested) expanded.set(id, [id]);
    if (nested.length > 0) continue;
    const inConfig = eachLayer(layers).some(({ switches }) => switches.has(key));
    if (matched.length === 0 && !(on && inConfig)) throw await notInStore(context, key, ids);
    expanded.set(isGlob(key) ? key : (matched[0] ?? key), matched);
  }
  return expanded;
}

/** An explicit enable also clears offs that were made inside a tool, however they are spelled. Ours are the planner's. */
async function clearToolOffs({ setup, caches }: StepContext, wish: Wish, ids: readonly string[]): Promise<Action[]> {
  const { site, store } = setup;
  const claims = loadClaims(site.host).filter(({ owner, file }) => owner === setup.scope.root || !file.within);
  const claimed = new Set(claims.map(({ file, entry }) => entryKey(file, entry)));
  const userStore = ids.every((id) => store.byId.has(id)) ? undefined : readUserStore(site.host);
  const nested = nestedWithIds(store, ids);
  const skills = ids.flatMap((id) => store.byId.get(id) ?? userStore?.byId.get(id) ?? []);
  const files = new ConfigFiles(site.host);
  const actions: Action[] = [];
  for (const toolSetup of setup.tools) {
    const { tool, enabled, mode } = toolSetup;
    if (!enabled || !tool.switch || (wish.tools && !wish.tools.includes(tool.id))) continue;
    const consulted = wish.local ? [tool.switch.files(site).personal ?? []].flat() : tool.switch.consulted(site);
    for (const { file, rules } of consulted.map((candidate) => files.observe(candidate, tool.switch))) {
      const offs = rules.filter(({ on, broad, entry }) => !on && !broad && !claimed.has(entryKey(file, entry)));
      if (offs.length === 0) continue;
      // From a project, the user's files are changed only for the project's own skills.
      const reached = skills.filter(({ id }) => file.within !== undefined || store.byId.has(id));
      if (tool.discovery.entersSkills) reached.push(...nested);
      const targets = reached.flatMap((skill) => {
        const real = tool.switch?.by === 'path' && mode === 'copy' ? mirrorPath(toolSetup, skill.id) : skill.real;
        return switchKeys(tool, { id: skill.id, real })
          .slice(0, 1)
          .map((keys) => ({ subject: skill.id, keys }));
      });
      if (offs.some(({ by }) => by === 'name'))
        await addNames(
          tool,
          targets.map(({ keys }) => keys),
          caches,
        );
      const matching = indexRules(offs);
      const changes = targets.flatMap(({ subject, keys }) =>
        matching(keys).map(
          ({ entry }): EntryChange => ({ verb: 'clear entry', edit: { op: 'drop', entry }, subject, tool: tool.id }),
        ),
      );
      if (changes.length > 0) actions.push({ ...editFile(file, 'edit', []), changes });
    }
  }
  return actions;
}

/** The items but skills that a wish may concern. In a project, those are the user's too. */
async function itemsFor({ setup, survey }: StepContext, { keys }: Wish): Promise<ObservedItem[]> {
  return otherItems(keys, async () => {
    const { items, userItems = [] } = await survey();
    if (setup.scope.kind === 'user') return { items };
    const known = new Set([...items, ...userItems].map(({ id }) => id));
    // A project changes nothing in how they stand elsewhere.
    const others = (await usersItems(setup)).flatMap((item) => (known.has(item.id) ? [] : { ...item, cells: [] }));
    return { items: [...items, ...userItems, ...others] };
  });
}

/** The config edit, and the clearing, that one wish needs. `onMatch` hears which skills it concerns. */
export function switching(wish: Wish, onMatch?: (ids: string[]) => void): Proposer {
  return async (context) => {
    const { layers, tools } = context.setup;
    const items = await itemsFor(context, wish);
    const isOptIn = (id: string, tool: string): boolean =>
      items.some((item) => item.id === id && item.cells.some((cell) => cell.tool === tool && cell.isOptIn));
    const keys = await expand(context, wish, items);
    const ids = [...new Set([...keys.values()].flat())];
    onMatch?.(ids);
    const { layer, edits } = await switchEdits(
      layers,
      { ...wish, keys, isOptIn },
      tools.map(({ tool }) => tool.id),
    );
    const config =
      edits.length === 0
        ? []
        : [{ ...editFile(layer.file, 'update config', edits), removeIfEmpty: layer === layers.local }];
    if (!wish.on) return { actions: config };
    const named = items.filter(({ id }) => ids.includes(id));
    const cleared = [...(await clearToolOffs(context, wish, ids)), ...clearItemOffs(context.setup, named, wish)];
    return { actions: [...config, ...cleared] };
  };
}

/** Holds the result against the wish, so that a switch that did nothing is never reported as a success. */
function shortfalls(rows: readonly Row[], wish: Wish, known: readonly Problem[]): Problem[] {
  return rows.flatMap(({ skill, cells }) =>
    [...cells].flatMap(([tool, cell]): Problem[] => {
      const isFollowing = isAskedFor(wish, tool.id) && cell.itemSwitch.on === wish.on;
      if (wish.tools && !wish.tools.includes(tool.id) && !isFollowing) return [];
      if ('outer' in skill && !cell.listing) return [];
      const told = known.some(
        ({ skill: id, tools, code }) => code === 'cannot-switch' && id === skill.id && tools?.includes(tool.id),
      );
      const problems = cellProblems(skill, tool, cell).filter(({ code }) => !(told && code === 'cannot-switch'));
      const overruled = cell.itemSwitch.on !== wish.on || (wish.on && !cell.loads && cell.state === 'off');
      // With nothing in the config for it, the edit failed, and that has been reported.
      if (told || !overruled || (cell.itemSwitch.manualOnly && !wish.tools) || (!wish.on && !cell.itemSwitch.by))
        return problems;
      const verb = wish.on ? 'enable' : 'disable';
      const fix =
        cell.itemSwitch.on === wish.on
          ? `See ${commandFor('why', skill.id)}.`
          : 'outer' in skill && cell.itemSwitch.by?.at[1] !== skill.id
            ? `Switch on the skill that it is nested in, with ${commandFor('enable', skill.outer.id)}.`
            : `Run ${commandFor(verb, skill.id, '--local')}.`;
      const stays = `"${skill.id}" stays ${wish.on ? 'off' : 'on'}`;
      const message =
        cell.itemSwitch.on === wish.on
          ? `${stays} in ${tool.label}: ${cell.reason}.`
          : `${stays}, as ${cell.itemSwitch.by?.file} says so.`;
      return [
        { code: 'cannot-switch', severity: 'error', path: skill.path, skill: skill.id, tools: [tool.id], message, fix },
      ];
    }),
  );
}

/** A tool that cannot get an item, or waits to be named, falls short of a wish only if the wish names it. */
function itemShortfalls({ id, tools }: ItemRow, wish: Wish, known: readonly Problem[]): Problem[] {
  return Object.entries(tools).flatMap(([tool, { state, loads, path, reason, isOptIn }]): Problem[] => {
    const isMeant = wish.tools?.includes(tool) ?? !(wish.on && (isOptIn || state !== 'off'));
    const told = known.some(({ skill, tools: about }) => skill === id && about?.includes(tool) && state !== 'rejected');
    // The approval that it waits for is the person's to give, inside the tool.
    if (wish.on && state === 'waiting') return [];
    if (!isMeant || loads === wish.on || (told && (state === 'conflict' || state === 'off'))) return [];
    const message = `"${id}" stays ${wish.on ? 'off' : 'on'} in ${tool}.${loads ? '' : ` ${reason}`}`;
    const fix = `See ${commandFor('why', id)}.`;
    return [{ code: 'cannot-switch', severity: 'error', path, skill: id, tools: [tool], message, fix }];
  });
}

export interface Switched extends Outcome {
  /** The skills concerned, as they now are; empty after a dry run. */
  rows: Row[];
  /** The same for the other items. */
  items: ItemRow[];
}

/** Grants the wishes as one run. */
export async function switchItems(
  host: Host,
  scope: Scope,
  wishes: readonly Wish[],
  request: Request,
): Promise<Switched> {
  const matched = new Map<Wish, Set<string>>();
  const steps = wishes.map((wish) => switching(wish, (ids) => matched.set(wish, new Set(ids))));
  const outcome = await reconcile(host, scope, { ...request, steps });
  const concerned = new Set([...matched.values()].flatMap((ids) => [...ids]));
  const planned = await lookAfter(outcome, concerned);
  const rows = request.dryRun ? [] : (await readTable(planned, concerned)).rows;
  const items = request.dryRun ? [] : itemRows(planned).filter(({ id }) => concerned.has(id));
  if (outcome.run !== undefined) outcome.caches.save();
  const unmet = [...matched].flatMap(([wish, ids]) => [
    ...shortfalls(
      rows.filter(({ skill }) => ids.has(skill.id)),
      wish,
      outcome.problems,
    ),
    ...items.flatMap((row) => (ids.has(row.id) ? itemShortfalls(row, wish, outcome.problems) : [])),
  ]);
  const wasAsked = ({ code, skill = '', tools = [] }: Problem): boolean =>
    code === 'cannot-switch' &&
    [...matched].some(([wish, ids]) => ids.has(skill) && (!wish.tools || tools.some((tool) => isAskedFor(wish, tool))));
  const problems = [...outcome.problems, ...unmet].map((problem) =>
    wasAsked(problem) ? { ...problem, severity: 'error' as const } : problem,
  );
  return { ...outcome, problems, rows, items };
}
