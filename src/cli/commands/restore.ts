import { rehearse } from '../../apply/guard.ts';
import { recoverKilledRun, Transaction } from '../../apply/transaction.ts';
import { loadLayers } from '../../config/layers.ts';
import { lockPath } from '../../config/scope.ts';
import { commandIn } from '../../config/scope-flags.ts';
import { Caches } from '../../observe/caches.ts';
import type { Proposer } from '../../observe/proposal.ts';
import type { Action } from '../../plan/action.ts';
import type { Setup } from '../../plan/survey.ts';
import { repinActions } from '../../sources/lock-edits.ts';
import { withScratch } from '../../sources/scratch.ts';
import { hasState, scopeFolder } from '../../state/state.ts';
import { reconcile } from '../../sync/reconcile.ts';
import { hasErrors, UsageFailure } from '../../system/problem.ts';
import { plural, someOf } from '../../system/words.ts';
import { listingBlob } from '../../versions/listing.ts';
import { restoreActions } from '../../versions/restore.ts';
import { settingActions } from '../../versions/settings.ts';
import { isUndeclared, Shelf } from '../../versions/shelf.ts';
import { undoCommand } from '../arguments.ts';
import { asOneReport, changeLines, changesOf, heading, outcomeReport } from '../changes.ts';
import { type Chosen, chooseVersion, shelfFor } from '../chosen-version.ts';
import type { Invocation, Report } from '../command.ts';
import { askingFirst } from '../consent.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { wrap } from '../text.ts';

type RestoreInvocation = Invocation<{ at?: string; lost?: boolean }>;

const MOST_NAMED = 2;

const labelOf = ({ item, at }: Chosen): string => `${item.id} (${at === 'pinned' ? 'as installed' : `version ${at}`})`;

/** No sync can start from a broken config, so its restore is a run of its own. */
async function applyAlone(invocation: Invocation, { scope }: Shelf, actions: Action[]): Promise<Report> {
  const { host, label, options } = invocation;
  const transaction = options.dryRun
    ? undefined
    : await Transaction.open(host, scope, { command: label, origin: 'command' });
  try {
    const { done, problems } = await (transaction?.apply(actions, new Caches(host, scope), 'subject') ??
      rehearse(host, scope, actions, 'subject'));
    const changes = changesOf(done);
    const json = { dryRun: options.dryRun === true, run: transaction?.commit(), changes };
    const lines = [heading(scope, 'nothing changed.'), ...changeLines(scope, changes, host.home)];
    return { scope, json, lines, problems, closing: transaction ? ['Now run `skills-sync sync`.'] : [] };
  } finally {
    transaction?.close();
  }
}

/** An item that was gone gets its switches and its pin again, before any tool can see it. */
function withSettings({ site, scope, layers }: Setup, due: readonly Chosen[], actions: Action[]): Action[] {
  const returning = due.filter(({ item, now }) => item.gone || now.listing.length === 0);
  // An earlier version may be of another skill that had this name.
  const asRemoved = returning.flatMap(({ item, at }) => (at === item.versions[0]?.number ? item : []));
  // A config or lock that comes back whole has its own say.
  const isWhole = (path: string): boolean => due.some(({ item }) => item.path === path && !item.declared);
  return [
    ...returning.flatMap(({ item }) => settingActions(layers, item)).filter(({ path }) => !isWhole(path)),
    ...actions,
    ...(isWhole(lockPath(scope)) ? [] : repinActions(site.host, scope, asRemoved)),
  ];
}

async function apply(invocation: Invocation, shelf: Shelf, due: readonly Chosen[]): Promise<Report> {
  const { host, interactive, options } = invocation;
  const { scope } = shelf;
  return withScratch({ host, interactive, progress: () => {} }, async (scratch) => {
    const versions = due.map(({ item, version }): Parameters<typeof restoreActions>[1][number] => [item, version]);
    const actions = (): Promise<Action[]> => restoreActions(shelf, versions, () => scratch.newFolder());
    const mistake = await loadLayers(host, scope).then(
      () => undefined,
      (error) => (error instanceof UsageFailure ? error.problem : Promise.reject(error)),
    );
    if (due.some(({ item }) => item.path === mistake?.path && !item.declared))
      return applyAlone(invocation, shelf, await actions());
    const steps: Proposer[] = [
      async ({ setup }) => ({ actions: withSettings(setup, due, await actions()), atomic: true }),
    ];
    const mendsConfig = due.some(({ item }) => item.path === scope.configFile.path && !item.declared);
    return outcomeReport(
      await reconcile(host, scope, { ...requestOf(invocation), steps, mendsConfig }),
      options.dryRun,
    );
  });
}

function takenUpLines({ host }: Invocation, { scope }: Shelf): string[] {
  const eject = commandIn(host, scope, 'eject');
  return wrap(`Restoring takes this ejected scope up again. To leave it once more, run ${eject}.`, '');
}

async function restoreIn(invocation: RestoreInvocation, shelf: Shelf, chosen: readonly Chosen[]): Promise<Report> {
  const { options } = invocation;
  const { scope } = shelf;
  const due = chosen.filter(
    ({ item, version, now }) => isUndeclared(item) || listingBlob(version.listing).id !== listingBlob(now.listing).id,
  );
  // Only `eject` leaves versions without a state.
  const wasEjected = !hasState(scopeFolder(invocation.host, scope)) && shelf.catalog.items.size > 0;
  const report = await apply(invocation, shelf, due);
  const { changes } = report.json as { changes: { skill?: string }[] };
  const done = due.filter(({ item }) => changes.some(({ skill }) => skill === item.id));
  const idle = options.lost ? 'nothing is lost.' : 'that version is what you have now.';
  const failed = hasErrors(report.problems) ? 'nothing was restored.' : idle;
  const what = done.length > MOST_NAMED ? plural(done.length, 'item') : someOf(done.map(labelOf));
  const did = `${options.dryRun ? 'would restore' : 'restored'} ${what}.`;
  const back = done.length > 0 && !options.dryRun ? [`${undoCommand(invocation, scope)} takes this back.`] : [];
  return {
    ...report,
    json: { ...report.json, restored: done.map(({ item, at }) => ({ id: item.id, at })) },
    lines: [heading(scope, done.length > 0 ? did : due.length > 0 ? failed : idle), ...report.lines.slice(1)],
    replaces: due.some(({ now }) => now.listing.length > 0),
    closing: [
      ...(report.closing ?? back),
      ...(wasEjected && changes.length > 0 ? takenUpLines(invocation, shelf) : []),
    ],
  };
}

export async function run(invocation: RestoreInvocation): Promise<Report> {
  const { host, args, options } = invocation;
  if (options.lost ? args.length > 0 || options.at !== undefined : args.length === 0) {
    const message = 'Name the items to restore, or give --lost alone.';
    throw new UsageFailure({ code: 'bad-option', message, fix: 'See what there is with `skills-sync versions`.' });
  }
  if (!options.dryRun) await recoverKilledRun(host, scopeOf(invocation), requestOf(invocation));
  const nearest = new Shelf(host, scopeOf(invocation));
  const groups = new Map<string, [Shelf, Map<string, Chosen>]>(
    options.lost ? [[nearest.folder, [nearest, new Map()]]] : [],
  );
  for (const name of options.lost ? nearest.lost.map(({ id }) => id) : args) {
    const shelf = options.lost ? nearest : await shelfFor(invocation, name, options.at);
    const chosen = await chooseVersion(invocation, shelf, name);
    groups.set(shelf.folder, [shelf, (groups.get(shelf.folder)?.[1] ?? new Map()).set(chosen.item.id, chosen)]);
  }
  return askingFirst(invocation, async (inner) => {
    const reports: Report[] = [];
    for (const [shelf, chosen] of groups.values()) reports.push(await restoreIn(inner, shelf, [...chosen.values()]));
    return asOneReport(reports);
  });
}
