import type { EditPolicy } from '../config/schema.ts';
import { type ItemSwitch, switchOf } from '../config/switches.ts';
import type { Cell, Setup } from '../plan/survey.ts';
import { commandFor } from '../system/words.ts';
import type { Binding, BindingSite, Borrowing, Delivery, Want } from '../tools/binding.ts';
import type { Item } from './item.ts';

/** Whoever should get an item: a tool, or one target of a file. */
export interface Recipient<One extends Item> {
  id: string;
  label: string;
  site: BindingSite;
  /** Absent for a tool that cannot get this kind. */
  binding?: Binding<One>;
  copies?: boolean;
  onEdit: EditPolicy;
}

/** A delivery once the switches have had their say. */
export interface Switched extends Delivery {
  /** The tool offers the item, whatever the state says. */
  loads: boolean;
  /** Where it finds the item, or would. */
  path: string;
  isLeftOver?: Cell['isLeftOver'];
}

/** The binding of a tool that reads the files which `lent` wants for another. What is wrong with them is said once. */
export function borrowed<One>(lent: Binding<One>, borrowing: Borrowing<One>): Binding<One> {
  return {
    want: (item, site) => borrowing.amend({ ...lent.want(item, site), problems: [], offs: [] }, item, site),
    hide: borrowing.hide,
    hidesOthersOnly: true,
  };
}

const destinationOf = (want: Want): string =>
  'native' in want ? want.native : 'file' in want ? want.file.path : want.path;

/** Whether an item is on for everyone who shares the config, and on this machine. Only a project tells the two apart. */
interface Standing {
  isOnForAll: boolean;
  isOnHere: boolean;
}

const OFF_FOR_ALL = 'Switch it off for every tool, or remove it.';

/** One item on its way to one recipient. */
export class Route<One extends Item> {
  private readonly standing: Standing;
  /** How it would stand if the recipient did not have to opt in. */
  private readonly bySwitchesAlone: Standing;
  private readonly whyOff: string;

  constructor(
    { layers, scope }: Setup,
    private readonly item: One,
    readonly recipient: Recipient<One>,
    private readonly delivery: Delivery,
  ) {
    const here = switchOf(layers, item.id, recipient.id);
    const forAll = scope.kind === 'project' ? switchOf({ shared: layers.shared }, item.id, recipient.id) : here;
    const isOn = ({ on, namesTool }: ItemSwitch): boolean => on && (!delivery.optIn || namesTool === true);
    this.standing = { isOnForAll: isOn(forAll), isOnHere: isOn(here) };
    this.bySwitchesAlone = { isOnForAll: forAll.on, isOnHere: here.on };
    this.whyOff = here.on
      ? `${delivery.optIn} Switch it on anyway with ${commandFor('enable', item.id, '--tool', recipient.id)}.`
      : `It is switched off by ${here.by?.at.join('.')} in ${here.by?.file}.`;
  }

  /** The places that hold the item for this recipient, and that others may read too. */
  get filled(): string[] {
    return this.standing.isOnForAll ? this.delivery.wants.map(destinationOf) : [];
  }

  /** The places that hold it on this machine. */
  get filledHere(): string[] {
    return this.standing.isOnHere ? this.delivery.wants.map(destinationOf) : [];
  }

  private cannotSwitch({ isOnForAll, isOnHere }: Standing, cause: string, offFix = OFF_FOR_ALL): Delivery['problems'] {
    const { item, recipient } = this;
    const message = `"${item.id}" stays ${isOnHere ? 'off' : 'on'} in ${recipient.label}: ${cause}.`;
    const forAll = commandFor(isOnHere ? 'enable' : 'disable', item.id, '--project', '--tool', recipient.id);
    const back = commandFor(isOnHere ? 'disable' : 'enable', item.id, '--local', '--tool', recipient.id);
    const forTeam = `Run ${forAll}, or take your own choice back with ${back}.`;
    const fix = isOnForAll === isOnHere ? offFix : forTeam;
    return [{ code: 'cannot-switch', severity: 'warning', path: item.path, message, fix }];
  }

  /** `filled` has the places that hold the item for any recipient. Committed files follow the committed config alone. */
  switched(filled: readonly string[], filledHere: readonly string[] = []): Switched {
    const { item, delivery } = this;
    const { binding, site } = this.recipient;
    const { wants, state } = delivery;
    const reaches = (want: Want): boolean => 'native' in want || filled.includes(destinationOf(want));
    const isFilled = wants.slice(0, 1).some(reaches);
    // Whoever wrote it into the tool by hand has opted in.
    const handWritten = isFilled ? undefined : delivery.handWritten;
    const standing = handWritten ? this.bySwitchesAlone : this.standing;
    const { isOnForAll, isOnHere } = standing;
    const path = wants[0] ? destinationOf(wants[0]) : item.path;
    const asOn = { ...delivery, path, loads: state === undefined || state === 'partial' };
    if (isOnHere && isOnForAll) return asOn;
    if (state === 'unsupported') return { ...asOn, problems: [] };

    const { alsoReads = '' } = delivery;
    const isInOwnPlace = isFilled || handWritten !== undefined;
    const arrivesForAll = isInOwnPlace || filled.includes(alsoReads);
    const arrivesAnyway = arrivesForAll || (!isOnHere && filledHere.includes(alsoReads));
    const hiding =
      arrivesAnyway && !(isInOwnPlace && binding?.hidesOthersOnly)
        ? binding?.hide?.(item, site, isOnForAll)
        : undefined;
    const off: Switched = {
      wants: [...(isOnForAll ? wants : []), ...(hiding ? [{ ...hiding, personal: isOnForAll || !arrivesForAll }] : [])],
      state: 'off',
      reason: this.whyOff,
      optIn: delivery.optIn,
      offs: delivery.offs,
      path,
      loads: false,
    };
    if (!isOnHere && (hiding || !arrivesAnyway || !(asOn.loads || state === 'waiting'))) return off;
    if (!isOnHere)
      return {
        ...off,
        // Once the tool's own question is answered, the item loads.
        ...(state === 'waiting' && { state, reason: delivery.reason }),
        loads: asOn.loads,
        isLeftOver: handWritten && !isOnForAll,
        problems: handWritten
          ? this.cannotSwitch(standing, `its entry in ${path} was not written by us`, handWritten.fix)
          : this.cannotSwitch(standing, `it reads ${isInOwnPlace ? path : alsoReads}, and has no switch for this`),
      };
    if (!hiding && handWritten) return { ...asOn, wants: [] };
    if (!hiding && !wants.some((want) => 'file' in want))
      return { ...asOn, wants: wants.map((want) => (reaches(want) ? want : { ...want, personal: true })) };
    const cause = 'only committed files could bring it there';
    return { ...off, reason: `The project has it off, and ${cause}.`, problems: this.cannotSwitch(standing, cause) };
  }
}
