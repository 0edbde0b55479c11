import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { type Scope, trustedPath, userScope } from '../../config/scope.ts';
import { findCheckout } from '../../git/checkout.ts';
import { readHolding } from '../../observe/holding.ts';
import type { Proposer } from '../../observe/proposal.ts';
import { refuseLinking } from '../../observe/tracked.ts';
import { type Action, editFile } from '../../plan/action.ts';
import type { Survey } from '../../plan/survey.ts';
import { isGone } from '../../system/files.ts';
import { expandPath, type Host } from '../../system/host.ts';
import { ancestors, foldName, isInside, portablePath, realPath, realPlace, statsOf } from '../../system/paths.ts';
import { Failure, type Problem, toProblem, UsageFailure } from '../../system/problem.ts';
import { itemId } from '../item.ts';
import { filesFolder } from './folder.ts';
import { reserved, type Taken } from './index.ts';
import { refuseBreaking, refuseCredentials, refuseGitsOwn } from './refusals.ts';

/** A bare word is a skill's name, unless a file here has it. */
export function looksLikePath({ cwd }: Host, word: string): boolean {
  return /^[.~]|[/\\]/.test(word) || statsOf(realPath(join(cwd, word)))?.isFile() === true;
}

/** The path as it is reached from a scope's root, which may itself have been spelled through a link. */
function within(host: Host, { root }: Scope, word: string): string | undefined {
  const path = expandPath(host, word, host.cwd);
  const top = ancestors(path).findLast((folder) => realPath(folder) === root);
  return top && join(root, relative(top, path));
}

/** The project around the working folder if the paths lie in it, and otherwise the user's scope. */
export function scopeHolding(host: Host, around: Scope, words: readonly string[]): Scope {
  return words.some((word) => within(host, around, word)) ? around : userScope(host);
}

class FileAdoption {
  readonly actions: Action[] = [];
  readonly problems: Problem[] = [];
  private readonly folder: string;
  private readonly taken: Taken;
  private readonly sources: string[];

  constructor(private readonly survey: Survey) {
    this.folder = filesFolder(survey.scope);
    this.sources = (survey.layers.shared.config.files ?? []).map(({ source }) => this.locate(source));
    const { places, items, watched } = survey;
    this.taken = reserved(survey, [this.folder], [{ places, items, watched }]);
  }

  private locate(path: string): string {
    return expandPath(this.survey.site.host, path, this.survey.scope.root);
  }

  private spell(path: string): string {
    const { root } = this.survey.scope;
    return isInside(path, root) ? portablePath(root, path) : path;
  }

  /** Its own name if that is free, and otherwise with the folders above it, as in "tool-settings.json". */
  private freePlace(path: string): string {
    const parts = relative(this.survey.scope.root, path)
      .split(sep)
      .map((part) => part.replace(/^\.+(?=.)/, ''));
    for (let count = 1; ; count++) {
      const number = count > parts.length ? [count - parts.length + 1] : [];
      const place = join(this.folder, [...number, ...parts.slice(-count)].join('-'));
      if (isGone(place) && !this.sources.some((source) => foldName(source) === foldName(place))) return place;
    }
  }

  /** What a link leads to, such as a file among someone's dotfiles, stays the one file. */
  private livesElsewhere(path: string, real: string): boolean {
    if (realPlace(path) !== real) return true;
    const repository = real === path ? undefined : findCheckout(dirname(real))?.root;
    return repository !== undefined && !isInside(realPath(this.folder), repository);
  }

  take(path: string): void {
    const { scope, site, layers } = this.survey;
    const declared = layers.shared.config.files?.find(({ targets }) =>
      targets.some((one) => this.locate(one) === path),
    );
    // A run that was cut short may have declared it, and not yet moved it.
    if (declared && (!isGone(this.locate(declared.source)) || !existsSync(path))) return;
    const real = trustedPath(scope, path);
    if (!existsSync(real))
      throw new Failure({
        code: 'source-missing',
        message: 'There is no such file or folder.',
        fix: 'Check the path.',
      });
    const clash = declared ? undefined : (this.taken.clash(realPlace(path)) ?? this.taken.clash(real));
    if (clash) {
      const message = `This and ${clash} are the same, or one lies inside the other.`;
      throw new Failure({ code: 'target-overlap', message, fix: 'Adopt only what is not managed yet.' });
    }
    refuseGitsOwn(scope, path);
    refuseCredentials(this.survey, path, real);
    const stays = !declared && this.livesElsewhere(path, real);
    const source = declared ? this.locate(declared.source) : stays ? real : this.freePlace(path);
    const place = trustedPath(scope, source);
    if (!stays) {
      refuseBreaking(real, place);
      refuseLinking(site, real, place);
    }
    const subject = itemId('files', this.spell(source));
    const entry = {
      at: ['files'],
      value: { source: this.spell(source), targets: [this.spell(path)] },
      item: true as const,
    };
    if (!declared) this.actions.push(editFile(scope.configFile, 'write config', [{ op: 'add', entry }], { subject }));
    if (!stays)
      this.actions.push({ op: 'move', verb: 'adopt', from: real, path: place, subject, expect: readHolding(real) });
    this.sources.push(source);
    this.taken.add('another target', realPlace(path));
  }
}

/** Moves files and folders into `.agents/files`, and declares them. The sync that follows links them back. */
export function adoptingFiles(words: readonly string[]): Proposer {
  return async ({ setup: { scope, site }, survey }) => {
    const paths = words.map((word) => {
      const path = within(site.host, scope, word);
      if (path) return path;
      throw new UsageFailure({
        code: 'bad-option',
        path: expandPath(site.host, word, site.host.cwd),
        message: `This lies outside ${scope.root}.`,
        fix: "Adopt a project's files from inside it, and those of your home folder with a command of their own.",
      });
    });
    const adoption = new FileAdoption(await survey());
    for (const path of new Set(paths)) {
      try {
        adoption.take(path);
      } catch (error) {
        adoption.problems.push(toProblem(error, path));
      }
    }
    return adoption;
  };
}
