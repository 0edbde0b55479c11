import { setFlagsFromString } from 'node:v8';
import { runDaemon } from '../../daemon/daemon.ts';
import { daemonPath } from '../../daemon/heartbeat.ts';
import { supervise } from '../../platform/login/supervisor.ts';
import { recogniseHome } from '../../sync/renames.ts';
import type { Invocation, Report } from '../command.ts';
import { printRecord, runningProgram, stopSignal } from '../daemon.ts';

export async function run({
  host,
  options,
}: Invocation<{ verbose?: boolean; service?: boolean; supervise?: boolean }>): Promise<Report> {
  const { verbose = false, service = false, json } = options;
  // V8 would keep the heap at the size of the busiest moment: nearly twice the memory, for a process that mostly sleeps.
  setFlagsFromString('--optimize-for-size');
  setFlagsFromString('--semi-space-growth-factor=1');
  // The optimising compiler and the collector's helper threads cost such a process more time and memory than they save.
  setFlagsFromString('--no-opt');
  setFlagsFromString('--no-parallel-scavenge');
  // The daemon outlives the folder that it was started in, and must not keep that disk from being unmounted.
  const program = runningProgram().cli;
  process.chdir(host.home);
  await recogniseHome(host);
  if (options.supervise) await supervise(host, (recorded) => daemonPath(recorded, 'stderr.log'));
  else
    await runDaemon(host, {
      program,
      service,
      verbose,
      signal: stopSignal(),
      show: (record) => printRecord(host, record, json),
    });
  return { json: {}, lines: [], problems: [], streamed: true };
}
