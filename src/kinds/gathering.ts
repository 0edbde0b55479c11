import { dirname, relative } from 'node:path';
import { trustedPath } from '../config/scope.ts';
import { hasEntry } from '../formats/entries.ts';
import { diskOf, managedTools, siteFor } from '../observe/disk.ts';
import { inspectPlaces } from '../observe/item-places.ts';
import { haltOf, type Observer } from '../observe/observer.ts';
import type { Cell, Mirror, ObservedItem, ObservedKind, Source, WantedEntry, WantedTable } from '../plan/survey.ts';
import { linkType } from '../platform/links.ts';
import { isInside, realPath, realPlace } from '../system/paths.ts';
import { Failure, type Problem, toProblem } from '../system/problem.ts';
import type {
  Binding,
  BindingSite,
  Borrowing,
  Borrowings,
  Delivery,
  Disk,
  EntriesWant,
  MirrorWant,
  Report,
} from '../tools/binding.ts';
import { borrowingsOf } from '../tools/bound.ts';
import type { Tool } from '../tools/tool.ts';
import { type Item, type KindId, kindOf } from './item.ts';
import { borrowed, type Recipient, Route } from './recipient.ts';

interface Traits {
  kind: KindId;
  noun: string;
  /** The folder that holds the items, if they are found by listing one. A link into it proves that it is ours. */
  folder?: string;
}

/** Takes the items of one kind through their switches and bindings, and gathers what they want for the planner. */
export class Gathering {
  readonly disk: Disk;
  readonly mirrors = new Map<string, Mirror>();
  readonly tables: WantedTable[] = [];
  readonly watched: string[] = [];
  /** Links into the kind's folder that may no longer be wanted. */
  readonly strays: Mirror[] = [];
  private readonly items: ObservedItem[] = [];
  private readonly entries: WantedEntry[] = [];
  private readonly notes: Problem[] = [];
  private readonly faulty = new Set<string>();
  private readonly consulted = new Set<string>();
  private isUnreadable = false;

  constructor(
    readonly observer: Observer,
    private readonly traits: Traits,
  ) {
    this.disk = diskOf(observer, this.consulted);
  }

  report(subject: string | undefined, tool: string | undefined, problem: Report): void {
    this.notes.push({ tools: tool === undefined ? [] : [tool], ...problem, skill: subject });
  }

  /** A fault in one item holds that item as it is, and nothing else. Without a subject, it holds the whole kind. */
  attempt<T>(subject: string | undefined, path: string, work: () => T, tool?: string): T | undefined {
    try {
      return work();
    } catch (error) {
      this.report(subject, tool, toProblem(error, path));
      if (subject === undefined) this.isUnreadable = true;
      else this.faulty.add(subject);
      return undefined;
    }
  }

  requireSource(path: string, fix: string): void {
    this.watched.push(path);
    trustedPath(this.observer.setup.scope, path);
    if (this.disk.exists(path)) return;
    throw new Failure({ code: 'source-missing', path, message: 'The config shares this, but it is missing.', fix });
  }

  siteOf(tool?: Tool): BindingSite {
    const { setup } = this.observer;
    const tools = managedTools(setup).map((one) => one.tool.id);
    const copies = setup.noLinks || setup.tools.some((one) => one.tool === tool && one.chosen === 'copy');
    return { ...(tool ? siteFor(setup, tool) : setup.site), disk: this.disk, tools, copies };
  }

  /** Every managed tool, with or without a binding. */
  toolRecipients<One extends Item>(bindingOf: (tool: Tool) => Binding<One> | undefined): Recipient<One>[] {
    const { setup } = this.observer;
    const bindings = new Map<Tool, Binding<One> | undefined>();
    const own = (tool: Tool): Binding<One> | undefined =>
      (bindings.has(tool) ? bindings : bindings.set(tool, bindingOf(tool))).get(tool);
    return managedTools(setup).map(({ tool, chosen, onEdit }) => {
      const { id, label, follows } = tool;
      const borrowing = borrowingsOf(tool)[this.traits.kind as keyof Borrowings] as Borrowing<One> | undefined;
      const leader = borrowing && setup.tools.find((other) => other.tool.id === follows);
      const lent = leader && own(leader.tool);
      const binding = borrowing && lent ? borrowed(lent, borrowing) : own(tool);
      return { id, label, site: this.siteOf(tool), binding, copies: chosen === 'copy', onEdit };
    });
  }

  deliver<One extends Item>(item: One, recipients: readonly Recipient<One>[]): void {
    const cells: Cell[] = [];
    const attempt = <T>(tool: string, work: () => T): T | undefined => {
      const result = this.attempt(item.id, item.path, work, tool);
      const fault = result === undefined ? this.notes.at(-1) : undefined;
      if (fault) cells.push({ tool, state: 'conflict', loads: false, path: fault.path, reason: fault.message });
      return result;
    };
    const routes = recipients.flatMap((recipient) => {
      const { id, label, binding, site } = recipient;
      const reason = `skills-sync has no way to give ${label} this ${this.traits.noun}.`;
      const want = (): Delivery => binding?.want(item, site) ?? { wants: [], state: 'unsupported', reason };
      return attempt(id, () => new Route(this.observer.setup, item, recipient, want())) ?? [];
    });
    const filled = routes.flatMap((route) => route.filled);
    const filledHere = routes.flatMap((route) => route.filledHere);
    for (const route of routes) {
      const { recipient } = route;
      attempt(recipient.id, () => {
        const {
          wants,
          problems = [],
          state = 'on',
          loads,
          path,
          reason,
          optIn,
          offs,
          isLeftOver,
        } = route.switched(filled, filledHere);
        for (const want of wants) {
          if ('file' in want) this.addEntries(item, recipient.id, want);
          else if ('from' in want) this.addMirror(item, recipient, want);
        }
        for (const problem of problems) this.report(item.id, recipient.id, problem);
        const place = this.mirrors.has(realPlace(path)) ? realPlace(path) : path;
        return cells.push({
          tool: recipient.id,
          state,
          loads,
          path: place,
          reason,
          offs,
          isLeftOver,
          isOptIn: optIn !== undefined,
        });
      });
    }
    const order = ({ tool }: Cell): number => recipients.findIndex(({ id }) => id === tool);
    const { id, name, description, path, runsCode, removal } = item;
    this.items.push({
      id,
      name,
      description,
      path,
      runsCode,
      removal,
      cells: cells.sort((a, b) => order(a) - order(b)),
    });
  }

  private isOptional({ optional }: MirrorWant | EntriesWant): true | undefined {
    return (optional && !this.observer.ownership.hasRecord) || undefined;
  }

  private addMirror<One extends Item>(
    { id: subject, isIgnored }: One,
    recipient: Recipient<One>,
    want: MirrorWant,
  ): void {
    const { scope } = this.observer.setup;
    const { from, text, advice, includes, outlastsUs, cause, personal = false } = want;
    const noLinks = this.observer.setup.noLinks || (personal && linkType() !== 'symlink');
    trustedPath(scope, dirname(want.path));
    const path = realPlace(want.path);
    if (this.mirrors.get(path)?.subject === subject) return;
    this.watched.push(...(includes ?? []));
    this.mirrors.set(path, {
      subject,
      tool: recipient.id,
      path,
      source: { path: from, real: trustedPath(scope, from), isIgnored, includes },
      want: want.copy || recipient.copies || noLinks || text !== undefined ? 'copy' : 'link',
      linkText: relative(dirname(path), from),
      text,
      advice,
      // An edit of a generated file cannot be carried back into its source.
      onEdit: text !== undefined && recipient.onEdit === 'adopt' ? 'keep' : recipient.onEdit,
      personal,
      optional: this.isOptional(want),
      outlastsUs,
      cause,
      provesItself: this.traits.folder !== undefined,
    });
  }

  private addEntries({ id: subject, path }: Item, tool: string, want: EntriesWant): void {
    const { entries, table, verb, personal, met } = want;
    const file = this.observer.files.observe(want.file);
    const about = { subject, tool, file, verb, personal, optional: this.isOptional(want) };
    if (table) {
      const { noun } = this.traits;
      this.tables.push({ ...about, ...table, noun, entries, met: met === true, from: path });
      return;
    }
    const ownership = want.takesOver ? 'ours' : undefined;
    for (const entry of entries)
      this.entries.push({ ...about, entry, ownership, from: want.source, met: met ?? hasEntry(file.document, entry) });
  }

  /** A tool's home variable may differ from run to run, so what is wanted in another home stays in this one. */
  private isInOtherHome({ subject, tool: id, path }: Mirror): boolean {
    const { tools, site } = this.observer.setup;
    const tool = site.project ? undefined : tools.find((one) => one.tool.id === id)?.tool;
    if (!tool || isInside(path, realPath(dirname(tool.root(site))))) return false;
    return [...this.mirrors.values()].some((other) => other.subject === subject && other.tool === id);
  }

  private source(): Source {
    const { setup, state, claims } = this.observer;
    const { kind, noun, folder } = this.traits;
    const { config, file } = setup.layers.shared;
    const ids = new Set([...this.items.map(({ id }) => id), ...this.faulty]);
    const own = claims.filter((claim) => !this.observer.inherited.has(claim));
    const written = [...Object.values(state.placed ?? {}), ...own].flatMap(({ subject }) => subject ?? []);
    const before = [...new Set(written)].filter((id) => kindOf(id) === kind);
    const isEmptied = Object.keys(config).length === 0;
    // Taking items out of a config that still says something is a choice, and no loss.
    const listed = this.watched.includes(folder ?? '') ? folder : undefined;
    const exists = listed === undefined || this.disk.exists(listed);
    const wipe = listed || isEmptied ? haltOf(this.observer, before, { exists, ids }) : undefined;
    const [label, path] = listed ? [`The folder of ${noun}s`, listed] : ['The config', file.path];
    return { label, noun, path, exists, ids, halt: this.isUnreadable ? 'unreadable' : wipe, faulty: this.faulty };
  }

  finish(): ObservedKind {
    const { observer, items, entries, tables, notes, watched } = this;
    const former = [...observer.ownership.placed]
      .filter(([, { subject }]) => kindOf(subject) === this.traits.kind)
      .map(([path, { subject, tool, link = '' }]) => unwantedMirror(subject, tool, path, link));
    const unwanted = [...former, ...this.strays].filter(
      (mirror) =>
        !this.mirrors.has(mirror.path) &&
        !this.faulty.has(mirror.subject) &&
        !this.isInOtherHome(mirror) &&
        realPath(dirname(mirror.path)) === dirname(mirror.path),
    );
    const mirrors = [...new Map(unwanted.map((mirror) => [mirror.path, mirror])).values(), ...this.mirrors.values()];
    const source = this.source();
    const consulted = [...this.consulted].filter((path) => isInside(path, observer.setup.scope.root));
    return { source, places: inspectPlaces(observer, mirrors), items, entries, tables, notes, watched, consulted };
  }
}

export function unwantedMirror(subject: string, tool: string, path: string, linkText: string): Mirror {
  return { subject, tool, path, want: 'none', linkText, onEdit: 'keep', personal: false };
}
