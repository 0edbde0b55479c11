import { existsSync } from 'node:fs';
import { readDaemonState } from '../daemon/heartbeat.ts';
import { daemonProblems } from '../daemon/report.ts';
import type { Host } from '../system/host.ts';
import type { Problem } from '../system/problem.ts';
import { attempt, type Manager } from './manager.ts';
import { installedManager, lastWords, launcherPath } from './service.ts';

const REINSTALL = 'Run `skills-sync service install`.';

function serviceProblem(host: Host, manager: Manager, running: boolean): Problem | undefined {
  const launcher = launcherPath(host);
  const check = existsSync(launcher)
    ? attempt(host, '/bin/sh', launcher, '--check')
    : { ok: false, output: 'Its launcher is gone.' };
  if (!check.ok) {
    const message = `The service cannot start. ${check.output}`;
    return { code: 'service-broken', severity: 'error', path: launcher, message, fix: REINSTALL };
  }
  const path = manager.file;
  const unreachable = manager.unreachable();
  if (unreachable) return running ? undefined : { ...unreachable.problem, severity: 'warning', path };
  if (!manager.startsAtLogin()) {
    const message = 'The service is installed, but does not start at login.';
    return { code: 'service-disabled', severity: 'warning', path, message, fix: REINSTALL };
  }
  if (running) return undefined;
  const message = `The service is installed, but the daemon is not running. ${lastWords(host)}`.trim();
  return { code: 'service-stopped', severity: 'error', path, message, fix: 'Run `skills-sync service restart`.' };
}

/** What is wrong with the login service and the daemon. Having neither is no problem. */
export function serviceHealth(host: Host): Problem[] {
  const state = readDaemonState(host);
  const manager = installedManager(host);
  const problem = manager && serviceProblem(host, manager, state.running);
  return [...(problem ? [problem] : []), ...daemonProblems(host, state)];
}
