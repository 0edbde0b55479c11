import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { findScope } from '../config/scope.ts';
import { recogniseHome, recogniseProject, rememberProject } from '../sync/renames.ts';
import { refuseWrites } from '../system/files.ts';
import { foreignHome } from '../system/foreign-home.ts';
import type { Host } from '../system/host.ts';
import { realPath } from '../system/paths.ts';
import { hasErrors, ifPossible, toProblem, UnknownItem, UsageFailure } from '../system/problem.ts';
import { withoutCredentials } from '../system/secrets.ts';
import type { CommandSpec, CommonOptions, Invocation, Report } from './command.ts';
import { SYNC } from './commands.ts';
import { problemLines, tidyProblems } from './problems.ts';
import type { SyncLine } from './receipts.ts';
import { isTerminal, STDERR, STDOUT, write } from './streams.ts';
import { clearProgress, printResult, resultText, showEverything } from './terminal.ts';
import { neutralise } from './text.ts';

function readHost(folder = '.'): Host {
  if (folder !== '.' && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageFailure({
      code: 'bad-option',
      path: resolve(folder),
      message: 'There is no such folder.',
      fix: 'Give -C a folder that exists.',
    });
  }
  return { home: realPath(homedir()), cwd: realpathSync.native(folder), env: process.env, platform: process.platform };
}

function jsonText({ scope, json, problems }: Report): string {
  const document = { version: 1, scope: scope?.kind, root: scope?.root, ...json, problems: tidyProblems(problems) };
  return `${neutralise(JSON.stringify(document, null, 2), '\n')}\n`;
}

export function printJson(report: Report): void {
  write(STDOUT, jsonText(report));
}

function present(host: Host, report: Report, json: boolean | undefined): void {
  clearProgress();
  if (json) return printJson(report);
  printResult(host, [
    [STDOUT, report.lines],
    [report.problemsAreResult ? STDOUT : STDERR, problemLines(tidyProblems(report.problems), host.home)],
    [STDOUT, report.closing ?? []],
  ]);
}

/** The command as typed, without what only shaped its output. Credentials in a URL never reach the history. */
function labelOf(argv: readonly string[]): string {
  const words = argv.filter(
    (word, index) => !['--json', '--verbose', '--yes', '-y', '-C'].includes(word) && argv[index - 1] !== '-C',
  );
  return words.map(withoutCredentials).join(' ');
}

/** The project that a command here may act on, or make. */
function projectAround({ host, options }: Invocation): string | undefined {
  const scope = ifPossible(() => findScope(host, options.project ? 'project' : 'new'));
  return scope?.kind === 'project' ? scope.root : undefined;
}

interface CommandLine {
  spec: CommandSpec;
  argv: readonly string[];
  args: string[];
  options: CommonOptions & { C?: string; check?: boolean };
}

const mayWrite = ({ spec, options }: CommandLine): boolean => !!spec.writes && !options.dryRun && !options.check;

async function carryOut(line: CommandLine): Promise<Report> {
  const { spec, argv, args, options } = line;
  const host = readHost(options.C);
  const invocation: Invocation = {
    host,
    args,
    options,
    label: labelOf(argv),
    get interactive() {
      return !options.json && isTerminal(0) && isTerminal(STDOUT);
    },
  };
  const refusal = foreignHome(host);
  if (refusal) refuseWrites(refusal);
  // A command that only reads may run where a home is merely mounted, as in a container.
  else if (mayWrite(line)) await recogniseHome(host);
  const project = refusal ? undefined : projectAround(invocation);
  if (project) await recogniseProject(host, project);
  const report = await (await spec.load()).run(invocation as Invocation<never>);
  if (project) rememberProject(host, project);
  return report;
}

/** A command that may write also leaves a receipt where it can, so that a sync with nothing to do is quick. */
async function carryOutWithReceipts(host: Host, line: CommandLine): Promise<Report> {
  const { syncForReceipt, withFirstReceipt } = await import('./receipts.ts');
  const syncLine: CommandLine = line.spec === SYNC ? line : { spec: SYNC, argv: ['sync'], args: [], options: {} };
  const { argv, options } = syncLine;
  const sync: SyncLine = {
    argv,
    run: () => carryOut(syncLine),
    outputOf: (report) => (options.json ? jsonText(report) : resultText(host, report.lines, options.verbose)),
  };
  return withFirstReceipt(host, sync, () => (line.spec === SYNC ? syncForReceipt(host, sync) : carryOut(line)));
}

/** Runs a parsed command, prints its report and returns its exit code. */
export async function execute(spec: CommandSpec, command: Command, argv: readonly string[]): Promise<number> {
  const options = command.optsWithGlobals<CommandLine['options']>();
  let host: Host = { home: '\0', cwd: '', env: process.env, platform: process.platform };
  try {
    if (options.verbose) showEverything();
    host = readHost(options.C);
    if (options.global && options.project)
      throw new UsageFailure({
        code: 'bad-option',
        message: '--global and --project exclude each other.',
        fix: 'Give one of them.',
      });
    const line = { spec, argv, args: command.args, options };
    const report = await (mayWrite(line) ? carryOutWithReceipts(host, line) : carryOut(line));
    if (report.isWhole) showEverything();
    if (!report.streamed) present(host, report, options.json);
    if (report.afterwards) present(host, await report.afterwards(), false);
    return hasErrors(report.problems) || report.unsettled ? 1 : 0;
  } catch (error) {
    let problem = toProblem(error, (error as NodeJS.ErrnoException).path ?? '');
    if (error instanceof UnknownItem) {
      const { explainUnknown } = await import('./unknown-item.ts');
      problem = await explainUnknown(host, error, command, argv).catch(() => problem);
    }
    if (options.json) present(host, { json: {}, lines: [], problems: [problem] }, true);
    present(host, { json: {}, lines: [], problems: [problem] }, false);
    return error instanceof UsageFailure ? 2 : 1;
  }
}
