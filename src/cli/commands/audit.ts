import { Accepted } from '../../doctor/audit/accepted.ts';
import { type Finding, LEVELS } from '../../doctor/audit/finding.ts';
import { auditSkill } from '../../doctor/audit/index.ts';
import { packagesOf } from '../../operations/packages.ts';
import { isInside } from '../../system/paths.ts';
import { type Problem, UsageFailure } from '../../system/problem.ts';
import { plural } from '../../system/words.ts';
import type { Invocation, Report } from '../command.ts';
import { foldedFindings } from '../findings.ts';
import { requestOf, scopeOf } from '../invocation.ts';
import { skillsNamedBy } from '../skill-paths.ts';
import { showProgress } from '../terminal.ts';
import { styled } from '../text.ts';

const CAVEAT = 'This is a reading aid: it runs nothing, and finding nothing proves nothing.';

/** Only the scope here and its packages have a say, so a downloaded folder cannot accept its own findings. */
async function acceptedAround(invocation: Invocation): Promise<Accepted[]> {
  const scope = scopeOf(invocation, 'new');
  return [scope, ...(await packagesOf(invocation.host, scope))].map((one) => new Accepted(one));
}

const ownerOf = (lists: Accepted[], path: string): Accepted | undefined =>
  lists.findLast(({ scope }) => isInside(path, scope.root));

async function acceptAll(invocation: Invocation, folders: string[], findings: Finding[]): Promise<Problem[]> {
  const lists = await acceptedAround(invocation);
  const outside = folders.find((folder) => !ownerOf(lists, folder));
  if (outside) {
    const message = 'This skill lies outside the scope here, so its findings cannot be accepted.';
    throw new UsageFailure({ code: 'bad-option', path: outside, message, fix: 'Run the command in its project.' });
  }
  const { reconcile } = await import('../../sync/reconcile.ts');
  const problems: Problem[] = [];
  for (const list of lists) {
    const own = findings.filter(({ level, path }) => level === 'high' && ownerOf(lists, path) === list);
    const actions = list.accepting(folders, own);
    if (actions.length === 0) continue;
    const request = { ...requestOf(invocation), steps: [() => ({ actions })] };
    problems.push(...(await reconcile(invocation.host, list.scope, request)).problems);
  }
  return problems;
}

export async function run(
  invocation: Invocation<{ all?: boolean; strict?: boolean; accept?: boolean }>,
): Promise<Report> {
  const { strict, accept } = invocation.options;
  const all = invocation.options.all || invocation.options.verbose;
  const { folders, problems } = await skillsNamedBy(invocation);
  const found = folders.flatMap((folder, index) => {
    showProgress(() => `Reading ${index + 1} of ${folders.length}…`);
    return auditSkill(folder);
  });
  const byLevel = LEVELS.map((level) => found.filter((finding) => finding.level === level));
  const failures = accept ? await acceptAll(invocation, folders, found) : [];
  // A plain audit is for reading what somebody else wrote, so it heeds no acceptance.
  const lists = strict || accept ? await acceptedAround(invocation) : [];
  const findings = byLevel
    .flat()
    .map((finding) => ({ ...finding, accepted: ownerOf(lists, finding.path)?.has(finding) }));
  const open = findings.filter(({ accepted }) => !accepted);
  const worthListing = (accept ? findings : open).filter(({ level }) => level !== 'low' || folders.length === 1);
  const fails = strict && open[0]?.level === 'high';
  const accepted = findings.length > open.length ? ` (${findings.length - open.length} accepted)` : '';
  const listed = all ? findings : worthListing;
  const counts = byLevel.map(({ length }, index) => `${length} ${LEVELS[index]}`).join(', ');
  const rest = findings.length > listed.length ? ' --all lists every finding.' : '';
  return {
    json: { skills: folders, findings, caveat: CAVEAT },
    lines: [
      `${plural(folders.length, 'skill')} read: ${findings.length > 0 ? counts : 'nothing found'}${accepted}.${rest}`,
      ...foldedFindings(listed),
    ],
    isWhole: all,
    problems: [...problems, ...failures],
    unsettled: fails,
    closing: [
      ...(fails ? ['If you have read the high findings and trust them, run this command with --accept.'] : []),
      styled('dim', CAVEAT),
    ],
  };
}
