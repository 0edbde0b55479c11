import type { Scope } from '../config/scope.ts';
import { type Adoptable, nounOf, type Tally } from '../kinds/adoption.ts';
import type { Outcome } from '../sync/request.ts';
import { groupBy } from '../system/group.ts';
import { isInside, portablePath } from '../system/paths.ts';
import type { Problem } from '../system/problem.ts';
import { plural, someOf } from '../system/words.ts';
import { heading, outcomeReport } from './changes.ts';
import type { Invocation, Report } from './command.ts';
import { withheldLines } from './left-off.ts';
import { tidyProblems } from './problems.ts';
import { firstOf, moreLine, orBriefly } from './screen.ts';
import { STDOUT } from './streams.ts';
import { beforeQuestion, print } from './terminal.ts';
import { fit, type Line, namesWithin, shortenHome, styled, WIDTH, wrap } from './text.ts';

const SCREEN_LINES = 24;
/** The command, two headings, and the frame of the question. */
const FRAME_LINES = 8;

const counted = ({ kind, taken }: Tally): string => plural(taken.length, nounOf(kind));

function shortener({ kind, root }: Scope, home: string): (text: string) => string {
  const inProject = (text: string): string =>
    isInside(text, root) ? portablePath(root, text) || '.' : text.replaceAll(`${root}/`, '');
  return (text) => shortenHome(kind === 'project' ? inProject(text) : text, home);
}

const causeOf = ({ message }: Problem): string => message.replace(/^It stays where it is: /, '');

/** Shows what was found, counted by kind, and the risks. Returns the kinds to take, or undefined to stop. */
export async function chooseKinds(rehearsal: Outcome, tallies: readonly Tally[]): Promise<Adoptable[] | undefined> {
  const { scope, site } = rehearsal.survey;
  const short = shortener(scope, site.host.home);
  const offered = tallies.filter(({ taken }) => taken.length > 0);
  const left = tallies.flatMap((tally) => tally.left);
  const risks = tidyProblems([...left, ...rehearsal.problems.filter(({ severity }) => severity !== 'note')]);
  const room = SCREEN_LINES - FRAME_LINES - offered.length - 1;
  const isLeft = ({ path, message }: Problem): boolean =>
    left.some((one) => one.path === path && one.message === message);
  const told = risks.map((risk) => [
    styled('yellow', fit(`  ${isLeft(risk) ? 'stays' : 'risk'}: ${short(risk.path)}`, WIDTH - 1).trimEnd()),
    ...wrap(short(causeOf(risk)), '    '),
  ]);
  const shown = told.filter((_, index) => index === 0 || told.slice(0, index + 1).flat().length <= room);
  const more = `  …and ${told.length - shown.length} more, which \`skills-sync adopt --all --dry-run --verbose\` shows.`;
  const total = offered.reduce((sum, { taken }) => sum + taken.length, left.length);
  print(site.host, STDOUT, [
    heading(scope, `found ${plural(total, 'item')}${left.length > 0 ? `, of which ${left.length} will stay` : ''}.`),
    ...shown.flat(),
    ...(shown.length < told.length ? [more] : []),
    'What you choose is shared among your tools. The history saves the originals.',
  ]);
  beforeQuestion();
  const prompts = await import('@clack/prompts');
  const answer = await prompts.multiselect({
    message: 'Go ahead? `skills-sync undo` takes all of it back.',
    options: offered.map((tally) => ({
      value: tally.kind,
      // The answer is echoed as one sentence of the labels, so the names are only a hint.
      label: counted(tally),
      hint: fit(namesWithin(tally.taken, WIDTH - 31), WIDTH - 31).trimEnd(),
    })),
    initialValues: offered.map(({ kind }) => kind),
    required: false,
  });
  if (prompts.isCancel(answer)) return undefined;
  // A kind of which nothing can move is still tried, so that the result says why.
  return tallies.flatMap(({ kind, taken }) => (taken.length === 0 || answer.includes(kind) ? kind : []));
}

/** Things that stay for the same reason share a paragraph. */
function leftLines(left: readonly Problem[], short: (text: string) => string): Line[] {
  const paragraph = (alike: Problem[], most: number): Line[] => {
    const [first] = alike as [Problem];
    const places = alike.map(({ path, line }) => short(path) + (line === undefined ? '' : `:${line}`));
    // An error has been shown in full already.
    const reason = first.severity === 'error' ? 'see the error above.' : `${short(causeOf(first))} ${first.fix}`;
    return wrap(`${someOf([...new Set(places)], most)}: ${reason}`, '    ', '  ');
  };
  const groups = [...groupBy(left, ({ severity, message }) => (severity === 'error' ? severity : message)).values()];
  return firstOf(
    groups,
    (shown) => shown.flatMap((alike) => orBriefly(paragraph(alike, Infinity), paragraph(alike, 2))),
    (rest) => moreLine(`${rest.flat().length} more`),
  );
}

export const talliesJson = (tallies: readonly Tally[]): object => ({
  adopted: Object.fromEntries(tallies.flatMap(({ kind, taken }) => (taken.length > 0 ? [[kind, taken]] : []))),
  left: tallies.flatMap(({ kind, left }) => left.map(({ path, message }) => ({ kind, path, reason: message }))),
});

/** The result by kind. It ends with what was left and why, and with the kinds that were `declined`. */
export function takeoverReport(
  { host, options }: Invocation,
  outcome: Outcome,
  tallies: readonly Tally[],
  declined: readonly Tally[] = [],
): Report {
  const report = outcomeReport(outcome, options.dryRun);
  const taken = tallies.filter((tally) => tally.taken.length > 0);
  const left = tallies.flatMap((tally) => tally.left);
  const rows = orBriefly(
    taken.map((tally) => fit(`  ${counted(tally).padEnd(21)}${namesWithin(tally.taken, WIDTH - 23)}`, WIDTH).trimEnd()),
    wrap(taken.map(counted).join(', '), '  '),
  );
  const lead = options.dryRun ? 'Would take over:' : 'Took over:';
  const closing = [
    ...leftLines(left, shortener(outcome.survey.scope, host.home)),
    ...declined.map(
      (tally) => `  ${counted(tally)}, as you chose. To take them: \`skills-sync adopt --${tally.kind}\``,
    ),
  ];
  const withheld = withheldLines(outcome.survey, new Set(outcome.changes.map(({ subject }) => subject)));
  const isToldLast = (problem: Problem): boolean => problem.severity !== 'error' && left.includes(problem);
  return {
    ...report,
    json: { ...report.json, ...talliesJson(tallies) },
    lines:
      rows.length === 0 ? report.lines : [...(options.dryRun ? report.lines : report.lines.slice(0, 1)), lead, ...rows],
    problems: options.json ? report.problems : report.problems.filter((problem) => !isToldLast(problem)),
    closing: [...withheld, ...(closing.length > 0 ? [styled('bold', 'Left where they were:'), ...closing] : [])],
  };
}

export const NOTHING_CHANGED: Report = { json: {}, lines: ['Nothing was changed.'], problems: [] };
