import { isGlob } from '../config/globs.ts';
import { eachLayer, type Layer } from '../config/layers.ts';
import { setKey } from '../formats/entries.ts';
import { type Edit } from '../formats/types.ts';
import { type Item, switchTable } from '../kinds/item.ts';
import { readHolding } from '../observe/holding.ts';
import { foreignOrigin } from '../observe/other-installers.ts';
import type { Proposal } from '../observe/proposal.ts';
import { unknownSkill } from '../operations/owner.ts';
import { ABSENT, type Action, editFile } from '../plan/action.ts';
import type { Setup } from '../plan/survey.ts';
import { realPlace } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { pinActions } from './lock-edits.ts';
import { readLock } from './lock-file.ts';
import { strandedBy } from './stranded.ts';

/** A pin or a switch whose skill is gone can be removed too. */
export function checkRemovable(setup: Setup, names: readonly string[], items: readonly Item[]): void {
  const { store, scope } = setup;
  const known = [...store.byId.keys(), ...readLock(setup.site.host, scope).pins.keys(), ...items.map(({ id }) => id)];
  const isSwitched = (name: string): boolean =>
    !isGlob(name) && eachLayer(setup.layers).some(({ switches }) => switches.has(name));
  const unknown = names.find((name) => !known.includes(name) && !isSwitched(name));
  if (unknown !== undefined) throw unknownSkill(unknown, known);
}

/** The edits that take an item's own name out of a config file. */
function mentionsOf(name: string, { switches, config }: Layer): Edit[] {
  const inProfiles = [...(config.profiles ?? [])].filter(([, profile]) => profile.skills.includes(name));
  return [
    ...(switches.has(name) ? [setKey([switchTable(name), name], undefined)] : []),
    ...inProfiles.map(
      ([id]): Edit => ({ op: 'drop', entry: { at: ['profiles', id, 'skills'], value: name, item: true } }),
    ),
  ];
}

/** Takes items to the history with their switches and pins. Of one that is a link, only the link goes. */
export function proposeRemoval(setup: Setup, names: readonly string[], items: readonly Item[]): Proposal {
  const { store, scope, site } = setup;
  const actions: Action[] = [];
  const taken = new Set<string>();
  const problems = strandedBy(setup, names);
  for (const subject of new Set(names)) {
    const clash = store.clashes.get(subject);
    if (clash) throw new Failure(clash);
    const skill = store.byId.get(subject);
    const item = items.find(({ id }) => id === subject);
    const held = skill ?? (item?.removal.takesPath ? item : undefined);
    for (const path of held ? [realPlace(held.path), ...(item?.removal.links ?? [])] : []) {
      if (taken.has(path)) continue;
      taken.add(path);
      actions.push({ op: 'put', verb: 'remove', subject, path, expect: readHolding(path), content: ABSENT });
    }
    const { withAll } = item?.removal ?? {};
    const edits = withAll?.paths.every((path) => taken.has(realPlace(path))) ? withAll.edits : item?.removal.edits;
    if (edits) actions.push({ ...editFile(scope.configFile, 'update config', edits, { subject }), precious: true });
    if (skill) {
      const recordedIn = foreignOrigin(site.host, scope, skill).origin?.recordedIn;
      if (recordedIn?.endsWith('.json')) {
        const message = `Another installer's lock still lists "${subject}", so that installer may bring it back.`;
        problems.push({
          code: 'other-lock',
          severity: 'note',
          path: recordedIn,
          skill: subject,
          message,
          fix: 'Remove it with that installer too.',
        });
      }
    }
    for (const layer of eachLayer(setup.layers)) {
      const mentions = mentionsOf(subject, layer);
      if (mentions.length > 0) actions.push(editFile(layer.file, 'drop switch', mentions, { subject }));
    }
  }
  const dropped = new Map(names.map((name) => [name, undefined]));
  return { actions: [...actions, ...pinActions(site.host, scope, dropped, dropped)], problems, atomic: true };
}
