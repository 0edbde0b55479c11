import { basename, join } from 'node:path';
import type { Scope } from '../config/scope.ts';
import { needsPlacement } from '../kinds/item.ts';
import type { Placed, State } from '../plan/survey.ts';
import { isGone, listFolder } from '../system/files.ts';
import { type Host, stateFolder } from '../system/host.ts';
import { isInside, statsOf } from '../system/paths.ts';
import { shortHash } from '../system/short-hash.ts';
import { addStamp, hasSettled } from '../system/stamp.ts';
import { readStored, writeStored } from '../system/stored.ts';
import type { Step } from './journal.ts';

export function scopesFolder(host: Host): string {
  return join(stateFolder(host), 'scopes');
}

/** Holds a scope's state, history and caches. */
export function scopeFolder(host: Host, { kind, root }: Pick<Scope, 'kind' | 'root'>): string {
  const name = kind === 'user' ? 'user' : `${basename(root).replace(/\W+/g, '-').slice(0, 40)}-${shortHash(root)}`;
  return join(scopesFolder(host), name);
}

export const STATE_FILE = 'state.json';

/** Whether the scope with this folder has been synced here, and not ejected since. */
export const hasState = (folder: string): boolean => !isGone(join(folder, STATE_FILE));

const isStrings = (list: unknown): boolean => Array.isArray(list) && list.every((item) => typeof item === 'string');

function isState(state: State): boolean {
  const { root, stores, skills, filled, copies, placed = {} } = state;
  const names = Object.values(placed).flatMap(({ subject, tool, link = '' }) => [subject, tool, link]);
  return (
    typeof root === 'string' && [stores, skills, Object.values(filled), Object.values(copies), names].every(isStrings)
  );
}

export interface LoadedState {
  state: State;
  status: 'found' | 'missing' | 'corrupt';
  /** The state file's stamp. It is absent if the file is so new that another write might not change the stamp. */
  stamp?: number;
}

/** Without a record, fewer things count as ours, so losing it only makes us more careful. */
export function loadState(host: Host, scope: Pick<Scope, 'kind' | 'root'>, earlier?: LoadedState): LoadedState {
  const file = join(scopeFolder(host, scope), STATE_FILE);
  const stats = statsOf(file);
  const stamp = stats && hasSettled(stats, Date.now()) ? addStamp(0, stats) : undefined;
  if (stamp !== undefined && stamp === earlier?.stamp) return earlier;
  const { data, corrupt } = readStored(file, isState);
  if (data) return { state: data, status: 'found', stamp };
  const state: State = { kind: scope.kind, root: scope.root, stores: [], skills: [], filled: {}, copies: {} };
  return { state, status: corrupt ? 'corrupt' : 'missing' };
}

export function saveState(host: Host, state: State, flush = false): void {
  writeStored(join(scopeFolder(host, state), STATE_FILE), state, flush);
}

export function notePlaced(state: State, path: string, record: Placed | undefined): void {
  if (record) (state.placed ??= {})[path] = record;
  else delete state.placed?.[path];
}

/** Keeps the record in step with a change that we made. A skill that we took out of the store is not a lost one. */
export function noteStep(state: State, step: Step): void {
  if (step.op === 'edit') return;
  const vacated = step.op === 'move' ? step.from : step.after.kind === 'absent' ? step.path : undefined;
  if (vacated !== undefined && state.stores.some((store) => isInside(vacated, store))) {
    state.skills = state.skills.filter((id) => id !== basename(vacated));
  }
  const { path, subject, tool } = step;
  if (step.op === 'put' && subject !== undefined && needsPlacement(subject) && tool !== undefined) {
    const link = step.after.kind === 'link' ? step.after.text : undefined;
    const isOurs = step.recordAfter !== undefined || (link !== undefined && !step.foreign);
    notePlaced(state, path, isOurs ? { subject, tool, link } : undefined);
  }
  if (step.op === 'move') delete state.copies[step.from];
  else if (step.recordAfter !== undefined) state.copies[step.path] = step.recordAfter;
  else if (step.recordBefore !== undefined) delete state.copies[step.path];
}

export function scopesWithFolders(host: Host): { scope: Pick<Scope, 'kind' | 'root'>; folder: string }[] {
  return listFolder(scopesFolder(host)).flatMap(({ name }) => {
    const folder = join(scopesFolder(host), name);
    const { data } = readStored(join(folder, STATE_FILE), isState);
    return data ? { scope: { kind: data.kind, root: data.root }, folder } : [];
  });
}

/** Every scope in which something was synced. A project may have been deleted since. */
export function knownScopes(host: Host): Pick<Scope, 'kind' | 'root'>[] {
  return scopesWithFolders(host).map(({ scope }) => scope);
}
