import { shellWord } from '../platform/quoting.ts';
import { foldName } from '../system/paths.ts';
import { commandFor } from '../system/words.ts';
import type { Catalogue } from './catalogue.ts';
import { attempt, type Change, newSkill, type Version, versionOf } from './change.ts';
import { buildNotes, type Choice, type PassedOver, passed } from './choose.ts';
import { digestOf, readContent } from './content.ts';
import { findOffers, type Offer } from './find.ts';
import { portableSource } from './lock-file.ts';
import { isSamePlace, type Pin } from './lock-format.ts';
import { refuseNamesakes } from './needed-skills.ts';
import { checkStorable, isSkillName, unsafe } from './refusals.ts';
import { nameTaken, type Session, storeSkill } from './session.ts';
import { SourceTree } from './source-tree.ts';
import { readSkills } from './take.ts';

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

/** The update in the course of which skills are added. */
interface Updating {
  /** The names of all the skills that it covers. */
  updated: readonly string[];
  /** Its changes that need skills of this source. */
  needers: readonly Change[];
}

/** Plans the chosen skills, and those that they or an update need. `as` renames the one chosen skill. */
export async function planAdd(
  session: Session,
  { snapshot, ref, below, offers }: Catalogue,
  choice: Choice,
  { as, follow }: Pick<Pin, 'as' | 'follow'>,
  { updated, needers }: Updating = { updated: [], needers: [] },
): Promise<Addition> {
  const { chosen, named } = choice;
  const source = portableSource(session.scratch.host, session.scope, snapshot.source);
  const all = below === '.' ? offers : await findOffers(snapshot);
  const pins = [...session.lock.pins];
  const changes: Change[] = [];
  const taken: PassedOver[] = [];
  const coming = new Map(chosen.map((offer) => [foldName(as ?? offer.name), offer]));
  const neededBy = new Map<Offer, string>();
  const isDue = ({ name, path }: Offer): boolean =>
    !coming.has(foldName(name)) &&
    !session.store.byId.has(name) &&
    !choice.passedOver.some((one) => one.path === path && one.reason === 'excluded');
  const takeNeedsOf = ({ skill, to }: Change): Offer[] => {
    const due = [...(to?.needs?.keys() ?? [])].filter(isDue);
    for (const needed of due) {
      coming.set(foldName(needed.name), needed);
      neededBy.set(needed, skill);
    }
    return due;
  };

  for (let round = [...chosen, ...needers.flatMap(takeNeedsOf)]; round.length > 0; ) {
    const take = await readSkills(
      snapshot,
      round.map(({ path }) => path),
      all,
    );
    const next: Offer[] = [];
    for (const offer of round) {
      const { path } = offer;
      const needer = neededBy.get(offer);
      // A needed skill is found by its own name, even if it is also installed under another.
      const [pinnedName, pin] = (!needer && pins.find(([, one]) => isSamePlace(one, { source, path }))) || [];
      const newName = needer ? undefined : as;
      const name = newName ?? pinnedName ?? offer.name;
      session.scratch.progress(`Reviewing ${name}`);
      const change = await attempt(session, name, async () => {
        if (!isSkillName(name)) throw unsafe(snapshot.source, `"${name}" cannot be the name of a skill in the store.`);
        checkStorable(snapshot.source, name);
        const place = { source, path, ref, commit: snapshot.commit, as: newName ?? pin?.as, follow };
        // A skill that was installed unadapted stays so while its files are the same.
        const plain = pin && !pin.completed ? await take(place).catch(() => undefined) : undefined;
        const isSame = plain && digestOf(plain.content) === pin?.digest;
        const to = versionOf(place, isSame ? plain : await take({ ...place, completed: true }));
        const added = addedSkill(session, name, to);
        if (added.state === 'new')
          await refuseNamesakes(session, await SourceTree.of(snapshot), to, { coming, updated });
        const notes = added.state === 'new' ? buildNotes(source, offer, offers) : [];
        return { ...added, problems: [...added.problems, ...notes], neededBy: needer };
      });
      const isDuplicate = change.problems[0]?.code === 'name-taken' && chosen.length > 1 && !named.has(offer);
      if (isDuplicate) taken.push(passed(offer, pin ? 'outdated' : 'taken'));
      else changes.push(change);
      if (change.state === 'new') next.push(...takeNeedsOf(change));
    }
    round = next;
  }
  const brought = new Set([...neededBy.keys()].map(({ path }) => path));
  return { changes, passedOver: [...choice.passedOver.filter(({ path }) => !brought.has(path)), ...taken] };
}
