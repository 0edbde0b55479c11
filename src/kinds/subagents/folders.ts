import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import { type Scope, trustedPath } from '../../config/scope.ts';
import { listFolder } from '../../system/files.ts';
import { isInside, statsOf } from '../../system/paths.ts';
import { ifPossible } from '../../system/problem.ts';

export const subagentsFolder = ({ root }: Scope): string => join(root, '.agents', 'agents');

export const subagentFile = (scope: Scope, stem: string): string => join(subagentsFolder(scope), `${stem}.md`);

export const isSubagentFile = (name: string, ending = '.md'): boolean =>
  name.endsWith(ending) && !/(?:^|\/)(?:\.|readme\.md$)/i.test(name);

/** Everything below a folder but its folders, by its path there. With `followsLinks`, a link to a folder counts as one. */
export function filesBelow(scope: Scope, top: string, followsLinks = false): Map<string, Dirent> {
  const found = new Map<string, Dirent>();
  const visit = (folder: string, prefix: string, above: string[]): void => {
    const real = trustedPath(scope, folder);
    if (above.some((one) => isInside(one, real))) return;
    for (const entry of listFolder(real).filter(({ name }) => !name.startsWith('.'))) {
      const path = join(real, entry.name);
      const isFolder =
        followsLinks && entry.isSymbolicLink() ? ifPossible(() => statsOf(path))?.isDirectory() : entry.isDirectory();
      if (isFolder) visit(path, `${prefix}${entry.name}/`, [...above, real]);
      else found.set(prefix + entry.name, entry);
    }
  };
  visit(top, '', []);
  return found;
}
