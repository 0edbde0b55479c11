import { valueKey } from '../formats/entries.ts';
import type { Value } from '../formats/types.ts';
import { hasConflictMarkers } from '../git/conflict-markers.ts';
import { portablePath } from '../system/paths.ts';
import { ABSENT, type Action, type Claim, entryKey, type Put } from './action.ts';
import type { DecidedPlace } from './decided.ts';
import type { Plan } from './plan.ts';
import type { ObservedRecord, RecordLine, Survey } from './survey.ts';

const HEADER = '# skills-sync record 1. What a sync wrote here, so that any clone can update it. Commit this file.\n';

/** The same for two lines that speak of one place. */
export const keyOf = ({ path, at, inList, digest }: RecordLine): string =>
  at || inList !== undefined ? JSON.stringify([path, at, inList && digest]) : `\0${path}`;

function mirrorLine({ place, decision }: DecidedPlace, isDone: boolean, root: string): RecordLine | 'as before' | [] {
  const { mirror, found } = place;
  const { action, problem, halted } = decision;
  if (problem || halted || (action && (!isDone || action.adoptsEdit))) return 'as before';
  const holds = action?.content.kind ?? found.kind;
  const line = { path: portablePath(root, mirror.path), item: mirror.subject, tool: mirror.tool };
  if (mirror.personal || !mirror.source || holds === 'absent' || holds === 'source') return [];
  if (holds === 'link') return { ...line, link: mirror.linkText.replaceAll('\\', '/') };
  return mirror.digest ? { ...line, digest: mirror.digest } : [];
}

function claimsAfter({ claims, inherited, scope }: Survey, plan: Plan, done: readonly Action[]): Claim[] {
  const held = new Map<string, Claim>();
  const changes = done.flatMap((action) => (action.op === 'edit' && action.claims) || []);
  for (const { claim, release } of [{ claim: [...claims, ...inherited], release: [] }, plan.claims, ...changes]) {
    for (const one of release) if (one.owner === scope.root) held.delete(entryKey(one.file, one.entry));
    for (const one of claim) if (one.owner === scope.root) held.set(entryKey(one.file, one.entry), one);
  }
  return [...held.values()].filter(({ file, personal }) => file.within === scope.root && !personal);
}

/** `digestOf` is given a value in the one spelling that `valueKey` has for it. */
export function entryDigest(value: Value, digestOf: (text: string) => string): string {
  return digestOf(valueKey(value));
}

function linesAfter(survey: Survey, record: ObservedRecord, plan: Plan, done: readonly Action[]): RecordLine[] {
  const { root } = survey.scope;
  const taken = new Set(done);
  const before = new Map(record.lines.map((line) => [keyOf(line), line]));
  const mirrors = plan.decided.all.flatMap((one) => {
    const { mirror, found } = one.place;
    if (mirror.provesItself && mirror.want !== 'copy' && found.kind !== 'content') return [];
    const line = mirrorLine(one, !!one.decision.action && taken.has(one.decision.action), root);
    if (line !== 'as before') return 'link' in line && mirror.provesItself ? [] : line;
    return before.get(keyOf({ path: portablePath(root, mirror.path), item: '' })) ?? [];
  });
  const entries = claimsAfter(survey, plan, done).flatMap(({ file, entry, subject: item, tool }): RecordLine | [] => {
    if (item === undefined) return [];
    const place = { path: portablePath(root, file.path), at: entry.at, inList: entry.item || undefined };
    const digest = entryDigest(entry.value, record.digestOf);
    const line = { ...place, keepsPositions: entry.keepsPositions, item, tool, format: file.format, digest };
    // Which of a shared file's readers wrote an entry may differ between machines.
    const known = before.get(keyOf(line));
    return known?.digest === line.digest ? known : line;
  });
  const errors = plan.problems.filter(({ severity }) => severity === 'error');
  const isContested = ({ item, path }: RecordLine): boolean =>
    errors.some((problem) => problem.skill === item || portablePath(root, problem.path) === path);
  const kept = [...record.unplaced, ...record.lines.filter((line) => line.at && isContested(line))];
  return [...new Map([...kept, ...mirrors, ...entries].map((line) => [keyOf(line), line])).values()];
}

/** The write that brings a project's ownership record up to date with the `done` actions, if it needs one. */
export function planRecord(survey: Survey, plan: Plan, done: readonly Action[]): Put[] {
  const { record } = survey;
  if (!record) return [];
  const lines = linesAfter(survey, record, plan, done).map(
    ({ path, at, inList, keepsPositions, item, tool, format, link, digest }) =>
      JSON.stringify({ path, at, inList, keepsPositions, item, tool, format, link, digest }),
  );
  // Without a record, `sync --check` assumes a project from 0.2.0 and is lenient. So even an empty record is kept.
  const isNeeded = lines.length > 0 || survey.items.length > 0;
  const text = isNeeded ? HEADER + [...lines.sort(), ''].join('\n') : undefined;
  if (text === record.text) return [];
  const content = text === undefined ? ABSENT : ({ kind: 'file', text } as const);
  const { path } = record;
  // Tools never read the record, so a check passes without it. Conflict markers must not be committed, though.
  const optional = !hasConflictMarkers(record.text);
  const verb = optional ? 'update record' : 'merge record';
  return [{ op: 'put', verb, path, expect: record.holding(), content, expendable: true, optional }];
}
