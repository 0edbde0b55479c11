import { join } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { type Host, stateFolder } from '../system/host.ts';
import { readStored, writeStored } from '../system/stored.ts';

/**
 * The latest run in any scope. A command plans without the lock, and trusts that plan if the mark has not moved;
 * an unfinished mark with no lock holder means that a run was killed.
 */
export interface Mark {
  run: string;
  time: string;
  scope: Pick<Scope, 'kind' | 'root'>;
  finished: boolean;
  /** The home folder whose paths the state names. Each run takes it over from the last. Absent in version 0.2.0. */
  home?: string;
  /** The id of a run that is halfway through an atomic step. If this run is killed, recovery takes that one back. */
  takeBack?: number;
}

export const markFile = (host: Host): string => join(stateFolder(host), 'last-run.json');

export function readMark(host: Host): Mark | undefined {
  return readStored<Mark>(markFile(host), ({ run, scope }) => typeof run === 'string' && typeof scope.root === 'string')
    .data;
}

export function writeMark(host: Host, mark: Mark, flush = false): void {
  writeStored(markFile(host), mark, flush);
}

/** Whether nothing has run since `seen` was read, nor was running then. */
export function isUndisturbed(host: Host, seen: Mark | undefined): boolean {
  const now = readMark(host);
  return now?.run === seen?.run && now?.time === seen?.time && seen?.finished !== false;
}

const SECOND_RUN_MS = 60_000;

/** A run that comes this soon after another, and has nothing to do, should write nothing at all. */
export const isRecent = (mark: Mark | undefined): boolean => Date.now() - Date.parse(mark?.time ?? '') < SECOND_RUN_MS;
