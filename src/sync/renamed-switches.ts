import { eachLayer } from '../config/layers.ts';
import { scopeFlags } from '../config/scope-flags.ts';
import { switchOf } from '../config/switches.ts';
import { setKey } from '../formats/entries.ts';
import { switchTable } from '../kinds/item.ts';
import { type Action, editFile } from '../plan/action.ts';
import type { Setup } from '../plan/survey.ts';
import type { Problem } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import { isPinned } from '../versions/pins.ts';
import { settingValue } from '../versions/settings.ts';
import type { Rename } from '../versions/versioning.ts';

// A switch goes by name, so an item that was off would be on under its new one.

/**
 * Gives renamed items their switches, unless they have their own. A project's committed config is edited only by a
 * command, and only for a rename that is not committed yet.
 */
export function carrySwitches({ scope, layers }: Setup, renames: readonly Rename[], isCommand: boolean): Action[] {
  return eachLayer(layers).flatMap((layer) =>
    renames.flatMap(({ from, to, isCommitted }) => {
      if (scope.kind === 'project' && layer === layers.shared && (isCommitted || !isCommand)) return [];
      const setting = layer.switches.get(from);
      if (setting === undefined || layer.switches.has(to) || layer.spellings?.get(to) === from) return [];
      const edits = [setKey([switchTable(to), to], settingValue(setting))];
      // A personal file also serves other branches and worktrees, where the item has its old name.
      // `install` would bring a pinned skill back under that name.
      if (layer === layers.shared && !isPinned(scope, from)) edits.push(setKey([switchTable(from), from], undefined));
      return editFile(layer.file, 'keep switch', edits, { subject: to, optional: true });
    }),
  );
}

/** Names the tools that get an item only because it was renamed, as when a glob kept it off. */
export function switchedOnByRename(
  before: Setup,
  { scope, site, layers, tools }: Setup,
  renames: readonly Rename[],
): Problem[] {
  const enabled = tools.filter(({ enabled }) => enabled).map(({ tool }) => tool.id);
  return renames.flatMap(({ from, to }) => {
    const gained = enabled.filter((tool) => {
      const now = switchOf(layers, to, tool);
      return !switchOf(before.layers, from, tool).on && now.on && !now.by;
    });
    if (gained.length === 0) return [];
    const flags = gained.length < enabled.length ? gained.flatMap((tool) => ['--tool', tool]) : [];
    return {
      code: 'stale-toggle',
      severity: 'warning',
      path: layers.shared.file.path,
      skill: to,
      message: `"${from}" was off in ${gained.join(', ')}. Under its new name, "${to}", it is on.`,
      fix: `Switch it off again with ${commandFor('disable', to, ...flags, ...scopeFlags(site.host, scope))}.`,
    };
  });
}
