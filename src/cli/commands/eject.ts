import { basename } from 'node:path';
import type { Scope } from '../../config/scope.ts';
import type { Ejection } from '../../eject/eject.ts';
import { ejectAll, previewAll } from '../../eject/packages.ts';
import { packagesOf } from '../../operations/packages.ts';
import { readJournal, savedPath } from '../../state/journal.ts';
import { readRun } from '../../state/runs.ts';
import { hasErrors } from '../../system/problem.ts';
import { plural } from '../../system/words.ts';
import { changeLines, changesOf, heading } from '../changes.ts';
import type { Invocation, Report } from '../command.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { firstOf } from '../screen.ts';
import { STDOUT } from '../streams.ts';
import { confirm, print } from '../terminal.ts';
import { type Line, wrap } from '../text.ts';

/** The history gives what it saved only numbers as names, so each is shown with the place that it came from. */
function keptLines(folder: string): Line[][] {
  if (basename(folder) === 'versions')
    return [[`  ${folder}`, '    Only skills-sync can read these. `skills-sync versions` lists them.']];
  const saved = readRun(folder)?.saved ?? [];
  if (saved.length === 0) return [[`  ${folder}`]];
  const { steps } = readJournal(folder);
  const edits = new Set(steps.flatMap(({ op, number }) => (op === 'edit' ? savedPath(folder, number) : [])));
  return saved.map(({ from, at }) => [`  ${at}`, `    ${edits.has(at) ? 'notes on an edit of' : 'from'} ${from}`]);
}

function reportOf({ host, options }: Invocation, scope: Scope, ejection: Ejection, summary: string): Report {
  const { problems, kept, service, done } = ejection;
  const changes = changesOf(ejection.changes);
  const after = [
    `Keep ${scope.kind === 'user' ? '~/' : ''}.agents, which the tools still read. Your config and their switches stay too.`,
    ...(scope.checkout && changes.length > 0
      ? ['Commit after `git add -A`, or git takes the new folders for deletions.']
      : []),
    'To start again, run `skills-sync sync`.',
  ].join(' ');
  return {
    scope,
    json: { dryRun: options.dryRun === true, ejected: done, changes: changes, kept, service },
    lines: [
      heading(scope, summary),
      ...changeLines(scope, changes, host.home),
      ...(service
        ? [`${done ? 'Removed the service' : 'The service goes too'}, as no other scope needs it: ${service}`]
        : []),
      ...(kept.length > 0
        ? [
            'Earlier content of your files stays here. Delete it once you miss nothing:',
            ...firstOf(kept.flatMap(keptLines), (shown) => shown.flat()),
          ]
        : []),
    ],
    problems,
    closing: done ? wrap(after, '') : [],
  };
}

export async function run(invocation: Invocation): Promise<Report> {
  const { host, options } = invocation;
  const scope = scopeOf(invocation);
  const packages = await packagesOf(host, scope, { dryRun: true });
  // The root goes last, so that it is still managed if a package fails.
  const scopes = [...packages, scope];
  const more = packages.length > 0 ? ` and in ${plural(packages.length, 'package')}` : '';
  const isPlanShown = options.dryRun || !options.yes;
  if (isPlanShown) {
    const summary = `ejecting ends all syncing here${more}, and \`undo\` with it.`;
    const preview = reportOf(invocation, scope, await previewAll(host, scopes), summary);
    if (options.dryRun || hasErrors(preview.problems)) return preview;
    if (!invocation.interactive)
      return { ...preview, unsettled: true, closing: ['Nothing was changed. To go ahead, add --yes.'] };
    print(host, STDOUT, preview.lines);
    if (!(await confirm('Eject?', false)))
      return { scope, json: {}, lines: [heading(scope, 'nothing changed.')], problems: [] };
  }
  const ejection = await ejectAll(host, scopes, requestOf(invocation));
  const done = more ? `ejected here${more}.` : 'ejected.';
  const report = reportOf(invocation, scope, ejection, ejection.done ? done : 'not ejected; it is still managed.');
  return isPlanShown && ejection.done ? { ...report, lines: [heading(scope, done)] } : report;
}
