import { type Compared, compareFiles, type FileDifference } from '../status/differences.ts';
import type { Change } from './change.ts';
import { blobOf, type Files } from './content.ts';
import type { Pin } from './lock-format.ts';

function asPinned({ files }: Pin, content: Files): Compared {
  return {
    files: new Map([...files].map(([path, print]) => [path, { kind: print.charAt(0), blob: blobOf(print) }])),
    bytesOf: (path) => content.get(path)?.bytes,
  };
}

/** What upstream changed between two pins. Local edits play no part in it. */
export function upstreamDiff({ from, to, before }: Change): FileDifference[] {
  return from && to && before ? compareFiles(asPinned(from, before), asPinned(to.pin, to.content)) : [];
}
