import { readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { rename } from '../platform/rename.ts';
import { isGone, listFolder, writePrivateFile } from '../system/files.ts';
import { fromHome, type Host } from '../system/host.ts';
import { ancestors, isInside } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { ClaimBook, loadClaims } from './claims.ts';
import { journalFile, readJournal, savedPath } from './journal.ts';
import { readMark, writeMark } from './mark.ts';
import { runFolder, runIds } from './runs.ts';
import { forgetTexts } from './saved-edit.ts';
import { STATE_FILE, scopeFolder, scopesFolder, scopesWithFolders } from './state.ts';

/** A run lies at `scopes/<scope>/history/<id>`. */
const SCOPES_ABOVE_RUN = 3;
const VERSIONS_FILE = join('versions', 'catalog.json');

type Moves = (readonly [from: string, to: string])[];

/** A link's text does not change when the project is renamed, even if it names the old path. */
const LINK_TEXTS = new Set(['text', 'texts', 'link']);

/** The same data, with each path in it, as a key or a value, at its new place. */
function moved<T>(data: T, moves: Moves): T {
  if (typeof data === 'string') {
    const move = moves.find(([from]) => isInside(data, from) || data.startsWith(`${from}/`));
    return (move ? move[1] + data.slice(move[0].length) : data) as T;
  }
  if (Array.isArray(data)) return data.map((item) => moved(item, moves)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [moved(key, moves), LINK_TEXTS.has(key) ? value : moved(value, moves)]),
  ) as T;
}

/** Rewrites a file that holds one JSON value a line. A damaged line stays as it is. */
function rewrite(path: string, change: (data: object) => object): void {
  const lines = ifPossible(() => readFileSync(path, 'utf8'))?.split('\n');
  const changed = lines?.map((line) => {
    try {
      return JSON.stringify(change(JSON.parse(line)));
    } catch {
      return line;
    }
  });
  if (changed) writePrivateFile(path, changed.join('\n'), true);
}

function relocateRun(run: string, moves: Moves): void {
  for (const step of readJournal(run).steps) {
    // A switch may name its skill by path, and the earlier text of that file has the old one.
    if (step.op === 'edit' && JSON.stringify(moved(step.reversals, moves)) !== JSON.stringify(step.reversals))
      forgetTexts(savedPath(run, step.number), step);
  }
  for (const file of [journalFile(run), join(run, 'run.json')]) rewrite(file, (data) => moved(data, moves));
}

/** Rewrites the paths in a scope's state, versions and history, and hands its claims to its new root. */
function relocateScope(host: Host, folder: string, root: string, moves: Moves): void {
  for (const id of runIds(folder)) relocateRun(runFolder(folder, id), moves);
  // An entry stays as its file has it. The next sync then takes it out, and writes the one for the new path.
  const release = loadClaims(host).filter(({ owner }) => owner === root);
  const claim = release.map((old) => ({ ...old, owner: moved(root, moves), file: moved(old.file, moves) }));
  new ClaimBook(host).change({ release, claim });
  for (const file of [VERSIONS_FILE, STATE_FILE]) rewrite(join(folder, file), (data) => moved(data, moves));
}

/**
 * Makes the state, history and claims of the project at `from` those of the project at `to`. Hold the lock. The folder
 * is renamed last, so after a kill the next command finds it and finishes the job.
 */
export function relocate(host: Host, folder: string, from: string, to: string): void {
  const target = scopeFolder(host, { kind: 'project', root: to });
  const moves: Moves = [
    [folder, target],
    [from, to],
    [fromHome(host, from), fromHome(host, to)],
  ];
  relocateScope(host, folder, from, moves);
  const mark = readMark(host);
  if (mark?.scope.root === from) writeMark(host, moved(mark, moves));
  takePlace(folder, target);
}

function takePlace(folder: string, target: string): void {
  // What `eject` left of another project there may be the only copy of something.
  if (listFolder(target).some((entry) => entry.isDirectory())) rename(target, `${target}-${Date.now()}`);
  else if (!isGone(target)) rmSync(target, { recursive: true });
  rename(folder, target);
}

/**
 * Makes the state of the home folder `from` that of this one, with that of the projects that came along. Hold the lock.
 * The user scope and the mark change last, so after a kill the next command finishes the job.
 */
export function relocateHome(host: Host, from: string): void {
  const mark = readMark(host);
  const formerScopes = (mark && ancestors(mark.run)[SCOPES_ABOVE_RUN]) ?? scopesFolder(host);
  const userLast = scopesWithFolders(host).sort((a, b) => a.scope.kind.localeCompare(b.scope.kind));
  const ways = userLast.map(({ folder, scope: { kind, root } }) => {
    const here = moved(root, [[from, host.home]]);
    const to = isGone(here) ? root : here;
    return { folder, root, to, target: scopeFolder(host, { kind, root: to }) };
  });
  const moves: Moves = [
    ...ways.map(({ folder, target }) => [join(formerScopes, basename(folder)), target] as const),
    ...ways.map(({ root, to }) => [root, to] as const).sort(([a], [b]) => b.length - a.length),
    [from, host.home],
  ];
  for (const { folder, root, target } of ways) {
    relocateScope(host, folder, root, moves);
    if (target !== folder) takePlace(folder, target);
  }
  if (mark) writeMark(host, { ...moved(mark, moves), home: host.home }, true);
}
