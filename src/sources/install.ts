import { Failure } from '../system/problem.ts';
import { commandFor, someOf } from '../system/words.ts';
import { baseFileFinder, type Change, newSkill, updatedSkill, type Version } from './change.ts';
import { digestOf, editedPaths } from './content.ts';
import { isSamePin } from './lock-format.ts';
import {
  choosePins,
  isUntrustedLocalSource,
  type Pinned,
  planPinned,
  type Supplier,
  untrustedLocalSource,
} from './pinned.ts';
import type { Present, Session } from './session.ts';

function mismatch({ lock }: Session, { name, pin }: Pinned): Failure {
  return new Failure({
    code: 'digest-mismatch',
    path: lock.file.path,
    message: `The files of "${name}" from ${pin.source} do not match their digest in the lock.`,
    fix: `Restore the lock from git; or review what the source holds now with ${commandFor('update', name)}.`,
  });
}

/** A skill that is at its pin already is never touched, and needs no network. */
function checkPresent(session: Session, skill: Pinned, { content, skill: { path } }: Present): Change {
  const { name, pin } = skill;
  const edited = editedPaths(content, pin.files);
  const change = { skill: name, state: 'current', from: pin } as const;
  if (edited.length > 0) {
    const message = `It was edited here (${someOf(edited)}), and is kept as it is.`;
    const fix = `${commandFor('update', name)} merges later versions with your edits.`;
    return { ...change, problems: [{ code: 'edited-here', severity: 'note', path, skill: name, message, fix }] };
  }
  const pinned = new Map([...content].filter(([file]) => pin.files.has(file)));
  if (digestOf(pinned) !== pin.digest) throw mismatch(session, skill);
  return { ...change, problems: [], to: isUntrustedLocalSource(session, skill) ? undefined : { pin, content: pinned } };
}

/** After a force-push the commit may be gone, while the ref still leads to the very same files. */
async function pinnedVersion(session: Session, skill: Pinned, supplier: Supplier): Promise<Version> {
  const { name, pin } = skill;
  const atCommit = await supplier.pinned(pin);
  const version = await supplier.version(atCommit ?? (await supplier.latest(pin.ref)).snapshot, pin);
  const isListed = version?.content.size === pin.files.size && editedPaths(version.content, pin.files).length === 0;
  if (isListed && version.pin.digest === pin.digest) return { ...version, pin };
  if (atCommit || pin.commit === undefined) throw mismatch(session, skill);
  throw new Failure({
    code: 'commit-gone',
    path: pin.source,
    message: `It no longer has commit ${pin.commit.slice(0, 7)}, to which "${name}" is pinned: its history was rewritten.`,
    fix: `Review and take what it holds now with ${commandFor('update', name)}.`,
  });
}

/** Brings the store to what the lock says. The lock itself never changes. */
export function planInstall(session: Session, allowOutside?: boolean): Promise<Change[]> {
  return planPinned(session, choosePins(session, []), {
    withoutSource(skill) {
      const { pin, present } = skill;
      if (present && isSamePin(present.base, pin)) return checkPresent(session, skill, present);
      // A local commit is safe: a matching digest shows that the lock's author had its files. A plain folder is refused
      // unread.
      if (pin.commit === undefined && !allowOutside && isUntrustedLocalSource(session, skill))
        throw untrustedLocalSource(session, skill);
      return undefined;
    },
    commits: ({ pin }) => (pin.commit ? [pin.commit] : []),
    async fromSource(skill, supplier) {
      const { name, present } = skill;
      const to = await pinnedVersion(session, skill, supplier);
      if (!present) return newSkill(session, name, to);
      return updatedSkill(session, present, to, baseFileFinder(session, present, supplier.originals(present.base)));
    },
  });
}
