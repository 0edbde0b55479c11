import { runDaemon } from '../../daemon/daemon.ts';
import type { Invocation, Report } from '../command.ts';
import { printRecord, runningProgram, stopSignal } from '../daemon.ts';

export async function run({ host, options }: Invocation<{ verbose?: boolean; service?: boolean }>): Promise<Report> {
  const { verbose = false, service = false, json } = options;
  // The daemon outlives the folder that it was started in, and must not keep that disk from being unmounted.
  const program = runningProgram().cli;
  process.chdir(host.home);
  await runDaemon(host, {
    program,
    service,
    verbose,
    signal: stopSignal(),
    show: (record) => printRecord(host, record, json),
  });
  return { json: {}, lines: [], problems: [], streamed: true };
}
