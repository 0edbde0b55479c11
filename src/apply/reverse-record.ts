import { readHolding } from '../observe/holding.ts';
import { RECORD_FILE, recordLines } from '../observe/record-file.ts';
import type { Put } from '../plan/action.ts';
import { keyOf } from '../plan/record.ts';
import type { RecordLine } from '../plan/survey.ts';
import { type PutStep, savedPath } from '../state/journal.ts';
import { readText } from '../system/files.ts';

export const writesRecord = ({ path }: PutStep): boolean => path.endsWith(RECORD_FILE);

/**
 * Takes out of the ownership record the places that these items gained in a run. A line that outlived an undo would
 * call a person's own file ours, and the next sync would remove that file. No line is put back, for the same reason.
 */
export function reverseRecord(runFolder: string, { path, number }: PutStep, items: ReadonlySet<string>): Put[] {
  const earlier = new Set(recordLines(readText(savedPath(runFolder, number))).map(keyOf));
  const isGained = (line: RecordLine): boolean => items.has(line.item) && !earlier.has(keyOf(line));
  const lines = readText(path)?.split('\n') ?? [];
  const kept = lines.filter((line) => !recordLines(line).some(isGained));
  if (kept.length === lines.length) return [];
  const content = { kind: 'file', text: kept.join('\n') } as const;
  return [{ op: 'put', verb: 'update record', path, expect: readHolding(path), content, expendable: true }];
}
