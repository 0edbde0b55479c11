import { lstatSync } from 'node:fs';
import { structuredPatch } from 'diff';
import { manifestFiles, withoutPaths } from '../skills/manifest.ts';
import { entryBytes, pathIn, readManifest } from '../skills/tree.ts';

const MAX_DIFF_BYTES = 1 << 20;
const MAX_DIFF_EDITS = 5000;

export interface FileDifference {
  path: string;
  change: 'added' | 'removed' | 'changed' | 'mode';
  /** Unified diff hunks; absent for a binary or very large file. */
  lines?: string[];
}

/** Unified hunks that lead from one text to the other. */
export function diffLines(before: string, after: string): string[] | undefined {
  return structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_DIFF_EDITS })?.hunks.flatMap(
    (hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines],
  );
}

function textOf(top: string, path: string): string | undefined {
  const stats = lstatSync(pathIn(top, path));
  if (stats.size > MAX_DIFF_BYTES) return undefined;
  const bytes = entryBytes(top, { path, stats });
  return bytes.includes(0) ? undefined : bytes.toString();
}

/** How the tree at `after` differs from the one at `before`, which may be missing. */
export function compareTrees(before: string | undefined, after: string, omit?: string[]): FileDifference[] {
  const filesOf = (top: string | undefined): Map<string, { kind: string; blob: string }> =>
    new Map(
      manifestFiles(top === undefined ? '' : withoutPaths(readManifest(top), omit)).map((file) => [file.path, file]),
    );
  const [old, now] = [filesOf(before), filesOf(after)];
  return [...new Set([...old.keys(), ...now.keys()])].sort().flatMap((path): FileDifference[] => {
    const [a, b] = [old.get(path), now.get(path)];
    if (a?.blob === b?.blob) return a?.kind === b?.kind ? [] : [{ path, change: 'mode' }];
    const [from, to] = [a && before ? textOf(before, path) : '', b ? textOf(after, path) : ''];
    const lines = from === undefined || to === undefined ? undefined : diffLines(from, to);
    return [{ path, change: a ? (b ? 'changed' : 'removed') : 'added', lines }];
  });
}
