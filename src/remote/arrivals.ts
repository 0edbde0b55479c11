import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Setup, Survey } from '../plan/survey.ts';
import { digestOf, readContent } from '../sources/content.ts';
import { readInstalled, readLock } from '../sources/lock-file.ts';
import { isSamePin } from '../sources/lock-format.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { someOf } from '../system/words.ts';
import { findDotfiles } from './dotfiles.ts';

/** The skills that were installed here, are unedited, and have left a user lock that came from another machine. */
export function unpinnedSkills({ scope, site, store }: Setup): string[] {
  const lock = readLock(site.host, scope);
  if (scope.kind !== 'user' || !lock.text?.trim()) return [];
  return [...readInstalled(site.host, scope).pins].flatMap(([name, { digest }]) => {
    const real = lock.pins.has(name) ? undefined : store.byId.get(name)?.real;
    return real !== undefined && digestOf(readContent(real)) === digest ? name : [];
  });
}

function lockProblems(setup: Setup, skipsMissing: boolean): Problem[] {
  const { scope, site, store } = setup;
  const [lock, installed] = [readLock(site.host, scope), readInstalled(site.host, scope)];
  const isBehind = (name: string): boolean => {
    const [pin, had, real] = [lock.pins.get(name), installed.pins.get(name), store.byId.get(name)?.real];
    if (real === undefined) return !had && !skipsMissing;
    return (
      had !== undefined &&
      !isSamePin(pin, had) &&
      had.digest !== pin?.digest &&
      digestOf(readContent(real)) === had.digest
    );
  };
  const names = [...[...lock.pins.keys()].filter(isBehind), ...unpinnedSkills(setup)];
  if (names.length === 0) return [];
  const message = `Another machine added, updated or removed these skills in the lock, and this one has not caught up: ${someOf(names)}.`;
  return [
    { code: 'lock-ahead', severity: 'warning', path: lock.file.path, message, fix: 'Run `skills-sync install`.' },
  ];
}

/** What a `git pull` or a new clone of the user's own dotfiles has left to do. A caller that reports missing skills itself `skipsMissing`. */
export function arrivalProblems(survey: Survey, skipsMissing: boolean): Problem[] {
  if (survey.layers.shared.exists) return ifPossible(() => lockProblems(survey, skipsMissing)) ?? [];
  const folder = findDotfiles(survey)?.configFolder;
  const path = folder && join(folder, basename(survey.scope.configFile.path));
  if (!path || !existsSync(path)) return ifPossible(() => lockProblems(survey, skipsMissing)) ?? [];
  const message = 'Your dotfiles hold a config that this machine does not use yet.';
  return [{ code: 'kept-in-git', severity: 'warning', path, message, fix: 'Run `skills-sync init --global`.' }];
}
