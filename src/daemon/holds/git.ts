import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { Action } from '../../plan/action.ts';
import type { Survey } from '../../plan/survey.ts';
import { type Checkout, findCheckout } from '../../system/checkout.ts';
import { isGone } from '../../system/files.ts';
import { askGit, ignoredAmong } from '../../system/git.ts';
import { ancestors, isInside, isProjectPath, portablePath, realPath } from '../../system/paths.ts';
import { type Hold, heldBack, type Rule } from './hold.ts';
import { changedAt, untilQuiet, WRITE_QUIET } from './quiet.ts';

const UNDER_WAY = [
  'index.lock',
  'HEAD.lock',
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
];

function whileBusy({ root, gitFolder }: Checkout, began: number): Hold | undefined {
  const marker = UNDER_WAY.map((name) => join(gitFolder, name)).find((path) => existsSync(path));
  // A fresh index shows that git was at work while the pass looked, or is between two steps.
  if (!marker) return untilQuiet(changedAt(join(gitFolder, 'index')), WRITE_QUIET, began);
  const fix = 'Finish or abort it. If a git that crashed left this behind, remove it.';
  const problem = heldBack('git-busy', { path: marker }, `The daemon waits while git is at work in ${root}.`, fix);
  return { wakeOn: [marker], ...(untilQuiet(changedAt(marker), 1000, began) ?? { problem }) };
}

/** Mid-checkout, the project or the repository that holds the store is a mix of two states. */
export const gitBusyRule: Rule = (actions, { survey: { scope, store }, began }) => {
  const checkouts = actions.length > 0 ? [scope.checkout, findCheckout(store.real)] : [];
  const [hold] = checkouts.flatMap((checkout) => (checkout && whileBusy(checkout, began)) ?? []);
  return () => hold;
};

/** Git lists files; this answers for their folders too, and for what lies in a listed submodule. */
class Listed {
  private readonly paths: Set<string>;
  readonly folders = new Set<string>();

  constructor(root: string, names: string[]) {
    this.paths = new Set(names.map((name) => join(root, name)));
    for (const path of this.paths) for (const folder of ancestors(dirname(path), root)) this.folders.add(folder);
  }

  touches(path: string): boolean {
    return this.folders.has(path) || ancestors(path).some((above) => this.paths.has(above));
  }
}

interface GitView {
  tracked: Listed;
  /** Untracked, or different from the last commit. */
  uncommitted: Listed;
  ignored: Listed;
}

function readGitView(
  { site, scope }: Survey,
  { root }: Checkout,
  written: string[],
  read: string[],
): GitView | undefined {
  const inside = [...written, ...read].filter((path) => path !== scope.root && isProjectPath(path, scope.root));
  const tops = new Set(inside.map((path) => ancestors(path, scope.root).at(-2) ?? path));
  const list = (...args: string[]): string[] | undefined =>
    askGit(site.host, root, ['--literal-pathspecs', ...args, '-z', '--', ...tops]);
  const tracked = list('ls-files');
  const status = list('status', '--porcelain', '--no-renames', '--untracked-files=all');
  if (!tracked || !status) return undefined;
  return {
    tracked: new Listed(root, tracked),
    uncommitted: new Listed(
      root,
      status.map((line) => line.slice(3)),
    ),
    ignored: new Listed(
      root,
      ignoredAmong(
        site.host,
        root,
        written.map((path) => portablePath(root, path)),
      ),
    ),
  };
}

/** The plan has git ignore these before they are made. */
function isKeptOutOfGit(action: Action): boolean {
  return (action.op === 'edit' ? action.changes : [action]).every(
    ({ personal, subject }) => personal && subject !== undefined,
  );
}

/**
 * An untracked file blocks a switch to a branch that tracks it, and a changed one blocks a switch or a rebase. So the
 * daemon adds neither, except as the mirror of something that is itself untracked or changed.
 */
export const gitCleanRule: Rule = (actions, { survey }) => {
  const { scope, store, layers, places } = survey;
  const { checkout } = scope;
  const placeOf = (action: Action): string => (action.op === 'edit' ? realPath(action.path) : action.path);
  const judged = new Set(
    actions.filter((action) => isProjectPath(placeOf(action), scope.root) && !isKeptOutOfGit(action)),
  );
  if (!checkout || judged.size === 0) return () => undefined;

  const sources = new Map(places.map(({ mirror }) => [mirror.path, mirror.source?.real]));
  const sourceOf = (action: Action): string | undefined => {
    if (action.op === 'move') return action.from;
    return action.op === 'put' && action.content.kind === 'copy' ? action.content.from : sources.get(action.path);
  };
  const config = realPath(layers.shared.file.path);
  const read = [config, store.real, ...[...judged].flatMap((action) => sourceOf(action) ?? [])];
  const view = readGitView(survey, checkout, [...judged].map(placeOf), read);

  const isHarmless = (action: Action, { tracked, uncommitted, ignored }: GitView): boolean => {
    const path = placeOf(action);
    const source = sourceOf(action);
    if (action.op === 'move') return !tracked.touches(action.from);
    if (ignored.touches(path)) return true;
    if (!tracked.touches(path))
      return !isGone(path) || (source ? !tracked.touches(source) : uncommitted.touches(config));
    if ([path, config, source].some((cause) => cause !== undefined && uncommitted.touches(cause))) return true;
    // The skill has left the store, and that is not committed yet.
    return (
      !source &&
      [...uncommitted.folders].some((folder) => isInside(folder, store.real) && folder.endsWith(sep + action.subject))
    );
  };
  const message = view
    ? 'The daemon leaves this as it is: changing it unasked could make a git checkout or rebase fail.'
    : 'The daemon leaves this as it is, because git does not answer in this project.';
  const wakeOn = [join(checkout.gitFolder, 'index'), join(checkout.root, '.gitignore')];
  return (action) => {
    if (!judged.has(action) || (view && isHarmless(action, view))) return undefined;
    const fix = `Run \`skills-sync ${action.op === 'move' ? 'adopt' : 'sync'}\` and commit the result.`;
    return { problem: heldBack('held-for-git', action, message, fix), wakeOn };
  };
};
