import { basename, dirname, join, relative } from 'node:path';
import { standardStore } from '../../config/layers.ts';
import { type Scope, trustedPath } from '../../config/scope.ts';
import { withoutBom } from '../../formats/read.ts';
import type { Edit } from '../../formats/types.ts';
import { ignoredOnes } from '../../observe/ignored.ts';
import type { Observer } from '../../observe/observer.ts';
import { RECORD_FILE } from '../../observe/record-file.ts';
import type { ObservedKind, Setup } from '../../plan/survey.ts';
import { groupBy } from '../../system/group.ts';
import { expandPath, stateFolder } from '../../system/host.ts';
import { ancestors, foldName, realPath, realPlace } from '../../system/paths.ts';
import { Failure } from '../../system/problem.ts';
import type { Delivery } from '../../tools/binding.ts';
import { Gathering } from '../gathering.ts';
import { type Item, itemId } from '../item.ts';
import type { Recipient } from '../recipient.ts';
import { filesFolder } from './folder.ts';
import type { FileRule } from './item.ts';

/** Paths that no target may be, hold or lie in. A look-up takes as long with thousands of them as with one. */
export class Taken {
  private readonly at = new Map<string, string>();
  private readonly below = new Map<string, string>();

  add(what: string, path: string): void {
    const [own = '', ...above] = ancestors(foldName(path));
    this.at.set(own, `${what} (${path})`);
    for (const folder of above) this.below.set(folder, `${what} (${path})`);
  }

  /** What overlaps the path. */
  clash(path: string): string | undefined {
    const folded = foldName(path);
    return this.below.get(folded) ?? this.at.get(ancestors(folded).find((one) => this.at.has(one)) ?? '');
  }
}

type Earlier = Pick<ObservedKind, 'places' | 'items' | 'watched'>;

export function reserved({ scope, store, tools, site }: Setup, sources: string[], earlier: readonly Earlier[]): Taken {
  const taken = new Taken();
  const both = (what: string, paths: string[]): void => {
    for (const path of paths) for (const way of [realPlace(path), realPath(path)]) taken.add(what, way);
  };
  const personal = tools.flatMap(({ tool }) => {
    const file = tool.switch?.files(site).personal;
    // A worktree's own is read as well as the main checkout's.
    return file?.within ? join(scope.root, relative(file.within, file.path)) : [];
  });
  const roots = tools.filter(({ enabled }) => enabled).map(({ root }) => root);
  const others = earlier.filter(({ items }) => items).flatMap(({ places }) => places);
  for (const { mirror } of others) if (mirror.source) taken.add('another target', mirror.path);
  both('a source', [...earlier.flatMap(({ watched = [] }) => watched), ...sources]);
  // Tools take these for a person's own word, as on which of a project's servers may start.
  both("a tool's personal settings", personal);
  both(
    'our own config or state',
    [scope.configFile, scope.localFile ?? scope.configFile].map(({ path }) => path),
  );
  both('our own config or state', [stateFolder(site.host), join(scope.root, RECORD_FILE)]);
  both("a tool's skills folder", roots);
  both('the store', [store.path, standardStore(scope), ...store.offFolders.map(({ path }) => path), ...store.linkedTo]);
  return taken;
}

/** Git does not read these files of a repository through a link. */
export function isGitsOwn({ checkout }: Scope, path: string): boolean {
  return checkout !== undefined && /^\.(gitignore|gitattributes|gitmodules|mailmap)$/.test(basename(path));
}

/** When a git-ignored file is adopted, its source is ignored too, so only the checkout that adopted it has it. */
function isSomeoneElses({ setup: { scope, site }, state, caches }: Observer, id: string, targets: string[]): boolean {
  const isPlacedHere = Object.values(state.placed ?? {}).some(({ subject }) => subject === id);
  const ignored = scope.checkout && !isPlacedHere ? ignoredOnes(site.host, scope.checkout, targets, caches) : undefined;
  return ignored?.length === targets.length;
}

export function observeFiles(observer: Observer, earlier: readonly ObservedKind[]): ObservedKind {
  const { setup, claims } = observer;
  const { scope, site, layers } = setup;
  const gathering = new Gathering(observer, { kind: 'files', noun: 'file' });
  const locate = (path: string): string => expandPath(site.host, path, scope.root);
  const rules = layers.shared.config.files ?? [];
  const taken = reserved(setup, [...new Set(rules.map(({ source }) => locate(source)))], earlier);
  const edited = new Taken();
  for (const { file } of claims) edited.add('', realPlace(file.path));
  for (const { entries = [], tables = [] } of earlier)
    for (const { file } of [...entries, ...tables]) edited.add('', realPlace(file.file.path));

  const want = (from: string, path: string, copies: boolean, header?: string): Delivery => {
    const refusal = (message: string, fix: string): Failure =>
      new Failure({ code: 'target-overlap', path, message, fix });
    trustedPath(scope, dirname(path));
    const place = realPlace(path);
    const clash = taken.clash(place) ?? taken.clash(path);
    if (clash && place !== realPath(from)) {
      const message = `This target and ${clash} are the same, or one lies inside the other.`;
      throw refusal(message, 'Choose another target under [[files]].');
    }
    if (copies && edited.clash(place)) {
      const message = 'skills-sync writes settings into this file, so it cannot also be a copy of another file.';
      throw refusal(message, 'Use mode = "link" for it, and no header.');
    }
    taken.add('another target', place);
    if (header !== undefined) {
      const text = header + withoutBom(gathering.disk.read(from) ?? '');
      return { wants: [{ path, from, text: text.replaceAll('\r\n', '\n') }], reason: 'Generated, with its header.' };
    }
    return { wants: [{ path, from }], reason: copies || setup.noLinks ? 'Copied.' : 'Linked.' };
  };
  const plainSite = gathering.siteOf();
  // The target, as written, stands where other items have a tool: it names one side of a conflict.
  const recipientsOf = ({ targets, mode, header, on_edit: onEdit = 'keep' }: FileRule): Recipient<Item>[] =>
    targets.map((id) => {
      const copies = mode === 'copy' || header !== undefined || isGitsOwn(scope, id);
      const binding = { want: ({ path }: Item) => want(path, locate(id), copies, header) };
      return { id, label: id, site: plainSite, binding, copies, onEdit };
    });

  for (const [source, own] of groupBy(rules, (rule) => rule.source)) {
    const [id, path] = [itemId('files', source), locate(source)];
    const edits = own.map((value): Edit => ({ op: 'drop', entry: { at: ['files'], value, item: true }, keepDepth: 0 }));
    gathering.attempt(id, path, () => {
      const item: Item = { id, path, runsCode: 'possibly', removal: { edits } };
      const targets = own.flatMap((rule) => rule.targets.map(locate));
      const wasAdopted = dirname(path) === filesFolder(scope);
      if (wasAdopted && !gathering.disk.exists(path) && isSomeoneElses(observer, id, targets))
        return gathering.deliver(item, []);
      gathering.requireSource(path, 'Bring it back, or take its [[files]] entry out of the config.');
      gathering.deliver(item, own.flatMap(recipientsOf));
    });
  }
  return gathering.finish();
}
