import { join } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { isInBounds } from '../config/scope.ts';
import { askGit } from '../git/git.ts';
import { loadSetup } from '../observe/setup.ts';
import type { Skill } from '../store/scan.ts';
import type { Store } from '../store/store.ts';
import { isGone, listFolder } from '../system/files.ts';
import { foldName } from '../system/paths.ts';
import { Failure, outsideProject } from '../system/problem.ts';
import { editedPaths, type Files, readContent } from './content.ts';
import { type LockFile, readInstalled, readLock } from './lock-file.ts';
import { isSamePin, type Pin } from './lock-format.ts';
import type { Scratch } from './scratch.ts';

/** The store and its pins, as one command found them. */
export interface Session {
  scratch: Scratch;
  scope: Scope;
  store: Store;
  lock: LockFile;
  installed: LockFile;
}

export async function openSession(scratch: Scratch, scope: Scope): Promise<Session> {
  const { store } = await loadSetup(scratch.host, scope);
  // A skill that we cannot see might be taken for a missing one.
  const [unreadable] = store.unreadable;
  if (unreadable) throw new Failure(unreadable);
  return { scratch, scope, store, lock: readLock(scratch.host, scope), installed: readInstalled(scratch.host, scope) };
}

/** A pinned skill as it is in the store. */
export interface Present {
  skill: Skill;
  content: Files;
  /** The upstream version that it began as. */
  base: Pin;
}

export function storeSkill({ store, scope }: Session, name: string): Skill | undefined {
  const skill = store.byId.get(name);
  const clash = store.clashes.get(name);
  if (clash) throw new Failure(clash);
  const real = skill?.real ?? store.real;
  if (!isInBounds(scope, real)) throw new Failure(outsideProject(skill?.path ?? store.path));
  return skill;
}

export function findPresent(session: Session, name: string, pin: Pin): Present | undefined {
  const skill = storeSkill(session, name);
  if (!skill) return undefined;
  const content = readContent(skill.real);
  const installed = session.installed.pins.get(name);
  if (!installed || isSamePin(installed, pin)) return { skill, content, base: pin };
  // The lock was changed on another machine. The skill is already at the new pin if git tracks it, or its files match.
  const isLocked = editedPaths(content, pin.files).length === 0 && editedPaths(content, installed.files).length > 0;
  const cameAlong = isLocked || Boolean(askGit(session.scratch.host, skill.real, ['ls-files', '-z'])?.length);
  return { skill, content, base: cameAlong ? pin : installed };
}

export function nameTaken(path: string, message: string, fix: string): Failure {
  return new Failure({ code: 'name-taken', path, message: `${message} It was left as it is.`, fix });
}

/** Where a new skill goes. Whatever has that name already, case and accents aside, is never replaced. */
export function freePlace({ store }: Session, name: string): string {
  const isNamesake = (other: string): boolean => foldName(other) === foldName(name);
  const entry = listFolder(store.real).find((other) => isNamesake(other.name));
  const path = store.skills.find(({ id }) => isNamesake(id))?.path ?? join(store.path, entry?.name ?? name);
  if (isGone(path)) return join(store.real, name);
  throw nameTaken(
    path,
    `The name "${name}" is taken in the store.`,
    'Rename or remove that, then run the command again.',
  );
}
