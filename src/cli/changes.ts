import { dirname, sep } from 'node:path';
import type { Scope } from '../config/scope.ts';
import type { Action, EntryChange } from '../plan/action.ts';
import { partsOf } from '../plan/action.ts';
import type { Outcome } from '../sync/request.ts';
import { type Host, stateFolder } from '../system/host.ts';
import { isInside, portablePath } from '../system/paths.ts';
import { hasErrors } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import type { Report } from './command.ts';
import { type Line, styled, wrap } from './text.ts';

/** One change as --json shows it. */
export interface ListedChange {
  action: string;
  path: string;
  from?: string;
  skill?: string;
  tool?: string;
}

export function changesOf(actions: readonly Action[]): ListedChange[] {
  const changes: ListedChange[] = [];
  for (const action of actions) {
    const { path } = action;
    const from = action.op === 'move' ? action.from : undefined;
    let last: Action | EntryChange | undefined;
    for (const part of action.op === 'edit' && action.exactly ? [action] : partsOf(action)) {
      if (part.verb !== last?.verb || part.subject !== last.subject)
        changes.push({ action: part.verb, path, from, skill: part.subject, tool: part.tool });
      last = part;
    }
  }
  return changes;
}

export function scopeName({ kind, root }: Scope): string {
  return kind === 'user' ? 'User scope' : `Project ${root}`;
}

export function heading(scope: Scope, text: string): Line {
  return [styled('bold', `${scopeName(scope)}:`), ` ${text}`];
}

/** Like changes share a line, so that a thousand skills take no more room than five. */
export function changeLines(scope: Scope, changes: readonly ListedChange[], home: string): Line[] {
  const short = (path: string): string => {
    if (scope.kind === 'project' && isInside(path, scope.root)) return portablePath(scope.root, path) || '.';
    return isInside(path, home) ? `~/${portablePath(home, path)}` : path;
  };
  const groups = new Map<string, Set<string>>();
  for (const { action, path, from, skill } of changes) {
    const place = skill !== undefined && path.endsWith(sep + skill) ? path.slice(0, -skill.length - 1) : path;
    const key = from ? `${action}\0${dirname(from)}\0${dirname(path)}` : `${action}\0${place}`;
    const skills = groups.get(key) ?? new Set();
    groups.set(key, skill === undefined ? skills : skills.add(skill));
  }
  const width = Math.max(...[...groups.keys()].map((key) => key.indexOf('\0')));
  return [...groups].flatMap(([key, skills]) => {
    const [verb = '', ...folders] = key.split('\0');
    const where = folders.map(short).join(' → ');
    const text = skills.size === 0 ? where : `${where}: ${someOf([...skills])}`;
    return wrap(text, ' '.repeat(width + 4)).map((line, index) =>
      index > 0 ? line : [styled('cyan', `  ${verb}`), line.slice(verb.length + 2)],
    );
  });
}

/** Changes to our own records are no news to anyone. */
export function withoutOwnRecords(host: Host, actions: readonly Action[]): Action[] {
  const folder = stateFolder(host);
  return actions.filter(({ path }) => !isInside(path, folder));
}

/** The report of any command that ends in a reconcile. */
export function outcomeReport(outcome: Outcome, dryRun: boolean | undefined): Report {
  const { survey, problems, run } = outcome;
  const { scope, store, site } = survey;
  const listed = changesOf(withoutOwnRecords(site.host, outcome.changes));
  const skills = plural(store.skills.length, 'skill');
  const count = plural(listed.length, 'change');
  const calm = hasErrors(problems) ? `${skills}, nothing changed.` : `${skills}, in sync.`;
  const summary = listed.length === 0 ? calm : dryRun ? `${skills}, ${count} to make.` : `${skills}, ${count} made.`;
  return {
    scope,
    json: { store: store.path, dryRun: dryRun === true, run, changes: listed },
    lines: [heading(scope, summary), ...changeLines(scope, listed, site.host.home)],
    problems,
  };
}

/** Several scopes' reports as one. */
export function joinReports(reports: Report[]): Report {
  return {
    json: { scopes: reports.map(({ scope, json }) => ({ scope: scope?.kind, root: scope?.root, ...json })) },
    lines: reports.flatMap(({ lines }) => lines),
    problems: reports.flatMap(({ problems }) => problems),
    unsettled: reports.some(({ unsettled }) => unsettled),
    closing: reports.flatMap(({ closing = [] }) => closing),
  };
}

/** For a command that nearly always concerns one scope, and then reports as if there were no others. */
export function asOneReport(reports: Report[]): Report {
  return reports.length === 1 && reports[0] ? reports[0] : joinReports(reports);
}
