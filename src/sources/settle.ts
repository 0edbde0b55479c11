import { join } from 'node:path';
import { Failure } from '../system/problem.ts';
import { commandFor } from '../system/words.ts';
import { type Change, mergeVersion, recaller, rewrittenSkill } from './change.ts';
import { clashingFiles, handMerge, isWorkedOn, openClashes, type Pending } from './clashes.ts';
import { digestOf, type Files, readContent } from './content.ts';
import { CONFLICT_MARKER, type Merged, type Side } from './merge.ts';
import { findPresent, type Session } from './session.ts';

function unsettled(path: string, message: string, fix: string): Failure {
  return new Failure({ code: 'update-clash', path, message, fix });
}

/** The merge with its clashing files as they now are in the draft; one that was deleted there is deleted. */
function withHandMerge(skill: string, pending: Pending, merged: Merged): Files {
  const folder = join(pending.folder, 'merge');
  if (digestOf(clashingFiles(merged)) !== pending.drafted) {
    const fix = `Run ${commandFor('update', skill)} for a new draft. This one is kept.`;
    throw unsettled(folder, 'The clashing files have changed in the store since this draft was made.', fix);
  }
  // Editors leave backups beside a file, markers and all, so only the clashing paths are taken.
  const files = clashingFiles({ ...merged, content: handMerge(pending) });
  const marked = [...files].find(([, { bytes }]) => CONFLICT_MARKER.test(bytes.toString('latin1')));
  if (marked)
    throw unsettled(
      join(folder, marked[0]),
      'It still holds conflict markers.',
      'Finish the merge, then run the command again.',
    );
  const settled = [...merged.content].filter(([path]) => !merged.clashes.some((clash) => clash.path === path));
  return new Map([...settled, ...files]);
}

/** Settles the clash that `update` or `install` left open, without the network. Undefined if there is none. */
export async function settleClash(session: Session, skill: string, keep: Side | 'merged'): Promise<Change | undefined> {
  const pin = session.lock.pins.get(skill);
  const present = pin && findPresent(session, skill, pin);
  if (!present) return undefined;
  const open = openClashes(session.scratch.host, session.scope, skill, present.base);
  const pending = (keep === 'merged' && open.find(isWorkedOn)) || open[0];
  if (!pending) return undefined;

  const upstream = join(pending.folder, 'upstream');
  const to = { pin: pending.to, content: readContent(upstream) };
  if (digestOf(to.content) !== to.pin.digest) {
    throw unsettled(
      upstream,
      "This copy of upstream's version was changed.",
      `Move ${pending.folder} away, then run ${commandFor('update', skill)}.`,
    );
  }
  const merged = await mergeVersion(
    session,
    present,
    to,
    recaller(session, present),
    keep === 'merged' ? undefined : keep,
  );
  const content =
    keep === 'merged' && merged.clashes.length > 0 ? withHandMerge(skill, pending, merged) : merged.content;
  // What upstream brings was reviewed when the clash arose.
  return { ...rewrittenSkill(session, present, to, content), review: undefined };
}
