import { closeSync, openSync, readSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { valueAt } from '../formats/entries.ts';
import { type Cache } from '../system/cache.ts';
import { listFolder } from '../system/files.ts';
import { statsOf } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { addStamp } from '../system/stamp.ts';
import type { UsageRecords } from '../tools/records.ts';

/** A record that is longer than this is skipped. */
const BUFFER_BYTES = 16 << 20;
const NEWLINE = 0x0a;

export type Use = [time: number, folder: string];

/** All that is kept of one log. */
interface Scanned {
  uses: Use[];
  skipped: number;
  /** A log without one whole record says nothing of what was used. */
  hasRecords: boolean;
}

/** Most logs hold no use, and are kept as their stamp alone. */
export type LogCache = Cache<number | [stamp: number, scanned: Scanned]>;

let buffer: Buffer | undefined;

function take(line: Buffer, records: UsageRecords, into: Scanned): void {
  let record;
  try {
    record = JSON.parse(line.toString());
  } catch {
    into.skipped++;
    return;
  }
  into.hasRecords = true;
  const folders = records.usedIn(record);
  const time = Date.parse(String(valueAt(record, ['timestamp']) as string));
  if (!folders || (folders.length > 0 && Number.isNaN(time))) into.skipped++;
  // A text cut from a record would keep all of that record in memory.
  else for (const folder of folders) into.uses.push([time, Buffer.from(folder).toString()]);
}

/** Searching the bytes for a mark is many times faster than splitting them into lines. */
function takeMarked(lines: Buffer, records: UsageRecords, into: Scanned): void {
  const taken = new Set<number>();
  into.hasRecords ||= lines.includes('}\n') || lines.includes('}\r\n');
  for (const mark of records.marks) {
    for (let at = lines.indexOf(mark); at !== -1; ) {
      const [start, end] = [lines.lastIndexOf(NEWLINE, at) + 1, lines.indexOf(NEWLINE, at)];
      if (!taken.has(start)) take(lines.subarray(start, end), records, into);
      taken.add(start);
      at = lines.indexOf(mark, end);
    }
  }
}

function scanLog(path: string, records: UsageRecords): Scanned {
  const scanned: Scanned = { uses: [], skipped: 0, hasRecords: false };
  buffer ??= Buffer.allocUnsafe(BUFFER_BYTES);
  const file = openSync(path, 'r');
  try {
    let [held, isInLongLine] = [0, false];
    for (let read; (read = readSync(file, buffer, held, buffer.length - held, null)) > 0; ) {
      const filled = buffer.subarray(0, held + read);
      const end = filled.lastIndexOf(NEWLINE) + 1;
      if (end > 0) takeMarked(filled.subarray(isInLongLine ? filled.indexOf(NEWLINE) + 1 : 0, end), records, scanned);
      isInLongLine &&= end === 0;
      held = filled.copy(buffer, 0, end);
      if (held < buffer.length) continue;
      if (!isInLongLine) scanned.skipped++;
      [held, isInLongLine] = [0, true];
    }
    if (held > 0 && !isInLongLine) take(buffer.subarray(0, held), records, scanned);
  } finally {
    closeSync(file);
  }
  return scanned;
}

function eachLog(folder: string, logName: string | undefined, visit: (path: string, stats: Stats) => void): void {
  const consider = (path: string): void => {
    const stats = statsOf(path);
    if (stats?.isFile()) visit(path, stats);
  };
  for (const entry of ifPossible(() => listFolder(folder)) ?? []) {
    const path = folder + sep + entry.name;
    if (entry.isFile() && entry.name.endsWith('.jsonl')) consider(path);
    else if (entry.isDirectory() && logName) consider(path + sep + logName);
    else if (entry.isDirectory()) eachLog(path, undefined, visit);
  }
}

/** The uses in a tool's logs from the time `since` on. `logs` counts the logs with records that were written in that time. */
export function readLogs(
  folder: string,
  records: UsageRecords,
  since: number,
  cache: LogCache,
): { uses: Use[]; skipped: number; logs: number } {
  const result = { uses: [] as Use[], skipped: 0, logs: 0 };
  // A resumed conversation repeats the records of the one before it.
  const timesByFolder = new Map<string, Set<number>>();
  eachLog(folder, records.logName, (path, stats) => {
    if (stats.mtimeMs < since) return;
    const stamp = addStamp(0, stats);
    const key = path.slice(folder.length);
    const known = cache.get(key);
    if (known === stamp) {
      result.logs++;
      return;
    }
    const isKept = Array.isArray(known) && known[0] === stamp;
    const scanned = isKept ? known[1] : ifPossible(() => scanLog(path, records));
    const isPlain = scanned?.hasRecords && scanned.uses.length + scanned.skipped === 0;
    // A log only grows, so any later write changes its stamp.
    if (scanned && !isKept) cache.set(key, isPlain ? stamp : [stamp, scanned]);
    if (scanned?.hasRecords) result.logs++;
    const isUnreadable = !scanned?.hasRecords && stats.size > 0;
    result.skipped += scanned?.skipped || (isUnreadable ? 1 : 0);
    for (const use of scanned?.uses ?? []) {
      const times = timesByFolder.get(use[1]) ?? new Set();
      if (use[0] < since || times.has(use[0])) continue;
      timesByFolder.set(use[1], times.add(use[0]));
      result.uses.push(use);
    }
  });
  return result;
}
