import { shellWord } from '../platform/quoting.ts';
import { foldName } from '../system/paths.ts';
import { commandFor, someOf } from '../system/words.ts';
import type { Catalogue } from './catalogue.ts';
import { attempt, type Change, newSkill, type Version, versionOf } from './change.ts';
import { buildNotes, type Choice, type PassedOver, passed } from './choose.ts';
import { digestOf, readContent } from './content.ts';
import { findOffers, type Offer } from './find.ts';
import { type Pin, portableSource } from './lock-file.ts';
import { checkStorable, isSkillName, unsafe } from './refusals.ts';
import { nameTaken, type Session, storeSkill } from './session.ts';
import { sourceKey } from './spec.ts';
import { readSkills } from './take.ts';

function isSamePlace(a: Pin, b: Pick<Pin, 'source' | 'path'>): boolean {
  return sourceKey(a.source) === sourceKey(b.source) && a.path === b.path;
}

/** A skill of that name from anywhere else may hold quite different files. */
function isInstalledFrom({ store, lock }: Session, name: string, source: string): boolean {
  return store.byId.has(name) && sourceKey(lock.pins.get(name)?.source ?? '') === sourceKey(source);
}

function addedSkill(session: Session, name: string, to: Version): Change {
  const skill = storeSkill(session, name);
  const pin = session.lock.pins.get(name);
  if (pin && !isSamePlace(pin, to.pin)) {
    const message = `"${name}" is already pinned to ${pin.source} (${pin.path}).`;
    throw nameTaken(
      skill?.path ?? session.lock.file.path,
      message,
      `To keep both, add this one with --as and a new name. To replace it, first run ${commandFor('remove', name)}.`,
    );
  }
  // The very same files, put there by another installer or by a run that was killed, need only their pin.
  if (skill && !pin && digestOf(readContent(skill.real)) === to.pin.digest)
    return { skill: name, state: 'current', problems: [], to };
  if (!skill || !pin) return newSkill(session, name, to);
  if (pin.digest === to.pin.digest && pin.ref === to.pin.ref) {
    const { follow } = to.pin;
    return { skill: name, state: 'current', problems: [], from: pin, to: follow && { ...to, pin: { ...pin, follow } } };
  }
  const flags = to.pin.ref && to.pin.ref !== pin.ref ? ['--ref', shellWord(to.pin.ref)] : [];
  throw nameTaken(
    skill.path,
    `Another version of "${name}" is installed.`,
    `Run ${commandFor('update', name, ...flags)}.`,
  );
}

export interface Addition {
  changes: Change[];
  passedOver: PassedOver[];
}

/** Plans the chosen skills, and those that they need beside them. `as` renames the one chosen skill. */
export async function planAdd(
  session: Session,
  { snapshot, ref, below, offers }: Catalogue,
  choice: Choice,
  { as, follow }: Pick<Pin, 'as' | 'follow'>,
): Promise<Addition> {
  const { chosen, named } = choice;
  const source = portableSource(session.scratch.host, session.scope, snapshot.source);
  const all = below === '.' ? offers : await findOffers(snapshot);
  const pins = [...session.lock.pins];
  const changes: Change[] = [];
  const taken: PassedOver[] = [];
  const names = new Set(chosen.map(({ name }) => foldName(as ?? name)));
  const neededBy = new Map<Offer, string>();
  const isDue = ({ name, path }: Offer): boolean =>
    !names.has(foldName(name)) &&
    !isInstalledFrom(session, name, source) &&
    !choice.passedOver.some((one) => one.path === path && one.reason === 'excluded');

  for (let round = chosen; round.length > 0; ) {
    const take = await readSkills(
      snapshot,
      round.map(({ path }) => path),
      all,
    );
    const next: Offer[] = [];
    for (const offer of round) {
      const { path } = offer;
      const needer = neededBy.get(offer);
      const [pinnedName, pin] = pins.find(([, one]) => isSamePlace(one, { source, path })) ?? [];
      const newName = needer ? undefined : as;
      const name = newName ?? pinnedName ?? offer.name;
      session.scratch.progress(`Reviewing ${name}`);
      const change = await attempt(session, name, async () => {
        if (!isSkillName(name)) throw unsafe(snapshot.source, `"${name}" cannot be the name of a skill in the store.`);
        checkStorable(snapshot.source, name);
        const place = { source, path, ref, commit: snapshot.commit, as: newName ?? pin?.as, follow };
        const to = versionOf(place, await take({ ...place, completed: true }));
        const added = addedSkill(session, name, to);
        const notes = added.state === 'new' ? buildNotes(source, offer, offers) : [];
        return { ...added, problems: [...added.problems, ...notes], neededBy: needer };
      });
      const isDuplicate = change.problems[0]?.code === 'name-taken' && chosen.length > 1 && !named.has(offer);
      if (isDuplicate) taken.push(passed(offer, pin ? 'outdated' : 'taken'));
      else changes.push(change);
      for (const needed of change.state === 'new' ? (change.to?.needs ?? []) : []) {
        if (!isDue(needed)) continue;
        names.add(foldName(needed.name));
        neededBy.set(needed, name);
        next.push(needed);
      }
    }
    round = next;
  }
  const brought = new Set([...neededBy.keys()].map(({ path }) => path));
  return { changes, passedOver: [...choice.passedOver.filter(({ path }) => !brought.has(path)), ...taken] };
}

/** Drops each new skill that depends on a skill that will be missing, and then the dependencies that nothing needs. */
export function withNeedsMet(session: Session, planned: readonly Change[]): Change[] {
  const coming = new Map(planned.filter(({ state }) => state !== 'refused').map(({ skill, to }) => [skill, to]));
  const isOnItsWay = (name: string, source: string): boolean => coming.get(name)?.pin.source === source;
  const changes = planned.flatMap((change): Change[] => {
    const { skill, state, to, neededBy } = change;
    if (state !== 'new' || !to) return [change];
    if (neededBy && !coming.has(neededBy)) return [];
    const missing = (to.needs ?? [])
      .map(({ name }) => name)
      .filter((name) => !isOnItsWay(name, to.pin.source) && !isInstalledFrom(session, name, to.pin.source));
    if (missing.length === 0) return [change];
    const message = `"${skill}" needs files of the skill ${someOf(missing)}, which is not installed from this source, so it was left out.`;
    const problem = {
      code: 'unmet-need',
      severity: 'error',
      path: to.pin.source,
      skill,
      message,
      fix: 'Add that skill first, under its own name.',
    } as const;
    return [{ ...change, state: 'refused', put: undefined, problems: [problem] }];
  });
  const isSettled = changes.length === planned.length && changes.every((change, index) => change === planned[index]);
  return isSettled ? changes : withNeedsMet(session, changes);
}
