import { join } from 'node:path';
import { isGone, listFolder, removeQuietly } from '../system/files.ts';
import { ifPossible } from '../system/problem.ts';
import { readStored, writeStored } from '../system/stored.ts';
import { DAY_MS } from '../system/time.ts';
import { isInstalled } from '../trees/junk.ts';
import { listTree, NO_LIMITS } from '../trees/tree.ts';
import { journalFile, type Step, savedFolder, savedPath } from './journal.ts';

const KEPT_RUNS = 100;
const KEPT_DAYS = 30;

/** One command's or one repair's changes. */
export interface Run {
  id: number;
  time: string;
  command: string;
  origin: 'command' | 'daemon';
  /** Shared by the runs that one command made at a repository's root and in its packages. */
  batch?: string;
  undoes?: number;
  status: 'running' | 'done' | 'interrupted';
  /** How many steps had each verb. */
  counts: Record<string, number>;
  /** Content that may exist nowhere else. A run that holds any never expires. */
  saved: { from: string; at: string }[];
  /** Absent in runs of version 0.2.0, which left packages out of `saved`, and kept edited files whole. */
  revision?: 2;
}

export type RunLabel = Pick<Run, 'command' | 'origin' | 'batch'>;

export const UNDO: RunLabel = { command: 'undo', origin: 'command' };

const historyFolder = (scopeFolder: string): string => join(scopeFolder, 'history');

export const runFolder = (scopeFolder: string, id: number): string => join(historyFolder(scopeFolder), String(id));

/** Newest first. */
export function runIds(scopeFolder: string): number[] {
  const ids = listFolder(historyFolder(scopeFolder)).map(({ name }) => Number(name));
  return ids.filter(Number.isSafeInteger).sort((a, b) => b - a);
}

export const runFile = (folder: string): string => join(folder, 'run.json');

export function readRun(folder: string): Run | undefined {
  const isRun = (run: Run): boolean =>
    typeof run.command === 'string' && Array.isArray(run.saved) && Object(run.counts) === run.counts;
  return readStored(runFile(folder), isRun).data;
}

export function writeRun(folder: string, run: Run, flush = false): void {
  writeStored(runFile(folder), run, flush);
}

/** Newest first. */
export function listRuns(scopeFolder: string): Run[] {
  return runIds(scopeFolder).flatMap((id) => readRun(runFolder(scopeFolder, id)) ?? []);
}

export function summarise(folder: string, steps: readonly Step[]): Pick<Run, 'counts' | 'saved' | 'revision'> {
  const counts: Run['counts'] = {};
  for (const { verb } of steps) counts[verb] = (counts[verb] ?? 0) + 1;
  const precious = steps.filter((step) => step.precious);
  const saved = precious.map(({ path, number }) => ({ from: path, at: savedPath(folder, number) }));
  return { counts, saved, revision: 2 };
}

/** A run that was cut short, or whose summary cannot be read, may hold anything. */
export function mayHoldOnlyCopy(folder: string, run = readRun(folder)): boolean {
  if (!run || run.status === 'running' || run.saved.length > 0) return true;
  if (run.revision || isGone(savedFolder(folder))) return false;
  return ifPossible(() => listTree(savedFolder(folder), NO_LIMITS).junk.some(isInstalled)) ?? true;
}

/** Before the first run after an upgrade, takes the tools' whole configs, keys included, out of the earlier runs. */
export async function upgradeRuns(scopeFolder: string): Promise<void> {
  const folders = runIds(scopeFolder).map((id) => runFolder(scopeFolder, id));
  if (!folders[0] || readRun(folders[0])?.revision) return;
  const { compactOldEdits } = await import('./saved-edit.ts');
  for (const folder of folders) ifPossible(() => compactOldEdits(folder));
}

/** What cannot be deleted stays, with its summary, for a later run to try again. */
function removeRun(folder: string): void {
  for (const part of [journalFile(folder), savedFolder(folder)]) removeQuietly(part);
  if (isGone(savedFolder(folder))) removeQuietly(folder);
}

export function expireRuns(scopeFolder: string, now: number): void {
  for (const id of runIds(scopeFolder).slice(KEPT_RUNS).reverse()) {
    const folder = runFolder(scopeFolder, id);
    const run = readRun(folder);
    if (run && now - Date.parse(run.time) < KEPT_DAYS * DAY_MS) return;
    if (run?.status === 'done' && !mayHoldOnlyCopy(folder, run)) removeRun(folder);
  }
}

/** The ids of the runs that are undone. An undo that was itself undone does not count. */
export function undoneIds(newestFirst: readonly Run[]): Set<number> {
  const ids = new Set<number>();
  for (const { id, undoes } of newestFirst) if (undoes !== undefined && !ids.has(id)) ids.add(undoes);
  return ids;
}
