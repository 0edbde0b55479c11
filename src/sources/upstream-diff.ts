import { diffLines, type FileDifference } from '../status/differences.ts';
import type { Change } from './change.ts';
import { blobOf, type FileData } from './content.ts';
import { MB } from './refusals.ts';

function textOf(file: FileData | undefined): string | undefined {
  return file && file.bytes.length <= MB && !file.bytes.includes(0) ? file.bytes.toString() : undefined;
}

/** What upstream changed between two pins. Local edits play no part in it. */
export function upstreamDiff({ from, to, before }: Change): FileDifference[] {
  if (!from || !to || !before) return [];
  return [...new Set([...from.files.keys(), ...to.pin.files.keys()])].sort().flatMap((path): FileDifference[] => {
    const [old, now] = [from.files.get(path), to.pin.files.get(path)];
    if (old && now && blobOf(old) === blobOf(now)) return old === now ? [] : [{ path, change: 'mode' }];
    const [a, b] = [old ? textOf(before.get(path)) : '', now ? textOf(to.content.get(path)) : ''];
    const lines = a === undefined || b === undefined ? undefined : diffLines(a, b);
    return [{ path, change: old ? (now ? 'changed' : 'removed') : 'added', lines }];
  });
}
