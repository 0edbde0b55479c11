import { LEVELS } from '../../doctor/audit/finding.ts';
import { auditSkill } from '../../doctor/audit/index.ts';
import { plural } from '../../system/words.ts';
import type { Invocation, Report } from '../command.ts';
import { findingLines } from '../findings.ts';
import { skillsNamedBy } from '../skill-paths.ts';
import { showProgress } from '../terminal.ts';
import { styled } from '../text.ts';

const CAVEAT = 'This is a reading aid: it runs nothing, and finding nothing proves nothing.';
const MOST_LISTED = 40;

export async function run(invocation: Invocation<{ all?: boolean; strict?: boolean }>): Promise<Report> {
  const { all, strict } = invocation.options;
  const { folders, problems } = await skillsNamedBy(invocation);
  const found = folders.flatMap((folder, index) => {
    showProgress(() => `Reading ${index + 1} of ${folders.length}…`);
    return auditSkill(folder);
  });
  const byLevel = LEVELS.map((level) => found.filter((finding) => finding.level === level));
  const findings = byLevel.flat();
  const worthListing = findings.filter(({ level }) => level !== 'low' || folders.length === 1);
  const listed = all ? findings : worthListing.slice(0, MOST_LISTED);
  const counts = byLevel.map(({ length }, index) => `${length} ${LEVELS[index]}`).join(', ');
  const rest = findings.length > listed.length ? ` --all lists the other ${findings.length - listed.length}.` : '';
  return {
    json: { skills: folders, findings, caveat: CAVEAT },
    lines: findingLines(listed),
    problems,
    unsettled: strict && findings[0]?.level === 'high',
    closing: [
      `${plural(folders.length, 'skill')} read: ${findings.length > 0 ? counts : 'nothing found'}.${rest}`,
      styled('dim', CAVEAT),
    ],
  };
}
