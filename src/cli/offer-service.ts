import { readDaemonState } from '../daemon/heartbeat.ts';
import { canInstallService, installedManager } from '../service/service.ts';
import { toProblem } from '../system/problem.ts';
import type { Invocation, Report } from './command.ts';
import { install } from './commands/service.ts';
import { runningProgram } from './daemon.ts';
import { confirm } from './terminal.ts';

/** Asks, where the answer could be acted on. A failure is a warning: the command that offers has done its work. */
export async function offerService(invocation: Invocation): Promise<Report> {
  const { host } = invocation;
  const isWanted =
    !installedManager(host) &&
    !readDaemonState(host).running &&
    canInstallService(host, runningProgram()) &&
    (await confirm('Start the daemon at login, so that drift is repaired by itself?', false));
  try {
    return isWanted ? await install(invocation) : { json: {}, lines: [], problems: [] };
  } catch (error) {
    return { json: {}, lines: [], problems: [{ ...toProblem(error, ''), severity: 'warning' }] };
  }
}
