import { lockPath, projectScope, type Scope, userScope } from '../config/scope.ts';
import { hasConflictMarkers } from '../git/conflict-markers.ts';
import type { Proposer } from '../observe/proposal.ts';
import { knownScopes } from '../state/state.ts';
import { reconcile } from '../sync/reconcile.ts';
import { followProject } from '../sync/renames.ts';
import type { Outcome } from '../sync/request.ts';
import { isGone, readText } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { ifPossible, toProblem } from '../system/problem.ts';
import { joinReports, outcomeReport } from './changes.ts';
import type { Invocation, Report } from './command.ts';
import { requestOf } from './invocation.ts';
import { failedReport, type PackageReport } from './packages.ts';

export type SyncInvocation = Invocation<{
  check?: boolean;
  strict?: boolean;
  staged?: boolean;
  prune?: boolean;
  all?: boolean;
}>;

/** Pins that cannot be merged stop no mirror. */
const mergingLock: Proposer = async ({ setup: { site, scope } }) => {
  try {
    return { actions: (await import('../sources/lock-edits.ts')).lockMerge(site.host, scope) };
  } catch (error) {
    return { problems: [toProblem(error, lockPath(scope))] };
  }
};

/** Also merges a lock in which git has left conflict markers. */
export function syncScope(invocation: SyncInvocation, scope: Scope): Promise<Outcome> {
  const { check, prune, dryRun } = invocation.options;
  const steps = hasConflictMarkers(ifPossible(() => readText(lockPath(scope)))) ? [mergingLock] : [];
  return reconcile(invocation.host, scope, { ...requestOf(invocation), steps, prune, dryRun: dryRun || check });
}

export function syncReport(outcome: Outcome, dryRun: boolean | undefined): PackageReport & { scope: Scope } {
  const { scope, store } = outcome.survey;
  return {
    ...outcomeReport(outcome, dryRun),
    scope,
    skills: store.skills.length,
    isQuiet: outcome.changes.length === 0,
  };
}

/** The user scope, and the projects that were synced on this machine and are still there. */
export async function everyScope(host: Host): Promise<Scope[]> {
  for (const { kind, root } of knownScopes(host)) if (kind === 'project') await followProject(host, root);
  const projects = knownScopes(host).filter(({ kind, root }) => kind === 'project' && !isGone(`${root}/.agents`));
  return [userScope(host), ...projects.map(({ root }) => projectScope(host, root))];
}

/** One report for each scope, but for the packages that were dealt with under their root. */
export async function acrossScopes(
  scopes: Scope[],
  work: (scope: Scope, covered: Set<string>) => Promise<Report>,
): Promise<Report> {
  const covered = new Set<string>();
  const reports: Report[] = [];
  const order = ({ kind, root }: Scope): string => (kind === 'user' ? '' : root);
  for (const scope of scopes.toSorted((a, b) => (order(a) < order(b) ? -1 : 1))) {
    if (covered.has(scope.root)) continue;
    covered.add(scope.root);
    reports.push(await work(scope, covered).catch((error) => failedReport(scope, error)));
  }
  return joinReports(reports);
}
