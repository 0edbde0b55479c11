import type { Problem } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import type { Manifest } from '../trees/manifest.ts';
import type { About, Action, ClaimChanges, Put } from './action.ts';
import { type DecidedPlace, DecidedPlaces } from './decided.ts';
import { planEntries } from './entries.ts';
import { isExcluded, planPlaceholders, sparingPersonalFiles, wantedExcludes } from './git-files.ts';
import { Halts } from './halts.ts';
import { manualOnlyNotes } from './manual-only.ts';
import { decideMirror } from './mirrors.ts';
import type { Survey } from './survey.ts';
import { wantedSwitches } from './switches.ts';
import { planTables } from './tables.ts';

export interface Plan {
  actions: Action[];
  problems: (Problem & About)[];
  decided: DecidedPlaces;
  /** Copies to note as ours, or, with undefined, to forget. */
  records: Map<string, Manifest | undefined>;
  claims: ClaimChanges;
  /** Some removal is held back. */
  halted: boolean;
}

/** A sync repeats a note only when it writes what the note is about; `status` and `doctor` always show it. */
function dueNotes({ notes }: Survey, puts: readonly Put[]): Problem[] {
  const written = new Set(notes.length > 0 ? puts.map(({ subject, tool }) => `${subject}\0${tool}`) : []);
  return notes.filter(
    ({ severity, skill, tools = [] }) => severity !== 'note' || tools.some((tool) => written.has(`${skill}\0${tool}`)),
  );
}

/** Two copies edited in different ways cannot both be carried into the store. */
function settleRivalEdits(decided: DecidedPlace[]): void {
  const editsOf = new Map<string, Set<string>>();
  for (const { place, decision } of decided) {
    const edits = editsOf.get(place.mirror.subject) ?? new Set();
    if (edits.size > 0) decision.action = undefined;
    editsOf.set(place.mirror.subject, edits.add(place.found.kind === 'content' ? place.found.manifest : ''));
  }
  for (const { place, decision } of decided) {
    const { subject, path, tool } = place.mirror;
    if (editsOf.get(subject)?.size === 1) continue;
    const fix = `Choose one with ${commandFor('resolve', subject, '--keep', tool)}.`;
    const message = "This copy and another tool's were edited in different ways.";
    decision.action = undefined;
    decision.problem = { code: 'edited-copy', severity: 'error', path, skill: subject, tools: [tool], message, fix };
  }
}

/** Groups each skill's copies together, so that the skill is read once for all tools. */
export function inCopyOrder(puts: Put[]): Put[] {
  const isCopy = ({ record }: Put): boolean => record === true;
  const bySubject = ({ subject: a = '' }: Put, { subject: b = '' }: Put): number => (a < b ? -1 : Number(a > b));
  return [...puts.filter((put) => !isCopy(put)), ...puts.filter(isCopy).sort(bySubject)];
}

/** Decides what to do. Pure: every command and the daemon act on, or report, this one plan. */
export function makePlan(survey: Survey): Plan {
  const halts = new Halts(survey);
  const decisions = survey.places.map((place) => ({ place, decision: decideMirror(place, halts.mayTakeAway) }));
  settleRivalEdits(decisions.filter(({ decision }) => decision.action?.adoptsEdit));

  const decided = new DecidedPlaces(decisions);
  const problems: Plan['problems'] = [...survey.problems];
  const records: Plan['records'] = new Map();
  const removals: Put[] = [];
  const puts: Put[] = [];
  const hasRecords = Object.keys(survey.state.copies).length > 0;
  for (const { place, decision } of decisions) {
    const { path, personal } = place.mirror;
    const { kind } = place.found;
    if (decision.action) (decision.action.content.kind === 'absent' ? removals : puts).push(decision.action);
    else if (decision.record !== undefined) records.set(path, decision.record);
    else if (hasRecords && kind !== 'content' && kind !== 'blocked' && survey.state.copies[path] !== undefined)
      records.set(path, undefined);
    if (decision.problem) problems.push({ ...decision.problem, personal });
  }

  const switches = wantedSwitches(survey, decided);
  const tables = planTables(survey, halts.mayRelease);
  const inConfigs = [...switches.entries, ...survey.entries, ...tables.entries];
  const wanted = [...wantedExcludes(survey, decided, inConfigs), ...inConfigs];
  const entries = planEntries(survey, wanted, halts.mayRelease);
  const halted = halts.problems;
  // Git must ignore a personal file before it exists, and an original goes off only once its copy is in place.
  const isExclude = ({ path }: Action): boolean => path === survey.exclude?.file.path;
  return {
    actions: [
      ...entries.actions.filter(isExclude).map((action) => sparingPersonalFiles(survey, decided, action)),
      ...survey.moves,
      ...removals.map((removal) => (isExcluded(survey, removal.path) ? { ...removal, personal: true } : removal)),
      ...inCopyOrder(puts),
      ...planPlaceholders(survey, decided),
      ...entries.actions.filter((action) => !isExclude(action)),
    ],
    problems: [
      problems,
      halted,
      switches.problems,
      dueNotes(survey, puts),
      tables.problems,
      entries.problems,
      manualOnlyNotes(survey, entries.actions),
    ].flat(),
    decided,
    records,
    claims: entries.claims,
    halted: halted.length > 0,
  };
}
