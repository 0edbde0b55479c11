import { dirname } from 'node:path';
import { standardStore } from '../config/layers.ts';
import { expandPath, stateFolder } from '../system/host.ts';
import { foldName, isInside, realPath, realPlace } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { type Draft, trustedPath } from './draft.ts';
import { FILES } from './subjects.ts';

const overlaps = (a: string, b: string): boolean => {
  const [first, second] = [foldName(a), foldName(b)];
  return isInside(first, second) || isInside(second, first);
};

/** Paths that no target may be, hold or lie in, each with what it is. */
function reserved({ setup, sources, mirrors }: Draft): [path: string, what: string][] {
  const { scope, store, tools, site } = setup;
  const both = (what: string, ...paths: string[]): [string, string][] =>
    paths.flatMap((path) => [realPlace(path), realPath(path)]).map((path) => [path, what]);
  return [
    ...both('the store', store.path, standardStore(scope), ...store.linkedTo),
    ...both("a tool's skills folder", ...tools.filter(({ enabled }) => enabled).map(({ root }) => root)),
    ...both('our own config or state', scope.configFile.path, scope.localFile?.path ?? scope.configFile.path),
    ...both('our own config or state', stateFolder(site.host)),
    ...both('a source', ...sources),
    ...mirrors.map(({ path }): [string, string] => [path, 'another target']),
  ];
}

export function draftFiles(draft: Draft): void {
  const { scope, site, layers } = draft.setup;
  const locate = (path: string): string => expandPath(site.host, path, scope.root);
  const rules = layers.shared.config.files ?? [];
  if (rules.length === 0) return;
  draft.sources.push(...rules.map(({ source }) => locate(source)));
  const taken = reserved(draft);
  for (const { source, targets, mode, on_edit: onEdit = 'keep' } of rules) {
    const [subject, from] = [FILES + source, locate(source)];
    draft.attempt(subject, undefined, from, () => {
      draft.requireSource(from, 'Bring it back, or take its [[files]] entry out of the config.');
      const real = trustedPath(draft.setup, from);
      // The target, as written, stands where a skill has a tool: it names one side of a conflict.
      for (const target of targets) {
        const path = locate(target);
        draft.attempt(subject, target, path, () => {
          trustedPath(draft.setup, dirname(path));
          const place = realPlace(path);
          const clash = taken.find(([other]) => overlaps(place, other) || overlaps(path, other));
          if (clash && place !== real) {
            const message = `This target and ${clash[1]} (${clash[0]}) are the same, or one lies inside the other.`;
            throw new Failure({ code: 'target-overlap', path, message, fix: 'Choose another target under [[files]].' });
          }
          const mirror = draft.mirror({ subject, tool: target, path, onEdit }, from, mode === 'copy');
          taken.push([place, 'another target']);
          draft.reach.push({
            subject,
            tool: target,
            path: place,
            reason: mirror.want === 'copy' ? 'Copied.' : 'Linked.',
          });
        });
      }
    });
  }
}
