import { switchOf } from '../../config/switches.ts';
import type { Value } from '../../formats/types.ts';
import type { Claim } from '../../plan/action.ts';
import type { Reversal } from '../../state/journal.ts';
import { recentEdits } from '../../state/recent-edits.ts';
import { scopeFolder } from '../../state/state.ts';
import { groupBy } from '../../system/group.ts';
import { Failure } from '../../system/problem.ts';
import { commandFor } from '../../system/words.ts';
import type { Binding, BindingSite, Delivery, HookFile, HooksBinding } from '../../tools/binding.ts';
import { bindingsOf } from '../../tools/bound.ts';
import { BUILT_IN_TOOLS } from '../../tools/index.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Gathering } from '../gathering.ts';
import type { Recipient } from '../recipient.ts';
import { HOOKS_KEY, type Hook, type HookItem, meaningOf } from './item.ts';
import { entryFor, keyOf, type Listed, lineOf, listedIn, sharedFiles } from './lists.ts';
import { isAlike } from './names.ts';
import { withoutScript } from './script.ts';

/** Why a tool cannot run the hook as it is declared. One that is listed in `tools` is taken to know its options. */
export function whyUnable({ id, label }: Tool, binding: HooksBinding, hook: Hook): string | undefined {
  if (!binding.events.includes(hook.event)) return `${label} has no event ${hook.event}.`;
  const unknown = Object.keys(hook.options ?? {}).find((key) => !binding.options.includes(key));
  return unknown === undefined || hook.tools?.includes(id)
    ? undefined
    : `${label} does not know the option "${unknown}".`;
}

/** One tool's files of hooks, and what each declared hook needs in them. */
class HookLists implements Binding<HookItem> {
  private readonly files: HookFile[];
  private readonly listed: Listed[];
  private readonly byMeaning: Map<string, Listed[]>;
  private readonly claims: Claim[];
  private readonly claimed: Set<string>;
  /** Those of a tool whose hooks this one runs too. */
  private readonly lender?: HookLists;

  constructor(
    private readonly gathering: Gathering,
    private readonly declared: ReadonlySet<string | undefined>,
    private readonly tool: Tool,
    private readonly binding: HooksBinding,
  ) {
    const site = gathering.siteOf(tool);
    this.files = sharedFiles(binding, site);
    this.listed = listedIn(binding, this.files, site.disk);
    this.byMeaning = groupBy(this.listed, ({ meaning = '' }) => meaning);
    this.claims = gathering.observer.claims.filter(
      ({ file, entry }) => entry.at[0] === HOOKS_KEY && this.files.some(({ path }) => path === file.path),
    );
    this.claimed = new Set(this.claims.map(keyOf));
    const other = BUILT_IN_TOOLS.find(({ id }) => id === binding.alsoRuns?.(site));
    const lent = other && bindingsOf(other).hooks;
    if (other && lent) this.lender = new HookLists(gathering, declared, other, lent);
  }

  private optIn({ hook }: HookItem): string | undefined {
    const { tools } = hook;
    if (!tools) return this.binding.distorts?.(hook);
    const cause = this.binding.distorts?.(hook) ?? 'The tools read exit codes and output in different ways.';
    return tools.includes(this.tool.id) ? undefined : `It is declared for ${tools.join(', ') || 'no tool'}. ${cause}`;
  }

  /** For everyone who shares the config. */
  private gets(item: HookItem): boolean {
    const { layers, scope, tools } = this.gathering.observer.setup;
    const { on, namesTool } = switchOf(
      scope.kind === 'user' ? layers : { shared: layers.shared },
      item.id,
      this.tool.id,
    );
    const isManaged = tools.some(({ tool, enabled }) => enabled && tool === this.tool);
    return isManaged && on && (namesTool || !this.optIn(item)) && !whyUnable(this.tool, this.binding, item.hook);
  }

  private found({ hook }: HookItem): Listed[] {
    return this.byMeaning.get(meaningOf(hook)) ?? [];
  }

  /** Where the hook stands without being ours, and will go on standing. */
  private foreign(item: HookItem): Listed | undefined {
    const isTakenOver = ({ file, isAlone }: Listed): boolean => isAlone && !file.use && this.gets(item);
    return this.found(item).find((one) => !this.claimed.has(keyOf(one)) && !isTakenOver(one));
  }

  /** The file that has the hook once all is in sync. */
  private holder(item: HookItem): HookFile | undefined {
    const ours = this.found(item)[0]?.file ?? this.claims.find(({ subject }) => subject === item.id)?.file;
    return this.foreign(item)?.file ?? (this.gets(item) ? (ours ?? this.files[0]) : undefined);
  }

  /** Adding the hook beside another version of it would run both. */
  private refuseOtherVersion(item: HookItem, site: BindingSite): void {
    const { id, name, hook } = item;
    const isLost = this.claims.some(
      (claim) => claim.subject === id && !this.listed.some((one) => keyOf(one) === keyOf(claim)),
    );
    const isVersion = (other: Hook): boolean =>
      isAlike(hook, other) &&
      (isLost ||
        (hook.command !== undefined &&
          other.command === hook.command &&
          (other.matcher ?? '') === (hook.matcher ?? '')));
    const other = this.listed.find(
      (one) => one.hook && isVersion(one.hook) && !this.declared.has(one.meaning) && !this.claimed.has(keyOf(one)),
    );
    if (!other) return;
    const keep = (side: string): string => commandFor('resolve', id, '--keep', side);
    throw new Failure({
      code: 'hook-differs',
      path: other.file.path,
      line: lineOf(other, site.disk),
      message: `The hook "${name}" is not the same here as in the config.`,
      fix: other.file.use
        ? `Make [hooks.${name}] say the same, or delete the hook here.`
        : `Run ${keep('store')} to follow the config, or ${keep(this.tool.id)}.`,
    });
  }

  /** The hook as a person had spelled it in this file, before it was switched off. */
  private formerSpelling(item: HookItem, file: HookFile): Value | undefined {
    if (!this.gets(item)) return undefined;
    const { site, scope } = this.gathering.observer.setup;
    const isThisHook = ({ subject, edit: { op, entry } }: Reversal): boolean => {
      const [only, ...others] =
        subject === item.id && op === 'add' ? this.binding.read(item.hook.event, entry.value) : [];
      return only !== undefined && others.length === 0 && meaningOf(only) === meaningOf(item.hook);
    };
    for (const { step } of recentEdits(scopeFolder(site.host, scope), file.path)) {
      const reversal = step.reversals.find(isThisHook);
      if (reversal) return reversal.edit.entry.value;
    }
    return undefined;
  }

  want(item: HookItem, site: BindingSite): Delivery {
    const { tool, binding } = this;
    const { id, hook } = item;
    const isKnown = binding.events.includes(hook.event) && hook.options?.type === undefined;
    const borrowed = isKnown ? this.lender?.holder(item) : undefined;
    const foreign = this.foreign(item);
    const unable = whyUnable(tool, binding, hook);
    if (unable && !borrowed && !foreign) return { wants: [], state: 'unsupported', reason: unable };
    const found = foreign ?? this.found(item)[0];
    const optIn = this.optIn(item);
    const standing = (reason: string): Omit<Delivery, 'wants'> => ({
      optIn,
      reason,
      ...withoutScript(this.gathering.observer.setup, site.disk, item),
      ...binding.holdsBack?.(hook, site, found && { path: found.file.path, position: found.position }),
    });
    if (borrowed && foreign) {
      const message = `${tool.label} runs "${id}" twice, because it also reads ${borrowed.path}.`;
      const at = { path: foreign.file.path, line: lineOf(foreign, site.disk) };
      const problem = { code: 'hook-differs', severity: 'warning', ...at, message, fix: 'Delete it here.' } as const;
      return { wants: [{ native: borrowed.path }], state: 'drift', reason: message, problems: [problem] };
    }
    const native = borrowed ?? foreign?.file;
    if (native) return { wants: [{ native: native.path }], ...standing(`It reads ${native.path}.`) };
    if (!found && this.gets(item)) this.refuseOtherVersion(item, site);

    const [first] = this.files as [HookFile];
    const file = this.holder(item) ?? first;
    const entry = found?.entry ?? entryFor(binding, hook.event, this.formerSpelling(item, file) ?? binding.spell(hook));
    const entries = [...(file.path === first.path ? (binding.heading ?? []) : []), entry];
    const wants = [{ file, entries, verb: 'add hook', takesOver: true, source: item.path }];
    return { wants, ...standing(`Runs at ${hook.event}.`) };
  }
}

export function hookRecipients(gathering: Gathering, hooks: Iterable<Hook>): Recipient<HookItem>[] {
  const declared = new Set([...hooks].map(meaningOf));
  return gathering.toolRecipients((tool) => {
    const { hooks } = bindingsOf(tool);
    return hooks && new HookLists(gathering, declared, tool, hooks);
  });
}
