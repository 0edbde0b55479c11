import { loadLayers } from '../config/layers.ts';
import { userScope } from '../config/scope.ts';
import { surveyUnadopted } from '../kinds/skills/candidates.ts';
import { type Exchanged, type ExchangeOptions, exchange, stayingProblems } from '../remote/exchange.ts';
import { remoteOf } from '../remote/settings.ts';
import { withScratch } from '../sources/scratch.ts';
import { parseSource } from '../sources/spec.ts';
import { groupBy } from '../system/group.ts';
import { type Problem, UsageFailure } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import { outcomeReport } from './changes.ts';
import type { Invocation, Report } from './command.ts';
import { requestOf } from './invocation.ts';
import { progressOf } from './source-session.ts';
import { STDOUT } from './streams.ts';
import { confirm, print } from './terminal.ts';
import { type Line, wrap } from './text.ts';

type Asked = Pick<ExchangeOptions, 'action' | 'choice' | 'laterSteps'> &
  Pick<ExchangeOptions['request'], 'prune' | 'steps'> & { url?: string };

function sentLines({ sent }: Exchanged, dryRun?: boolean): Line[] {
  if (sent.length === 0) return ['Nothing to push.'];
  const lines = [...groupBy(sent, ({ change }) => change)].flatMap(([change, items]) =>
    wrap(`${change}: ${someOf([...new Set(items.map(({ id }) => id))], 10)}`, '  '),
  );
  return [`${dryRun ? 'Would push' : 'Pushed'} ${plural(sent.length, 'change')}:`, ...lines];
}

function unadoptedLines({ outcome: { survey, caches } }: Exchanged, action: Asked['action']): Line[] {
  const names = surveyUnadopted(survey, caches.trees).unadopted.flatMap(([first]) => first?.id ?? []);
  if (names.length === 0) return [];
  const result = action === 'push' ? 'they were not pushed' : 'a push would leave them out';
  return wrap(
    `These skills are not in the store, so ${result}: ${someOf(names)}. Move them there with \`skills-sync adopt --global\`.`,
    '',
  );
}

/** A loss that has just been pushed is no longer this machine's alone. */
function withPushedLosses(problem: Problem, { sent }: Exchanged): Problem {
  const { code, skill, message } = problem;
  const isPushed = code === 'item-lost' && sent.some(({ id, change }) => change === 'remove' && id === (skill ?? id));
  return isPushed
    ? { ...problem, message: `${message} Your other machines will follow, unless you push it again.` }
    : problem;
}

/** Runs `push`, `pull`, `init --from` or the `resolve` of their clash. Without a `url`, the config names the remote. */
export async function exchangeReport(invocation: Invocation, { url, prune, steps, ...given }: Asked): Promise<Report> {
  const { host, options, interactive } = invocation;
  const scope = userScope(host);
  if (options.project) {
    const message = 'Only the user scope has a remote. A project travels with its own repository.';
    throw new UsageFailure({ code: 'bad-option', message, fix: 'Leave out --project.' });
  }
  const address = url ?? remoteOf(await loadLayers(host, scope)).url;
  if (address === undefined) {
    const fix =
      'Run `skills-sync push <url>` on your first machine, and `skills-sync init --from <url>` on the others.';
    throw new UsageFailure({ code: 'no-remote', path: scope.configFile.path, message: 'No remote is set.', fix });
  }
  const remote = parseSource(url === undefined ? { ...host, cwd: host.home } : host, address);
  const request = { ...requestOf(invocation), prune, steps };
  const wish: ExchangeOptions = {
    ...given,
    remote,
    request,
    savesUrl: url !== undefined,
    allowsOutsidePaths: options.yes,
  };
  const setting = { host, interactive, progress: progressOf(invocation) };
  const exchanged = await withScratch(setting, async (scratch) => {
    const first = await exchange(scratch, wish);
    const questions = first.outcome.problems.filter(({ code }) => code === 'remote-reaches-out');
    if (!interactive || options.dryRun || questions.length === 0) return first;
    print(
      host,
      STDOUT,
      questions.flatMap(({ message }) => wrap(message, '')),
    );
    if (!(await confirm('Take it?'))) return first;
    const second = await exchange(scratch, { ...wish, allowsOutsidePaths: true });
    second.outcome.changes.unshift(...first.outcome.changes);
    return { ...second, sent: [...first.sent, ...second.sent] };
  });
  const { outcome, sent, staying } = exchanged;
  const report = outcomeReport(outcome, options.dryRun);
  return {
    ...report,
    json: { ...report.json, remote: remote.source, pushed: sent, notPushed: staying },
    lines: [...report.lines, ...(given.action === 'push' ? sentLines(exchanged, options.dryRun) : [])],
    closing: given.action === 'pull' ? [] : unadoptedLines(exchanged, given.action),
    problems: [
      ...report.problems.map((problem) => (options.dryRun ? problem : withPushedLosses(problem, exchanged))),
      ...stayingProblems(exchanged, remote.source),
    ],
  };
}
