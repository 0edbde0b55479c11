import { dirname, join, relative } from 'node:path';
import { standardStore } from '../config/layers.ts';
import { trustedPath } from '../config/scope.ts';
import { expandPath, stateFolder } from '../system/host.ts';
import { foldName, isInside, realPath, realPlace } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { type Draft } from './draft.ts';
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
  const personal = tools.flatMap(({ tool }) => {
    const file = tool.switch?.files(site).personal;
    // A worktree's own is read as well as the main checkout's.
    return file?.within ? join(scope.root, relative(file.within, file.path)) : [];
  });
  return [
    ...both('the store', store.path, standardStore(scope), ...store.linkedTo),
    ...both("a tool's skills folder", ...tools.filter(({ enabled }) => enabled).map(({ root }) => root)),
    ...both('our own config or state', scope.configFile.path, scope.localFile?.path ?? scope.configFile.path),
    ...both('our own config or state', stateFolder(site.host)),
    // Clients take these for a person's own word, as on which of a project's servers may start.
    ...both("a tool's personal settings", ...personal),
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
  const edited = [...draft.entries.map(({ file }) => file), ...draft.claims].map(({ file }) => file.path);
  for (const { source, targets, mode, on_edit: onEdit = 'keep' } of rules) {
    const [subject, from] = [FILES + source, locate(source)];
    draft.attempt(subject, undefined, from, () => {
      draft.requireSource(from, 'Bring it back, or take its [[files]] entry out of the config.');
      const real = trustedPath(draft.setup.scope, from);
      // The target, as written, stands where a skill has a tool: it names one side of a conflict.
      for (const target of targets) {
        const path = locate(target);
        draft.attempt(subject, target, path, () => {
          trustedPath(draft.setup.scope, dirname(path));
          const place = realPlace(path);
          const clash = taken.find(([other]) => overlaps(place, other) || overlaps(path, other));
          if (clash && place !== real) {
            const message = `This target and ${clash[1]} (${clash[0]}) are the same, or one lies inside the other.`;
            throw new Failure({ code: 'target-overlap', path, message, fix: 'Choose another target under [[files]].' });
          }
          if (mode === 'copy' && edited.some((file) => isInside(realPlace(file), place))) {
            const message = 'We also write entries into this file, so a copy would never match its source.';
            throw new Failure({ code: 'target-overlap', path, message, fix: 'Use mode = "link" for it.' });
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
