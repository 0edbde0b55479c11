import { dirname, join, relative } from 'node:path';
import { trustedPath } from '../../config/scope.ts';
import { switchOf } from '../../config/switches.ts';
import { ignoredAmong } from '../../git/git.ts';
import { Repositories } from '../../git/ignore-rules.ts';
import { entersGit, isPrivate, privateTextObstacle } from '../../git/private-text.ts';
import { Caches } from '../../observe/caches.ts';
import { toolsBound } from '../../observe/disk.ts';
import { readHolding } from '../../observe/holding.ts';
import type { Proposer } from '../../observe/proposal.ts';
import { ABSENT, type Action, type Content, editFile } from '../../plan/action.ts';
import type { Setup, Survey } from '../../plan/survey.ts';
import { readText } from '../../system/files.ts';
import { groupBy } from '../../system/group.ts';
import { ancestors, isInside, linkText, portablePath, realPath, realPlace, statsOf } from '../../system/paths.ts';
import { type Problem, toProblem } from '../../system/problem.ts';
import { commandFor, someOf } from '../../system/words.ts';
import { importsIn, movedText, namesFile } from '../../tools/imports.ts';
import { type AdoptionWish, couldShare } from '../kind.ts';
import { hidingFallbacks } from './fallbacks.ts';
import { findInstructions } from './find.ts';
import { type InstructionFiles, instructionsId, ROOT_INSTRUCTIONS, SHARED_NAME, topFolder } from './item.ts';
import { type OwnFile, ownFiles } from './own-files.ts';
import { joinPassages } from './passages.ts';

type Obstacle = [cause: string, fix: string];

const BY_HAND = 'Move what the team may read to AGENTS.md by hand.';

/** Takes the tools' own files into the AGENTS.md of their folder, from the top folder down. */
class Adoption {
  readonly actions: Action[] = [];
  readonly problems: Problem[] = [];
  /** The bytes of each folder's AGENTS.md, as the actions so far leave it. */
  private readonly sizes = new Map<string, number>();
  private readonly repositories: Repositories;

  constructor(
    private readonly setup: Setup,
    { paths }: InstructionFiles,
  ) {
    this.repositories = new Repositories(setup.site.host);
    for (const path of paths)
      if (path === join(dirname(path), SHARED_NAME)) this.sizes.set(dirname(path), statsOf(realPath(path))?.size ?? 0);
  }

  /** Why text may not go from this file into one that is committed. */
  private secrecy({ real, names: [{ tool, folder }] }: OwnFile, target: string): Obstacle | undefined {
    const { scope, site, layers } = this.setup;
    const id = instructionsId(scope, folder);
    if (!switchOf(layers, id, tool).on)
      return [`"${id}" is switched off for its tool`, `Run ${commandFor('enable', id, '--tool', tool)} first.`];
    const isUsers = toolsBound(this.setup, 'instructions').some(
      (one) => site.project && one.binding.userFile && realPath(one.binding.userFile(one.site.host)) === real,
    );
    if (isUsers) return ['it is your own file for all projects', 'Run `skills-sync adopt --instructions --global`.'];
    if (!scope.checkout) return undefined;
    const [name = '', targetName = ''] = [real, target].map((path) => portablePath(scope.root, path));
    const ignored = ignoredAmong(site.host, scope.root, [name, targetName]);
    if (ignored.includes(name)) return ['git ignores it, and AGENTS.md is shared', BY_HAND];
    if (ignored.includes(targetName))
      return ['git ignores AGENTS.md, so a clone would lack the text', 'Stop ignoring AGENTS.md.'];
    if (isPrivate(real) && !isPrivate(folder) && entersGit(this.repositories, real, target))
      return ['only you may read it, and AGENTS.md is shared', BY_HAND];
    return undefined;
  }

  private exposure(from: string, target: string): Obstacle | undefined {
    return this.setup.site.project ? undefined : privateTextObstacle(this.repositories, from, target);
  }

  /** Some tools read only so many bytes of all the files from the root down to where they start. */
  private overflow(folder: string, before: string, after: string): Obstacle | undefined {
    const size = Buffer.byteLength(after);
    if (!this.setup.site.project || after === before) return undefined;
    const sizeOf = (one: string): number => (one === folder ? size : (this.sizes.get(one) ?? 0));
    const total = (end: string): number => ancestors(end).reduce((sum, one) => sum + sizeOf(one), 0);
    const below = [...this.sizes.keys()].filter((one) => one !== folder && isInside(one, folder));
    // A text that only changes its name pushes nothing, and such a tool got none of it before.
    const longest = Math.max(...below.map(total), before ? total(folder) : 0);
    for (const { tool, binding, site } of toolsBound(this.setup, 'instructions')) {
      const limit = binding.limit?.(site);
      if (limit && longest > limit.bytes)
        return [`it would push text past the ${limit.bytes >> 10} KiB that ${tool.label} reads`, limit.fix];
    }
    return undefined;
  }

  /** What stands at a file's place once its text has moved. Every link to that place goes on working. */
  private successor({ real, names, isLinked, importLines }: OwnFile, target: string, text: string): Content {
    const [{ tool, binding, site, folder }] = names;
    const source = join(folder, SHARED_NAME);
    const link: Content = { kind: 'link', text: relative(dirname(real), site.project ? realPlace(source) : target) };
    const { noLinks, tools } = this.setup;
    if (names.length > 1 && !noLinks) return link;
    const copies = noLinks || tools.some((one) => one.tool.id === tool && one.chosen === 'copy');
    const hasImports = importsIn(site.host, target, text).some(namesFile);
    const standIn = binding.standIn?.(site, { real, source, copies, hasImports, keepsLines: importLines.length > 0 });
    const lines = [...(typeof standIn === 'object' ? [standIn.line] : []), ...importLines];
    if (lines.length > 0) return { kind: 'file', text: `${lines.join('\n')}\n` };
    return standIn === 'link' || real !== realPlace(names[0].path) || (isLinked && !copies) ? link : ABSENT;
  }

  /** The file that people edit already stays the one file, and AGENTS.md becomes one more link to it. */
  private keeper(source: string, files: readonly OwnFile[]): OwnFile | undefined {
    const [most] = files.filter(({ isLinked }) => isLinked).sort((a, b) => b.names.length - a.names.length);
    if (!most || this.setup.noLinks || linkText(source) !== undefined) return undefined;
    const isInDotfiles = linkText(dirname(source)) !== undefined;
    if (statsOf(source)) return this.setup.site.project || isInDotfiles ? undefined : most;
    return isInDotfiles && most.names.length === 1 ? undefined : most;
  }

  /** A dotfiles repository may be public, so it must not gain text unnoticed. */
  private warnOfCommit(from: readonly string[], path: string): void {
    const outside = from.filter((file) => entersGit(this.repositories, file, path));
    if (outside.length === 0) return;
    const message = `Git would commit this file, which gains the text of ${someOf(outside)}.`;
    this.problems.push({ code: 'enters-git', severity: 'warning', path, message, fix: 'Read it before you commit.' });
  }

  takeFolder(folder: string, found: readonly OwnFile[]): void {
    const { scope, site } = this.setup;
    const source = join(folder, SHARED_NAME);
    const own = trustedPath(scope, source);
    const subject = instructionsId(scope, folder);
    const isBarred = ({ names: [{ path }] }: OwnFile, obstacle?: Obstacle): boolean => {
      const [cause, fix = ''] = obstacle ?? [];
      const message = `It stays where it is: ${cause}.`;
      if (cause) this.problems.push({ code: 'not-adopted', severity: 'warning', path, message, fix });
      return cause !== undefined;
    };
    const files = found.filter((file) => !isBarred(file, this.secrecy(file, own)));
    const texts = files.filter(({ text }) => text);
    const keeper = this.keeper(source, texts);
    const target = keeper?.real ?? own;
    const before = readText(target);
    if (before === undefined && texts.length === 0) return;
    if (keeper && isBarred(keeper, this.exposure(own, target) ?? this.overflow(folder, '', before ?? ''))) return;

    const absorbed = [own, target, ...texts.map(({ real }) => real)];
    // Neither may import a file whose text it now has, or that is about to be a link to it.
    const moved = (text: string, from: string): string => movedText(site.host, text, from, target, absorbed);
    let text = keeper ? joinPassages(before ?? '', moved(readText(own) ?? '', own)) : (before ?? '');
    const taken = files.filter((file) => {
      const joined = file === keeper ? text : joinPassages(text, moved(file.text, file.real));
      const exposure = joined === text ? undefined : this.exposure(file.real, target);
      if (file === keeper || isBarred(file, exposure ?? this.overflow(folder, text, joined))) return false;
      text = joined;
      return true;
    });
    if (before === undefined && text === '') return;
    const linked = taken.filter(({ importLines }) => importLines.length === 0).map(({ real }) => real);
    text = movedText(site.host, text, target, target, [...linked, ...(keeper ? [own] : [])]);
    this.sizes.set(folder, Buffer.byteLength(text));

    const put = (verb: string, path: string, content: Content, inPlace?: boolean): number =>
      this.actions.push({ op: 'put', verb, path, subject, expect: readHolding(path), content, inPlace });
    const from = [...(keeper && statsOf(own) ? [own] : []), ...taken.filter((one) => one.text).map(({ real }) => real)];
    // A hard link that is about to be set aside has to keep its text until then.
    const inPlace = !taken.some(({ real }) => statsOf(real)?.ino === statsOf(target)?.ino);
    if (text !== before) put('move text into', target, { kind: 'file', text, from }, inPlace);
    if (!site.project && text !== before) this.warnOfCommit(from, target);
    if (keeper) put('link', own, { kind: 'link', text: relative(dirname(own), target) });
    for (const file of taken) {
      const content = this.successor(file, target, text);
      // In a project, an import alone does not reach a tool that starts in a subfolder.
      const isNeeded = file.text || (file.importsSource && site.project);
      if (isNeeded && !(content.kind === 'file' && content.text === readText(file.real)))
        put('move to history', file.real, content);
    }
  }
}

function takeFiles(setup: Setup, around: InstructionFiles, files: readonly OwnFile[]): Adoption {
  const adoption = new Adoption(setup, around);
  const byFolder = [...groupBy(files, ({ names: [{ folder }] }) => folder)].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [folder, inFolder] of byFolder) {
    try {
      adoption.takeFolder(folder, inFolder);
    } catch (error) {
      adoption.problems.push(toProblem(error, join(folder, SHARED_NAME)));
    }
  }
  const barred = new Map(hidingFallbacks(setup, around, adoption.actions));
  const others = files.filter(({ names: [{ folder }] }) => !barred.has(realPath(folder)));
  if (others.length === files.length) return adoption;
  const narrower = takeFiles(setup, around, others);
  narrower.problems.push(...adoption.problems.filter(({ path }) => barred.has(dirname(path))), ...barred.values());
  return narrower;
}

/** Gathers what the tools' own files say in AGENTS.md, and turns sharing on. The originals go to the history. */
export function adopt({ from }: AdoptionWish): Proposer {
  return async ({ setup, survey, caches }) => {
    const { scope, layers } = setup;
    const around = findInstructions({ setup, caches });
    const { files, problems } = ownFiles(setup, (await survey()).state, around, from);
    const adoption = takeFiles(setup, around, files);
    const { actions } = adoption;
    problems.push(...adoption.problems);
    const path = join(topFolder(scope), SHARED_NAME);
    const hasSource = [path, ...around.paths].some((one) => one === join(dirname(one), SHARED_NAME) && statsOf(one));
    if (!hasSource && actions.length === 0) {
      const message = 'There are no instructions to gather.';
      const fix = 'Write this file, and run the command again.';
      return { problems: [...problems, { code: 'not-adopted', severity: 'note', path, message, fix }] };
    }
    const entry = { at: ['instructions'], value: true };
    const subject = actions[0]?.subject ?? ROOT_INSTRUCTIONS;
    const turnOn = editFile(scope.configFile, 'write config', [{ op: 'add', entry }], { subject });
    // Sharing is on before any tool's file gives way, so that the next sync finishes a run that was cut short.
    const firstAside = actions.findIndex(({ verb }) => verb === 'move to history');
    if (!layers.shared.config.instructions) actions.splice(firstAside < 0 ? actions.length : firstAside, 0, turnOn);
    return { actions, problems };
  };
}

export function shareable(survey: Survey): Problem[] {
  const { layers, scope, site, state } = survey;
  if (layers.shared.config.instructions) return [];
  const around = findInstructions({ setup: survey, caches: new Caches(site.host, scope) });
  const files = ownFiles(survey, state, around).files.filter(
    ({ text, names, real, isLinked }) => text && !(isLinked && names.length > 1) && !around.ignored.has(real),
  );
  const paths = files.map(({ names: [{ path }] }) => path);
  const named = paths.slice(0, 4).map((path) => portablePath(scope.root, path));
  const rest = paths.length > named.length ? ` and ${paths.length - named.length} more` : '';
  const message = `Instructions that not every tool reads: ${named.join(', ')}${rest}.`;
  const fix = 'Share them with `skills-sync adopt --instructions`.';
  return paths[0]
    ? [
        couldShare(
          paths[0],
          message,
          fix,
          files.map(({ names }) => names[0]),
        ),
      ]
    : [];
}
