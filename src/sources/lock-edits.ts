import * as v from 'valibot';
import type { Scope } from '../config/scope.ts';
import { equalValues } from '../formats/entries.ts';
import type { Value } from '../formats/types.ts';
import type { Action, EntryChange } from '../plan/action.ts';
import type { Host } from '../system/host.ts';
import { realPath } from '../system/paths.ts';
import type { LastPin } from '../versions/catalog.ts';
import { type LockFile, readInstalled, readLock } from './lock-file.ts';
import {
  lockText,
  type Pin,
  type Pins,
  type Provenance,
  pinSchema,
  pinValue,
  provenanceValue,
  type Wanted,
} from './lock-format.ts';

/**
 * The action that sets these entries. The file is written sorted and without dates, so that it changes only when an
 * entry does. Each change is named, so that `undo` can later take back one item's alone.
 */
function pinEdits(lock: LockFile, verb: string, pins: Wanted<Pin>, unpinned: Wanted<Provenance> = new Map()): Action[] {
  const changesIn = <Entry>(
    table: string,
    old: Wanted<Entry>,
    wanted: Wanted<Entry>,
    valueOfOne: (entry: Entry) => Value,
  ): EntryChange[] =>
    [...wanted].flatMap(([subject, entry]) => {
      const [was, value] = [old.get(subject), entry].map((one) => one && valueOfOne(one));
      if (equalValues(was, value)) return [];
      return {
        verb,
        subject,
        edit: { op: entry ? 'add' : 'drop', entry: { at: [table, subject], value: value ?? null } },
      };
    });
  const changes = [
    ...changesIn('skills', lock.pins, pins, pinValue),
    ...changesIn('unpinned', lock.unpinned, unpinned, provenanceValue),
  ];
  if (changes.length === 0 && !lock.conflicted) return [];
  const withOwnLineEnds = (text: string): string => text.replaceAll('\n', lock.text?.includes('\r\n') ? '\r\n' : '\n');
  const { file, text: ifText, conflicted: expect } = lock;
  const text = withOwnLineEnds(lockText(new Map([...lock.pins, ...pins]), new Map([...lock.unpinned, ...unpinned])));
  const content = { kind: 'file', text } as const;
  if (expect) return [{ op: 'put', verb: 'merge lock', path: realPath(file.path), expect, content, inPlace: true }];
  const initial = withOwnLineEnds(lockText(new Map()));
  return [{ op: 'edit', verb, path: file.path, file, changes, initial, exactly: { ifText, text } }];
}

/** The lock comes last: until it has changed, the same command finds the work unfinished. */
export function pinActions(host: Host, scope: Scope, pins: Wanted<Pin>, unpinned?: Wanted<Provenance>): Action[] {
  const verb = [...pins.values(), ...(unpinned?.values() ?? [])].some(Boolean) ? 'pin' : 'unpin';
  return [
    ...pinEdits(readInstalled(host, scope), 'note version', pins),
    ...pinEdits(readLock(host, scope), verb, pins, unpinned),
  ];
}

/**
 * Gives removed skills their pins again, unless the lock has new ones. A pin that this machine never installed is
 * still someone else's word, so each file gets back only what it had.
 */
export function repinActions(host: Host, scope: Scope, skills: readonly { id: string; pin?: LastPin }[]): Action[] {
  if (!skills.some(({ pin }) => pin)) return [];
  const lock = readLock(host, scope);
  const pinsIn = (file: keyof LastPin): Pins =>
    new Map(
      skills.flatMap(({ id, pin }) => {
        const parsed = v.safeParse(pinSchema, pin?.[file]);
        return parsed.success && !lock.pins.has(id) ? [[id, parsed.output]] : [];
      }),
    );
  return [
    ...pinEdits(readInstalled(host, scope), 'note version', pinsIn('installed')),
    ...pinEdits(lock, 'pin', pinsIn('locked')),
  ];
}

/** The write that takes git's conflict markers out of the lock, if it has any. */
export function lockMerge(host: Host, scope: Scope): Action[] {
  return pinEdits(readLock(host, scope), 'pin', new Map());
}
