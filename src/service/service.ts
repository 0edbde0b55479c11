import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { daemonPath, readDaemonState } from '../daemon/heartbeat.ts';
import { homeVariables } from '../daemon/homes.ts';
import { readText } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { Failure } from '../system/problem.ts';
import { launchd } from './launchd.ts';
import { launcherScript, type Program } from './launcher.ts';
import { type Manager, waitUntil } from './manager.ts';
import { systemd } from './systemd.ts';

const START_PATIENCE = 30_000;
/** The caches of npx, pnpm dlx, yarn dlx and bunx. */
const DISPOSABLE = /\/(_npx|dlx|dlx-[^/]*|bunx-[^/]*)\//;

export interface ServiceFile {
  path: string;
  text: string;
}

function managerOf(host: Host): Manager {
  if (host.platform === 'darwin') return launchd(host);
  if (host.platform !== 'win32') return systemd(host);
  throw new Failure({
    code: 'no-service-manager',
    message: 'skills-sync has no login service for Windows.',
    fix: 'Press Win+R, enter shell:startup, and add a shortcut there to `cmd /c start /min skills-sync watch`.',
  });
}

export function installedManager(host: Host): Manager | undefined {
  const manager = host.platform === 'win32' ? undefined : managerOf(host);
  return manager && existsSync(manager.file) ? manager : undefined;
}

/** Not in the state folder, which may be deleted, and the same in every shell. */
export function launcherPath(host: Host): string {
  return join(host.home, '.local', 'share', 'skills-sync', 'launch.sh');
}

/** A service reads no shell profile, so it is given what this shell knows. */
function serviceEnvironment(host: Host): Record<string, string> {
  const folders = (host.env.PATH ?? '').split(delimiter);
  const lasting = folders.filter((folder) => isAbsolute(folder) && !folder.includes('/node_modules/'));
  const PATH = [...new Set([...lasting, '/usr/bin', '/bin'])].join(delimiter);
  return { HOME: host.home, PATH, ...homeVariables(host) };
}

/** The files that `installService` writes: the unit or plist, then the launcher. */
export function serviceFiles(host: Host, program: Program): ServiceFile[] {
  const manager = managerOf(host);
  if (DISPOSABLE.test(program.cli)) {
    throw new Failure({
      code: 'disposable-install',
      path: program.cli,
      message: 'skills-sync is running from the cache of npx or the like, which may be emptied at any time.',
      fix: 'Install it for good, as its README shows, then run `skills-sync service install`.',
    });
  }
  const environment = serviceEnvironment(host);
  const [unwritable] = Object.entries(environment).find(([, value]) => /\p{Cc}/u.test(value)) ?? [];
  if (unwritable) {
    throw new Failure({
      code: 'unwritable-variable',
      path: manager.file,
      message: `${unwritable} holds a control character, which a service file cannot carry.`,
      fix: `Correct ${unwritable}, then run \`skills-sync service install\`.`,
    });
  }
  const blanks = manager.blanks(launcherPath(host), environment);
  const template = readFileSync(join(dirname(program.cli), '..', manager.template), 'utf8');
  return [
    { path: manager.file, text: template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => blanks[name] ?? '') },
    { path: launcherPath(host), text: launcherScript(program, daemonPath(host, 'stderr.log'), manager.giveUpStatus) },
  ];
}

/** What the service last printed before it ended, if anything. */
export function lastWords(host: Host): string {
  return (readText(daemonPath(host, 'stderr.log')) ?? '').trim().slice(0, 1000);
}

function checkCanStart(host: Host, manager: Manager): void {
  const unreachable = manager.unreachable();
  if (unreachable) throw unreachable;
  const { running, heartbeat } = readDaemonState(host);
  if (!running || heartbeat?.service) return;
  throw new Failure({
    code: 'daemon-running',
    message: `\`skills-sync watch\` is running as process ${heartbeat?.pid}, and only one daemon may run.`,
    fix: 'Stop it, then run the command again.',
  });
}

/** A manager reports success even for a program that dies at once, so only the daemon's own heartbeat counts. */
async function confirmStart(host: Host, start: () => Promise<void>, patience: number): Promise<number> {
  const before = readDaemonState(host).heartbeat?.startedAt;
  await start();
  let pid = 0;
  const isBeating = (): boolean => {
    const { running, heartbeat } = readDaemonState(host);
    pid = heartbeat?.pid ?? 0;
    return running && heartbeat?.service === true && heartbeat.startedAt !== before;
  };
  if (await waitUntil(isBeating, patience)) return pid;
  throw new Failure({
    code: 'service-not-started',
    message: `The service was started, but the daemon gave no heartbeat. ${lastWords(host)}`.trim(),
    fix: 'Run `skills-sync watch` in a terminal to see what stops it.',
  });
}

/** Returns the daemon's process id. A first install that fails leaves nothing behind. */
export async function installService(host: Host, program: Program, patience = START_PATIENCE): Promise<number> {
  const files = serviceFiles(host, program);
  const manager = managerOf(host);
  checkCanStart(host, manager);
  const isFirst = !installedManager(host);
  try {
    for (const { path, text } of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { mode: 0o644 });
    }
    return await confirmStart(host, () => manager.start(), patience);
  } catch (error) {
    if (isFirst) await uninstallService(host);
    throw error;
  }
}

export async function restartService(host: Host): Promise<number> {
  const manager = managerOf(host);
  if (!installedManager(host)) {
    const fix = 'Run `skills-sync service install`.';
    throw new Failure({ code: 'service-not-installed', message: 'The service is not installed.', fix });
  }
  checkCanStart(host, manager);
  return confirmStart(host, () => manager.restart(), START_PATIENCE);
}

/** Stops and removes the service, and returns the path of its file; undefined if none was installed. */
export async function uninstallService(host: Host): Promise<string | undefined> {
  const manager = installedManager(host);
  await manager?.remove(() => {
    rmSync(manager.file);
    rmSync(dirname(launcherPath(host)), { recursive: true, force: true });
  });
  const { running, heartbeat } = readDaemonState(host);
  if (running && heartbeat?.service) {
    throw new Failure({
      code: 'daemon-running',
      message: `The service's files are gone, but its daemon, process ${heartbeat.pid}, could not be stopped from here.`,
      fix: `Run \`kill ${heartbeat.pid}\`.`,
    });
  }
  if (manager && !running) rmSync(dirname(daemonPath(host, 'lock')), { recursive: true, force: true });
  return manager?.file;
}

export function canInstallService(host: Host, program: Program): boolean {
  return host.platform !== 'win32' && !DISPOSABLE.test(program.cli) && !managerOf(host).unreachable();
}
