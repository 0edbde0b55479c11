import { type EditStep, readJournal, type Step, savedPath } from './journal.ts';
import { runFolder, runIds } from './runs.ts';

const RUNS_SEARCHED = 50;

/** The steps of our latest runs, newest first, each with the folder of its run. */
export function* recentSteps(scopeFolder: string): Generator<{ step: Step; run: string }> {
  for (const id of runIds(scopeFolder).slice(0, RUNS_SEARCHED)) {
    const run = runFolder(scopeFolder, id);
    for (const step of readJournal(run).steps.toReversed()) yield { step, run };
  }
}

/** Our latest edits of a file, newest first, each with the place where the history saved it. */
export function* recentEdits(scopeFolder: string, path: string): Generator<{ step: EditStep; saved: string }> {
  for (const { step, run } of recentSteps(scopeFolder))
    if (step.op === 'edit' && step.path === path) yield { step, saved: savedPath(run, step.number) };
}
