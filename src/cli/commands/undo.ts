import { undo } from '../../apply/undo.ts';
import type { Scope } from '../../config/scope.ts';
import { batchToUndo } from '../../operations/batches.ts';
import { refuseEjected } from '../../operations/ejected.ts';
import { listRuns } from '../../state/runs.ts';
import { hasState, scopeFolder } from '../../state/state.ts';
import { look } from '../../sync/reconcile.ts';
import type { Planned } from '../../sync/request.ts';
import { type Host } from '../../system/host.ts';
import { portablePath } from '../../system/paths.ts';
import { Failure, hasErrors, UsageFailure } from '../../system/problem.ts';
import { plural, someOf } from '../../system/words.ts';
import { Versioning } from '../../versions/versioning.ts';
import { changeLines, changesOf, heading, joinReports, withoutOwnRecords } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { scopeOf } from '../invocation.ts';
import { failedReport } from '../packages.ts';
import { wrap } from '../text.ts';

/** An undo may leave a config that cannot be read. */
async function lookIfPossible(host: Host, scope: Scope): Promise<Planned | undefined> {
  try {
    return await look(host, scope);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

async function undoIn({ host, options }: Invocation, scope: Scope, id: number | undefined): Promise<Report> {
  const dryRun = options.dryRun === true;
  // `eject` leaves the runs that may hold the last copy of something. An undo needs no valid config.
  const home = scopeFolder(host, scope);
  if (!hasState(home) && listRuns(home)[0]?.status === 'done')
    await refuseEjected(host, scope).catch((error) => {
      if (!(error instanceof UsageFailure)) throw error;
    });
  const result = await undo(host, scope, id, dryRun);
  const { undone, run: undoRun, problems } = result;
  const changes = changesOf(withoutOwnRecords(host, result.changes));
  const after = !dryRun && changes.length > 0 ? await lookIfPossible(host, scope) : undefined;
  const paths = new Set(changes.map(({ path }) => path));
  const redone = after?.plan.actions.some(({ path }) => paths.has(path)) ?? false;
  if (after) await new Versioning(host, scope).after(after.survey, { run: undoRun });
  const stays = hasErrors(problems);
  const idle = stays ? 'could not undo' : 'nothing is left of';
  const did = `${dryRun ? 'would undo' : 'undid'}${stays ? ' what it could of' : ''}`;
  const summary = undone
    ? `${changes.length === 0 ? idle : did} run ${undone.id}, \`${undone.command}\`.`
    : 'nothing to undo.';
  return {
    scope,
    json: { dryRun, undone: undone?.id, run: undoRun, changes: changes, nextSyncRedoes: redone },
    lines: [heading(scope, summary), ...changeLines(scope, changes, host.home)],
    problems,
    closing: [
      ...(redone ? ['The next sync would redo some of this, as the store or config still asks for it.'] : []),
      ...(stays && changes.length === 0 ? ['To undo an earlier run, give its id from `skills-sync history`.'] : []),
    ],
  };
}

export async function run(invocation: Invocation): Promise<Report> {
  const { host, args } = invocation;
  const [id] = args;
  if (id !== undefined && !/^\d+$/.test(id))
    throw new UsageFailure({
      code: 'unknown-run',
      message: `"${id}" is not the id of a run.`,
      fix: 'See the ids with `skills-sync history`.',
    });
  const scope = scopeOf(invocation);
  const run = id === undefined ? undefined : Number(id);
  const { atRoot, packages } = batchToUndo(host, scope, run);
  if (packages.length === 0) return undoIn(invocation, scope, run);
  // The root's own run came first, so it goes last.
  const inner: Report[] = [];
  for (const [one, itsRun] of packages)
    inner.push(await undoIn(invocation, one, itsRun).catch((error) => failedReport(one, error)));
  const root = atRoot ? await undoIn(invocation, scope, run) : undefined;
  const all = joinReports([...(root ? [root] : []), ...inner]);
  const names = packages.map(([one]) => portablePath(scope.root, one.root));
  const did = `${invocation.options.dryRun ? 'Would undo' : 'Undid'}${hasErrors(all.problems) ? ' what it could of' : ''}`;
  const summary = wrap(`${did} the same command in ${plural(names.length, 'package')}: ${someOf(names, 3)}.`, '');
  return {
    ...all,
    scope,
    json: { ...root?.json, packages: inner.map((one) => ({ root: one.scope?.root, ...one.json })) },
    lines: names.length <= 2 ? all.lines : [...((root ?? inner[0])?.lines ?? []), ...summary],
    closing: [...new Set(all.closing)],
  };
}
