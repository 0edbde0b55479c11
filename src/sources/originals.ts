import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobId } from '../skills/tree.ts';
import { writePrivateFile } from '../system/files.ts';
import { type Host, stateFolder } from '../system/host.ts';
import { digestOf, type Files, type Fingerprints, isText, matches, sortedByPath } from './content.ts';
import { runGit } from './git.ts';
import type { Scratch } from './scratch.ts';

function originalPath(host: Host, blob: string): string {
  return join(stateFolder(host), 'sources', 'originals', blob);
}

/** A later merge needs the text that an edit began from, and by then the source may have rewritten its history. */
export function keepOriginals(host: Host, content: Files): void {
  for (const file of content.values()) {
    const path = originalPath(host, blobId(file.bytes));
    if (isText(file) && !existsSync(path)) writePrivateFile(path, file.bytes);
  }
}

/** The upstream files before and after. */
type Step = [from: Fingerprints, to: Fingerprints];

function mergeNotePath(host: Host, step: Step, result: Files): string {
  const name = hash('sha256', JSON.stringify([step.map(sortedByPath), digestOf(result)]));
  return join(stateFolder(host), 'sources', 'merged', name);
}

/**
 * A run may be killed after a merged skill is in place and before its pin is. Merging again could apply a change
 * twice among repeated lines, so the result is noted first.
 */
export function noteMerge(host: Host, step: Step, result: Files): void {
  writePrivateFile(mergeNotePath(host, step, result), '');
}

export function wasMerged(host: Host, step: Step, result: Files): boolean {
  return existsSync(mergeNotePath(host, step, result));
}

/** Looks among the kept originals, then in the git repository that holds `folder`, where it may have been committed. */
export async function recallOriginal(scratch: Scratch, folder: string, blob: string): Promise<Buffer | undefined> {
  const isIt = (bytes: Buffer): boolean => matches({ kind: 'f', bytes }, `f ${blob}`);
  const path = originalPath(scratch.host, blob);
  const kept = existsSync(path) ? readFileSync(path) : undefined;
  if (kept && isIt(kept)) return kept;
  // A cloned folder can be made to look like a bare repository, with a config of its own.
  const config = { 'safe.bareRepository': 'explicit', 'protocol.allow': 'never' };
  const { status, output } = await runGit(scratch, {
    cwd: folder,
    args: ['cat-file', 'blob', blob],
    label: folder,
    config,
  });
  return status === 0 && isIt(output) ? output : undefined;
}
