import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { splitFrontmatter } from '../formats/frontmatter.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { ancestors } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { PLUGIN_ROOT, SKILL_FOLDER } from '../tools/authoring.ts';
import type { FileData, Files } from './content.ts';
import { distinctOffers, type Offer } from './find.ts';
import { endingsIn, INSTALLED, isDocument, mentioningTexts, PATH, replaceClimbing, SCRIPT } from './mentions.ts';
import { isJunkPath } from './snapshot.ts';
import { isWithin, type SourceTree } from './source-tree.ts';

/** The folder in a skill for what it needs from elsewhere in its source. Those files keep their paths below it. */
export const BORROWED = '_source';

const SMALL_FOLDER_FILES = 20;
const MOST_SHARED_FILES = 100;
const SHARED_FOLDER = /^(_.*|shared|common|references?)$/i;
const IN_PLUGIN = new RegExp(`(?:${PLUGIN_ROOT.source})(${PATH}{0,30})`, 'g');
const PLUGIN_PARTS = /^(\.|(skills|commands|agents|hooks|tests?|docs)\/|[^/]+\.md$)/;

const relative = (from: string, to: string): string => posix.relative(`/${from}`, `/${to}`) || '.';

export function unmetNeed(path: string, message: string, fix: string): Failure {
  return new Failure({ code: 'unmet-need', path, message, fix });
}

/**
 * Finds what a skill's files name outside its folder, and points them at where that will be once it is installed.
 * `install` repeats this and checks the result against the pin, so any change here is a change of the lock's format.
 */
export class Needs {
  /** Paths in the source, of files to copy into the skill. */
  readonly borrowed = new Set<string>();
  /** The skills that have to be installed beside it, each with the paths in the source that it names there. */
  readonly skills = new Map<Offer, Set<string>>();
  private readonly pluginRoot: string;
  private isInPlugin?: boolean;

  constructor(
    private readonly tree: SourceTree,
    private readonly offers: readonly Offer[],
    /** The skill's folder, or the command's file. */
    private readonly path: string,
    private readonly label: string,
  ) {
    this.pluginRoot = /^(.*)\/(?:skills|commands)\//.exec(path)?.[1] ?? '.';
  }

  /** `origins` has the source's path for each file that does not lie at its own path below the skill. */
  rewrite(content: Files, origins: ReadonlyMap<string, string>): Files {
    const texts = mentioningTexts(content);
    this.isInPlugin ??= this.usesPlugin(texts.map(([, text]) => text));
    const result = new Map<string, FileData>(content);
    for (const [path, text] of texts) {
      const origin = origins.get(path) ?? posix.join(this.path, path);
      this.noteInstalled(text);
      if (path.startsWith(`${BORROWED}/`)) this.borrowNamedBeside(origin, text);
      const near = this.withNeighbours(path, origin, text);
      const whole = this.isInPlugin ? this.withPlugin(path, near) : near;
      if (whole !== text) result.set(path, { ...(content.get(path) as FileData), bytes: Buffer.from(whole, 'latin1') });
    }
    return result;
  }

  /**
   * Whether the skill really needs its plugin's root. A guide to plugins names that variable too, with made-up paths.
   */
  private usesPlugin(texts: readonly string[]): boolean {
    const uses = texts.flatMap((text) =>
      [...text.matchAll(IN_PLUGIN)].flatMap(({ 1: rest = '', index }) =>
        rest || /(cd |=|-\w+ )"?$/.test(text.slice(Math.max(0, index - 20), index)) ? [rest] : [],
      ),
    );
    const paths = [...new Set(uses)];
    return paths.filter((rest) => this.tree.resolve(this.pluginRoot + rest)).length * 2 >= Math.max(paths.length, 1);
  }

  /** A path into a tool's folder of skills, such as a suite uses for its shared scripts. */
  private noteInstalled(text: string): void {
    for (const [, name, rest] of text.matchAll(INSTALLED)) {
      const namesakes = this.offers.filter((offer) => offer.name === name);
      const open = namesakes.filter(({ hidden }) => !hidden);
      const other = open.find(({ path }) => posix.dirname(path) === posix.dirname(this.path)) ?? open[0];
      const target = other && this.tree.resolve(`${other.path}${rest}`);
      if (target && !namesakes.some(({ path }) => path === this.path)) this.needSkill(other, target);
    }
  }

  private needSkill(offer: Offer, target: string): void {
    this.skills.set(offer, (this.skills.get(offer) ?? new Set<string>()).add(target));
  }

  private withNeighbours(path: string, origin: string, text: string): string {
    const bases = [[posix.dirname(origin), posix.dirname(path)]];
    if (isDocument(path) && this.tree.isSkill(this.path)) bases.push([this.path, '.']);
    return replaceClimbing(text, (written) => {
      for (const [inSource = '', inSkill = ''] of bases) {
        const named = posix.join(inSource, written);
        const isOwn = posix.join(this.path, inSkill) === inSource && !posix.join(inSkill, written).startsWith('../');
        if (isOwn) break;
        this.refuseOutside(named, written);
        const ending = endingsIn(path).find((one) => this.canBeNeeded(named + one));
        if (ending === undefined) continue;
        const whole = this.placeOf(this.tree.resolve(named + ending) ?? '');
        const place = whole.endsWith(ending) ? whole.slice(0, whole.length - ending.length) : whole;
        if (posix.join(inSkill, written) === place) break;
        const way = relative(`skill/${inSkill}`, `skill/${place}`);
        return way.startsWith('.') ? way : `./${way}`;
      }
      return written;
    });
  }

  /** A file, or a folder such as `_shared`. Other folders are named as places to work in or to look at. */
  private canBeNeeded(named: string): boolean {
    const { tree } = this;
    const target = tree.resolve(named);
    if (!target || isJunkPath(target)) return false;
    if (tree.files.has(target)) return true;
    const isShared = relative(posix.dirname(this.path), target)
      .split('/')
      .some((name) => SHARED_FOLDER.test(name));
    const holdsSkill = this.offers.some(({ path }) => isWithin(path, target));
    return isShared && !holdsSkill && tree.at(target).length <= MOST_SHARED_FILES;
  }

  private refuseOutside(named: string, written: string): void {
    const { source, isFolder } = this.tree.snapshot;
    if (!isFolder || !named.startsWith('../') || !/\.\w+$/.test(named) || !existsSync(join(source, named))) return;
    const message = `It needs ${written}, which lies outside the folder that you named, so it was left out.`;
    throw unmetNeed(this.label, message, 'Add a folder that holds both, and choose the skill with --skill.');
  }

  private withPlugin(path: string, text: string): string {
    const bodyAt = text.length - splitFrontmatter(text).body.length;
    return text.replace(IN_PLUGIN, (written, rest: string, at: number) => {
      const target = this.tree.resolve(this.pluginRoot + rest);
      if (!target) return written;
      if (!isDocument(path)) {
        const message = `Its script ${path} needs ${written}, which is set only in a plugin, so it was left out.`;
        throw unmetNeed(this.label, message, "Install the plugin with your tool's own plugin command.");
      }
      const runs = this.tree.at(target).some((file) => SCRIPT.test(file.path) || file.kind === 'x');
      if (runs && !isWithin(target, this.path)) this.borrowPlugin();
      const place = target === this.pluginRoot ? posix.join(BORROWED, target) : this.placeOf(target);
      // Paths in frontmatter and in !`commands` are resolved by the tool, from the project's folder and not the
      // skill's.
      const isActedOn = at < bodyAt || /!`[^`]*$/.test(text.slice(text.lastIndexOf('\n', at) + 1, at));
      return path === SKILL_FILE && isActedOn ? `${SKILL_FOLDER}/${place}` : place;
    });
  }

  /** A plugin's script may load any of the plugin's code and data. */
  private borrowPlugin(): void {
    for (const { path } of this.tree.at(this.pluginRoot))
      if (!PLUGIN_PARTS.test(relative(this.pluginRoot, path))) this.borrow(path);
  }

  /** Borrows the files and folders beside a borrowed one that its text names, with or without their ending. */
  private borrowNamedBeside(origin: string, text: string): void {
    const folder = posix.dirname(origin);
    if (ancestors(this.path).includes(folder)) return;
    const named = new Set(text.match(/(?<=\/|import |from \.?|\]\(|`)[\w.-]*\w/g));
    for (const { path } of this.tree.at(folder)) {
      const [name = ''] = path.slice(folder.length + 1).split('/');
      if (named.has(name) || named.has(posix.parse(name).name)) this.borrow(path);
    }
  }

  private borrow(place: string): void {
    for (const { path } of this.tree.at(place)) if (!isJunkPath(path)) this.borrowed.add(path);
  }

  /** Where a path of the source will be, seen from the installed skill. */
  private placeOf(target: string): string {
    if (isWithin(target, this.path)) return this.tree.files.has(this.path) ? SKILL_FILE : relative(this.path, target);
    const owner = this.offers.find(({ path, hidden }) => !hidden && path !== '.' && isWithin(target, path));
    // Which of two namesakes is installed under their name is the user's choice, so that name cannot be relied on.
    if (
      owner &&
      distinctOffers(this.offers.filter(({ name, hidden }) => !hidden && name === owner.name)).length === 1
    ) {
      this.needSkill(owner, target);
      return posix.join('..', owner.name, relative(owner.path, target));
    }
    // A shared file tends to load those beside it. In a large folder, `borrowNamedBeside` picks them.
    const folder = posix.dirname(target);
    const isShared = !ancestors(this.path).includes(folder) && this.tree.at(folder).length <= SMALL_FOLDER_FILES;
    this.borrow(isShared && this.tree.files.has(target) ? folder : target);
    return borrowedPath(target);
  }
}

/** Tools would list a borrowed SKILL.md as a skill of its own. */
export function borrowedPath(path: string): string {
  return posix.join(BORROWED, path).replace(/\/SKILL\.md$/, '/SKILL.borrowed.md');
}
