import type { Change } from '../sources/change.ts';
import type { Pin } from '../sources/lock-format.ts';
import { upstreamDiff } from '../sources/upstream-diff.ts';
import { plural, someOf } from '../system/words.ts';
import { findingLines } from './findings.ts';
import { hunkLines } from './patch.ts';
import { problemLines } from './problems.ts';
import { summaryLines } from './source-summary.ts';
import { type Fold, type Line, type Style, styled, wrap } from './text.ts';

const SHOWN = { skills: 20, findings: 10 };

const NEEDED_LINES = 12;

const STATES: Record<Change['state'], [text: string, style: Style]> = {
  new: ['new', 'green'],
  updated: ['changed upstream', 'green'],
  merged: ['changed upstream, and merges with your edits', 'green'],
  clash: ['changed upstream, and clashes with your edits', 'red'],
  current: ['up to date', 'dim'],
  gone: ['gone upstream', 'yellow'],
  missing: ['not installed', 'yellow'],
  refused: ['not taken', 'red'],
};

function pinJson({ files: _files, ...pin }: Pin): object {
  return pin;
}

export function changeJson(change: Change): object {
  const { skill, state, from, to, review, draft } = change;
  const next = to?.pin ?? (state === 'current' ? from : undefined);
  return {
    id: skill,
    state,
    from: from && pinJson(from),
    to: next && pinJson(next),
    files: upstreamDiff(change),
    findings: review?.findings ?? [],
    validation: review?.faults ?? [],
    clashes: draft?.clashes,
    draft: draft?.folder,
    neededBy: change.neededBy,
  };
}

function capped<T>(items: readonly T[], most: number, noun: string, render: (shown: T[]) => Line[]): Line[] {
  const more = `  …and ${plural(items.length - most, `more ${noun}`)}; --full shows all.`;
  return [...render(items.slice(0, most)), ...(items.length > most ? [styled('dim', more)] : [])];
}

function titleOf({ skill, state, from, to, neededBy }: Change): Line {
  const [text, style] = STATES[state];
  const commits = [...new Set([from?.commit, to?.pin.commit])].flatMap((commit) => commit?.slice(0, 7) ?? []);
  const size = to && !from ? [plural(to.content.size, 'file')] : [];
  const details = [...size, commits.join(' → '), neededBy && `needed by ${neededBy}`].filter(Boolean).join(', ');
  return [styled('bold', skill), ': ', styled(style, text), details && styled('dim', ` (${details})`)];
}

function isGrave({ review }: Change): boolean {
  return review?.findings.some(({ level }) => level === 'high') === true;
}

/** A high finding is never cut. */
function linesOf(change: Change, home: string, full: boolean, diffLines: number): Line[] {
  const { findings = [], faults = [] } = change.review ?? {};
  const diff = upstreamDiff(change);
  const hunks = diff.flatMap(({ path, lines }) =>
    lines?.length ? [styled('bold', `--- ${path}`), ...hunkLines(lines)] : [],
  );
  const most = full ? Infinity : diffLines;
  const mostFindings = full
    ? Infinity
    : Math.max(SHOWN.findings, findings.filter(({ level }) => level === 'high').length);
  // Half of all skills earn a warning, and mending it is their author's business.
  const spelled = faults.filter(({ severity }) => full || severity === 'error');
  const named = [...new Set(faults.filter((fault) => !spelled.includes(fault)).map(({ code }) => code))];
  return [
    titleOf(change),
    ...capped(diff, most, 'file', (files) => files.map((file) => `  ${file.change.padEnd(7)} ${file.path}`)),
    ...capped(hunks, most, 'line', (lines) => lines),
    ...capped(findings, mostFindings, 'finding', findingLines),
    ...problemLines(spelled, home),
    ...(named.length > 0 ? wrap(`Validation warns of ${named.join(', ')}; --full says more.`, '  ') : []),
  ];
}

function reviewLines(changes: readonly Change[], home: string, full: boolean, diffLines: number): Line[] {
  const current = changes.filter(({ state }) => state === 'current').map(({ skill }) => skill);
  const inHand = changes.filter(({ state, review, to }) => (to || review) && state !== 'current');
  const sources = [...new Set(inHand.map(({ to }) => to?.pin.source))];
  const shown = inHand.filter((change, index) => full || index < SHOWN.skills || isGrave(change));
  const rest = inHand.filter((change) => !shown.includes(change));
  const findings = rest.reduce((sum, { review }) => sum + (review?.findings.length ?? 0), 0);
  const lesser = findings > 0 ? `, with ${plural(findings, 'lesser finding')}` : '';
  const more = `…and ${plural(rest.length, 'more skill')}${lesser}; --full shows all.`;
  return [
    ...sources.flatMap((source) => [
      ...(source ? [styled('dim', `From ${source}`)] : []),
      ...shown
        .filter(({ to }) => to?.pin.source === source)
        .flatMap((change) => linesOf(change, home, full, diffLines)),
    ]),
    ...(rest.length > 0 ? [more] : []),
    ...(current.length > 0 ? wrap(`Up to date: ${someOf(current)}.`, '') : []),
  ];
}

/** What a person should see of the changes. Where room is short, the diffs shrink, and then the skills are counted. */
export function reviewFold(changes: readonly Change[], home: string, full: boolean): Fold {
  return {
    needs: NEEDED_LINES,
    whole: () => reviewLines(changes, home, full, Infinity),
    *forms(room) {
      if (changes.filter(({ state }) => state !== 'current').length <= room)
        for (const diffLines of [room, room - 4, room / 3])
          yield reviewLines(changes, home, false, Math.max(1, Math.floor(diffLines)));
      yield summaryLines(changes);
    },
  };
}
