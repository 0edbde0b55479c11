import { basename, join, sep } from 'node:path';
import { hasEntry, valueAt } from '../formats/entries.ts';
import type { Entry } from '../formats/types.ts';
import { type Checkout } from '../git/checkout.ts';
import { isInside, portablePath } from '../system/paths.ts';
import type { ConfigFile } from '../tools/site.ts';
import { ABSENT, type EditFile, type Put } from './action.ts';
import type { DecidedPlaces } from './decided.ts';
import { staysMirrored } from './mirrors.ts';
import type { Survey, WantedEntry } from './survey.ts';

export function excludeFile({ commonFolder }: Checkout): ConfigFile {
  return { path: join(commonFolder, 'info', 'exclude'), format: 'lines' };
}

/** The line that makes git ignore exactly this path. A line break can only be matched by a wildcard. */
export function excludeEntry(gitRoot: string, path: string): Entry {
  const pattern = portablePath(gitRoot, path)
    .replace(/[\\*?[\] ]/g, '\\$&')
    .replace(/[\r\n]/g, '?');
  return { at: ['lines'], value: `/${pattern}`, item: true };
}

/** The path that a line of `excludeEntry` stands for. */
export const excludedPath = (gitRoot: string, line: string): string => join(gitRoot, line.replace(/\\(.)/g, '$1'));

export function isExcluded({ exclude, scope }: Survey, path: string): boolean {
  return !!exclude && !!scope.checkout && hasEntry(exclude.document, excludeEntry(scope.checkout.root, path));
}

/** Keeps personal files out of git, through the repository's private ignore file. */
export function wantedExcludes(survey: Survey, decided: DecidedPlaces, entries: readonly WantedEntry[]): WantedEntry[] {
  const { exclude, scope, layers } = survey;
  if (!exclude || !scope.checkout) return [];
  const paths = new Set<string>();
  if (layers.local?.exists) paths.add(layers.local.file.path);
  for (const { file, personal } of entries) if (personal && file.file.within) paths.add(file.file.path);
  for (const { place, decision } of decided.all) {
    const { personal, path } = place.mirror;
    // An editor that saves by renaming turns our link into a file, which still holds the private text.
    if (personal && (staysMirrored(place, decision) || (decision.problem && isExcluded(survey, path)))) paths.add(path);
  }
  for (const path of survey.privateLeftovers) if (!decided.get(path)?.decision.action) paths.add(path);
  const { root, mainRoot } = scope.checkout;
  const lines = new Set(valueAt(exclude.document, ['lines']) as string[]);
  return [...paths].map((path) => {
    const entry = excludeEntry(isInside(path, root) ? root : mainRoot, path);
    return { file: exclude, entry, met: lines.has(entry.value as string), verb: 'keep out of git', personal: true };
  });
}

/**
 * A personal file, such as settings.local.json, may have gained private text since we kept it out of git. So its line
 * goes only if the file does.
 */
export function sparingPersonalFiles({ scope }: Survey, decided: DecidedPlaces, action: EditFile): EditFile {
  const roots = scope.checkout ? [scope.checkout.root, scope.checkout.mainRoot] : [];
  const isPersonalFile = (path: string): boolean => basename(path).includes('.local.') && !decided.get(path);
  const changes = action.changes.map((change) => {
    const paths = roots.map((root) => excludedPath(root, change.edit.entry.value as string));
    return change.edit.op === 'drop' && paths.every(isPersonalFile) ? { ...change, unlessKept: paths } : change;
  });
  return { ...action, changes };
}

const KEEP_FILE = '.gitkeep';

/** Git holds no empty folder, so a root that must exist gets a placeholder while it has nothing else. */
export function planPlaceholders(survey: Survey, decided: DecidedPlaces): Put[] {
  // A repository with no store and no config is not a project, so `undo` would not find the run there.
  if (!survey.store.exists && !survey.layers.shared.exists) return [];
  return survey.roots.flatMap(({ tool, path: root, names, places, needed }): Put[] => {
    const hasLinks = places.some(
      ({ mirror, found }) => mirror.want === 'link' && !mirror.personal && found.kind !== 'blocked',
    );
    if (!needed || (hasLinks && !names.has(KEEP_FILE))) return [];
    const held = new Set(names.keys());
    for (const { mirror } of places) {
      const action = decided.get(mirror.path)?.decision.action;
      if (mirror.personal || action?.content.kind === 'absent') held.delete(mirror.subject);
      else if (action) held.add(mirror.subject);
    }
    const path = root + sep + KEEP_FILE;
    const written = survey.state.copies[path];
    const base = { op: 'put', path, tool, personal: true, expendable: true } as const;
    if (held.size === 0)
      return [{ ...base, verb: 'add placeholder', expect: ABSENT, content: { kind: 'file', text: '' }, record: true }];
    if (held.size === 1 || !held.has(KEEP_FILE) || written === undefined) return [];
    return [{ ...base, verb: 'remove placeholder', expect: { kind: 'content', manifest: written }, content: ABSENT }];
  });
}
