import { Transaction } from '../../apply/transaction.ts';
import { commandIn } from '../../config/scope-flags.ts';
import { dropDrafts } from '../../sources/clashes.ts';
import { reconcile } from '../../sync/reconcile.ts';
import { isGone } from '../../system/files.ts';
import type { Host } from '../../system/host.ts';
import { Failure, ifPossible, UsageFailure } from '../../system/problem.ts';
import { plural, someOf } from '../../system/words.ts';
import type { Versioned } from '../../versions/catalog.ts';
import { earlierNames, forget, forgottenWith, tiedByRename } from '../../versions/forget.ts';
import { type Listing, listingBlob, readListings } from '../../versions/listing.ts';
import { Shelf } from '../../versions/shelf.ts';
import { heading } from '../changes.ts';
import { shelfFor } from '../chosen-version.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { firstOf } from '../screen.ts';
import { confirm } from '../terminal.ts';
import { fit, localTime, WIDTH } from '../text.ts';

const iso = (time: number): string => new Date(time).toISOString();
const minute = (time: string): string => localTime(time).slice(0, 16);

function listReport(shelf: Shelf, summary: string, rows: string[], json: object, closing: string[]): Report {
  const { scope } = shelf;
  const lines = firstOf(rows, (shown) => shown.map((row) => fit(row, WIDTH).trimEnd()));
  return { scope, json, lines: [heading(scope, summary), ...lines], problems: [], closing };
}

function changedPaths(listing: Listing, before: Listing): string[] {
  const [now, old] = [listing, before].map((one) => new Map(one.map((entry) => [entry[0], entry.join()])));
  return [...new Set([...listing, ...before].map(([path]) => path))].filter(
    (path) => now?.get(path) !== old?.get(path),
  );
}

async function itemReport(shelf: Shelf, item: Versioned): Promise<Report> {
  const { id } = item;
  const ids = item.versions.map(({ listing }) => listing);
  const listings = ifPossible(() => readListings(shelf.objects, ids));
  const now = (await shelf.now(item).catch((error) => (error instanceof Failure ? undefined : Promise.reject(error))))
    ?.listing;
  const current = now && listingBlob(now).id;
  const versions = item.versions.map(({ number, time, listing }, index) => {
    const [own, before] = [listings?.get(listing), listings?.get(ids[index + 1] ?? '')];
    const changed = own && before && changedPaths(own, before).filter(Boolean);
    return {
      number,
      time: iso(time),
      current: listing === current,
      files: own?.filter(([, kind]) => kind !== 'd').length,
      changed,
    };
  });
  const rows = versions.map(({ number, time, current, files, changed }) => {
    const what =
      files === undefined ? 'damaged' : changed ? `changed ${someOf(changed, 3)}`.trim() : plural(files, 'file');
    return `${String(number).padStart(4)}  ${minute(time)}  ${current ? '(as it is now) ' : ''}${what}`;
  });
  const unsaved =
    now?.length === 0 ? ' It is gone now.' : versions.some((one) => one.current) ? '' : ' It has changed since.';
  const other = versions.find((one) => !one.current)?.number;
  const hint = (verb: string): string => shelf.command(verb, id, '--at', String(other));
  const closing = other === undefined ? [] : [`Compare with ${hint('diff')}.`, `Go back with ${hint('restore')}.`];
  const summary = `${plural(versions.length, 'version')} of ${id}, newest first.${unsaved}`;
  return listReport(shelf, summary, rows, { id, path: item.path, versions }, closing);
}

function overview(host: Host, shelf: Shelf): Report {
  const lost = new Set(shelf.lost);
  const all = [...shelf.catalog.items.values()].filter(({ versions }) => versions.length > 0);
  if (all.length === 0) shelf.requireGit();
  const items = all
    .filter((item) => lost.has(item) || item.gone || (item.versions[0]?.number ?? 0) > 1)
    .map((item) => ({
      id: item.id,
      state: lost.has(item) ? 'lost' : item.gone ? 'removed' : 'changed',
      time: iso(item.gone?.time ?? (lost.has(item) ? Date.now() : item.seen)),
      versions: item.versions.length,
    }))
    .sort((a, b) => Number(b.state === 'lost') - Number(a.state === 'lost') || b.time.localeCompare(a.time));
  const rows = items.map(({ id, state, time }) => `  ${state.padEnd(7)}  ${minute(time)}  ${id}`);
  const [first] = items;
  const summary = `versions of ${plural(all.length, 'item')} are saved.${first ? '' : ' Nothing was lost or changed lately.'}`;
  const verb = first?.state === 'changed' ? 'versions' : 'restore';
  const closing = first
    ? [`${verb === 'restore' ? 'Bring one back' : 'See more'} with ${shelf.command(verb, first.id)}.`]
    : [];
  if (lost.size > 1)
    closing.push(`Bring back all that are lost with ${commandIn(host, shelf.scope, 'restore --lost')}.`);
  return listReport(shelf, summary, rows, { items }, closing);
}

/** A rename with an edit looks like a loss. Erasing on that guess could take the last version of something else. */
function sparedLines(shelf: Shelf, items: readonly Versioned[]): string[] {
  const lost = shelf.lost.filter((one) => !items.includes(one) && items.some(({ marker }) => marker === one.marker));
  const spared = [...new Set([...tiedByRename(items, [...shelf.catalog.items.values()]), ...lost])].map(({ id }) => id);
  if (spared[0] === undefined) return [];
  const command = shelf.command('versions', spared[0], '--forget');
  return [`The versions of ${someOf(spared)} stay. If that was this item under another name, also run ${command}.`];
}

async function forgetItem(invocation: Invocation, shelf: Shelf, item: Versioned): Promise<Report> {
  const { host, interactive, options } = invocation;
  const { scope } = shelf;
  const all = [...shelf.catalog.items.values()];
  const [own, earlier] = [forgottenWith(item, all), earlierNames(item, all)];
  const items = [...own, ...earlier];
  const spared = sparedLines(shelf, items);
  const forgotten = items.map(({ id }) => id);
  const formerly = earlier.length > 0 ? ` (earlier named ${earlier.map(({ id }) => id).join(', ')})` : '';
  const what = `every version of ${someOf(own.map(({ id }) => id))}${formerly}`;
  const said = (text: string, json: object): Report => ({ scope, json, lines: [heading(scope, text)], problems: [] });
  if (options.dryRun) return { ...said(`would erase ${what}.`, { dryRun: true, forgotten }), closing: spared };
  if (interactive && !options.yes && !(await confirm(`Erase ${what}? This cannot be undone.`, false)))
    return { ...said('nothing changed.', { forgotten: [] }), unsettled: true };

  // An outdated copy would go to the history at the next sync, with what is to be erased.
  const { problems } = await reconcile(host, scope, requestOf(invocation));
  const transaction = await Transaction.open(host, scope, requestOf(invocation));
  try {
    await forget(host, shelf.objects, items);
    for (const { id } of [item, ...earlier]) dropDrafts(host, scope, id);
  } finally {
    transaction.close();
  }
  return {
    ...said(`erased ${what}, from the history too.`, { dryRun: false, forgotten }),
    problems: problems.filter(({ code, skill }) => code !== 'item-lost' && skill === item.id),
    closing: [...spared, ...(isGone(item.path) ? [] : [`The next sync saves what ${item.path} holds now.`])],
  };
}

export async function run(invocation: Invocation<{ forget?: boolean }>): Promise<Report> {
  const { host, args, options } = invocation;
  const [name] = args;
  if (name === undefined) {
    if (!options.forget) return overview(host, new Shelf(host, scopeOf(invocation)));
    const fix = 'Name one, as in `skills-sync versions pdf --forget`.';
    throw new UsageFailure({ code: 'bad-option', message: '--forget needs an item.', fix });
  }
  const shelf = await shelfFor(invocation, name);
  if (!options.forget) return itemReport(shelf, shelf.require(name));
  return forgetItem(invocation, shelf, shelf.find(name) ?? shelf.require(name));
}
