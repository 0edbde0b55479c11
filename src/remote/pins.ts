import { LOCK_FILE } from '../config/scope.ts';
import { equalValues } from '../formats/entries.ts';
import type { Value } from '../formats/types.ts';
import { blobOf } from '../sources/content.ts';
import { pinActions } from '../sources/lock-edits.ts';
import { readLock } from '../sources/lock-file.ts';
import { lockText, type Pin, parseLock, pinValue } from '../sources/lock-format.ts';
import type { Agreement } from './memory.ts';
import type { Incoming, Outgoing, Round } from './round.ts';

const PIN = 'pin:';

interface PinSides {
  name: string;
  here?: Pin;
  there?: Pin;
  changedHere?: boolean;
  changedThere?: boolean;
  isAlike: boolean;
}

const pinText = (pin: Pin | undefined): Value | undefined => pin && JSON.stringify(pinValue(pin));
const agreement = (name: string, pin: Pin | undefined): Agreement => ({
  key: PIN + name,
  subject: name,
  value: pinText(pin),
});

/** A side that has no lock file is taken to have changed nothing. */
async function sidesOf({
  survey,
  base,
  repository,
  files,
}: Round): Promise<{ path: string; theirs: ReadonlyMap<string, Pin>; pins: PinSides[] }> {
  const lock = readLock(survey.site.host, survey.scope);
  const print = files.get(LOCK_FILE);
  const text = print && (await repository.recall(blobOf(print)))?.toString();
  const { pins: theirs } = parseLock(text, `${repository.remote.source}/${LOCK_FILE}`);
  const agreed = [...base.entries.keys()].flatMap((key) => (key.startsWith(PIN) ? key.slice(PIN.length) : []));
  const pins = [...new Set([...lock.pins.keys(), ...theirs.keys(), ...agreed])].map((name) => {
    const [here, there] = [lock.pins.get(name), theirs.get(name)];
    const old = lock.text !== undefined && print ? base.entries.get(PIN + name) : undefined;
    const [changedHere, changedThere] = [here, there].map((pin) => pinText(pin) !== old);
    return { name, here, there, changedHere, changedThere, isAlike: equalValues(pinText(here), pinText(there)) };
  });
  return { path: lock.file.path, theirs, pins };
}

/** The skills that both sides pinned differently. Their files wait with their pins. */
export async function clashingPins(round: Round, incoming: Incoming): Promise<Set<string>> {
  const { path, pins } = await sidesOf(round);
  const clashing = pins.filter(
    ({ name, changedHere, changedThere, isAlike }) =>
      changedHere && changedThere && !isAlike && round.choice?.id !== name,
  );
  for (const { name } of clashing)
    incoming.clashes.push({ id: name, path, cause: 'its pin was changed on both sides' });
  return new Set(clashing.map(({ name }) => name));
}

/** Takes the remote's pins, except those of `waiting` skills: a pin must not get ahead of its skill's files. */
export async function receivePins(round: Round, incoming: Incoming, waiting: ReadonlySet<string>): Promise<void> {
  const { survey, choice } = round;
  const taken = new Map<string, Pin | undefined>();
  for (const { name, there, changedHere, changedThere, isAlike } of (await sidesOf(round)).pins) {
    if (!changedThere || waiting.has(name)) continue;
    const keepsOwn = choice?.id === name && choice.keep !== 'upstream' && (changedHere || !there);
    if (!isAlike && !keepsOwn) taken.set(name, there);
    incoming.agreements.push(agreement(name, there));
  }
  incoming.actions.push(...pinActions(survey.site.host, survey.scope, taken));
}

export async function sendPins(round: Round, outgoing: Outgoing, waiting: ReadonlySet<string>): Promise<void> {
  const { path, theirs, pins } = await sidesOf(round);
  const due = pins.filter(({ name, changedHere, changedThere }) => changedHere && !changedThere && !waiting.has(name));
  if (due.length === 0) return;
  const published = new Map<string, Pin | undefined>([
    ...theirs,
    ...due.map(({ name, here }) => [name, here] as const),
  ]);
  outgoing.files.set(LOCK_FILE, { kind: 'f', bytes: Buffer.from(lockText(published)) });
  outgoing.agreements.push(...due.map(({ name, here }) => agreement(name, here)));
  outgoing.sent.push({ id: 'lock', change: round.files.has(LOCK_FILE) ? 'update' : 'add' });
  outgoing.places.push(path);
}
