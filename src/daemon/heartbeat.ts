import { join } from 'node:path';
import { type Host, stateFolder } from '../system/host.ts';
import { lockHolder } from '../system/lock.ts';
import type { Problem } from '../system/problem.ts';
import { readStored, writeStored } from '../system/stored.ts';

export interface ScopeReport {
  lastRepair?: { at: string; summary: string };
  /** Changes that `sync` would make and the daemon does not, and why. */
  held: Problem[];
}

/** What the daemon tells other commands about itself. It outlives the process. */
export interface Heartbeat {
  pid: number;
  startedAt: string;
  /** On the system's monotonic clock, which the daemon's timers follow through sleep and clock changes. */
  overdueAt: number;
  /** Started by the login service. */
  service: boolean;
  /** The variables that decide where it finds the tools' folders. */
  homes: Record<string, string>;
  /** Troubles of the daemon as a whole, such as the watch limit. */
  problems: Problem[];
  /** By the scope's root. */
  scopes: Record<string, ScopeReport>;
}

export interface DaemonState {
  running: boolean;
  /** Running, but it has missed its rescans. */
  stalled: boolean;
  heartbeat?: Heartbeat;
}

export function daemonPath(host: Host, name: 'lock' | 'heartbeat.json' | 'daemon.log' | 'stderr.log'): string {
  return join(stateFolder(host), 'daemon', name);
}

export function monotonicNow(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

export function writeHeartbeat(host: Host, heartbeat: Heartbeat): void {
  writeStored(daemonPath(host, 'heartbeat.json'), heartbeat);
}

export function readDaemonState(host: Host): DaemonState {
  const { data: heartbeat } = readStored<Heartbeat>(
    daemonPath(host, 'heartbeat.json'),
    ({ problems, homes, scopes }) =>
      Array.isArray(problems) && Boolean(homes) && Object.values(scopes).every(({ held }) => Array.isArray(held)),
  );
  const running = heartbeat !== undefined && lockHolder(daemonPath(host, 'lock')) === heartbeat.pid;
  return { running, stalled: running && monotonicNow() > heartbeat.overdueAt, heartbeat };
}
