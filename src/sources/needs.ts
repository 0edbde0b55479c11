import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { splitFrontmatter } from '../formats/frontmatter.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { ancestors } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { PLUGIN_ROOT, SKILL_FOLDER } from '../tools/authoring.ts';
import type { FileData, Files } from './content.ts';
import { distinctOffers, type Offer } from './find.ts';
import { CLIMBING, INSTALLED, isDocument, mentioningTexts, PATH, SCRIPT } from './mentions.ts';
import { isJunkPath } from './snapshot.ts';
import { isWithin, type SourceTree } from './source-tree.ts';

/** The folder in a skill for what it needs from elsewhere in its source. Those files keep their paths below it. */
export const BORROWED = '_source';

const MOST_NEIGHBOURS = 100;
const IN_PLUGIN = new RegExp(`(?:${PLUGIN_ROOT.source})(${PATH}{0,30})`, 'g');
/** What a script may leave off the name of a module that it loads. */
const IMPLIED_ENDINGS = ['.js', '.cjs', '.mjs', '.ts', '.json', '/index.js', '/index.ts'];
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
  /** Folders in the source, of skills that have to be installed beside it. */
  readonly skills = new Set<string>();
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
      const near = text.includes('../') ? this.withNeighbours(path, origin, text) : text;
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
      const other = this.offers.find((offer) => offer.name === name && !offer.hidden);
      const isOwn = this.offers.some((offer) => offer.name === name && offer.path === this.path);
      if (other && !isOwn && this.tree.resolve(`${other.path}${rest}`)) this.skills.add(other.path);
    }
  }

  private withNeighbours(path: string, origin: string, text: string): string {
    const bases = [[posix.dirname(origin), posix.dirname(path)]];
    if (isDocument(path) && this.tree.isSkill(this.path)) bases.push([this.path, '.']);
    return text.replace(CLIMBING, (written) => {
      for (const [inSource = '', inSkill = ''] of bases) {
        const named = posix.join(inSource, written);
        const isOwn = posix.join(this.path, inSkill) === inSource && !posix.join(inSkill, written).startsWith('../');
        if (isOwn) break;
        this.refuseOutside(named, written);
        const ending = ['', ...(isDocument(path) ? [] : IMPLIED_ENDINGS)].find((one) => this.isMaterial(named + one));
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

  /** A file, or a small shared folder beside the skill. Other folders are named as places to work in or to look at. */
  private isMaterial(named: string): boolean {
    const { tree } = this;
    const target = tree.resolve(named);
    if (!target || isJunkPath(target)) return false;
    if (tree.files.has(target)) return true;
    const parent = posix.dirname(this.path);
    const isBeside = parent === '.' ? posix.dirname(target) === '.' : isWithin(target, parent);
    const isOfSkills = this.offers.some(
      ({ path }) => isWithin(path, target) || (path !== '.' && isWithin(target, path)),
    );
    return isBeside && !isOfSkills && !isWithin(this.path, target) && tree.at(target).length <= MOST_NEIGHBOURS;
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
      this.skills.add(owner.path);
      return posix.join('..', owner.name, relative(owner.path, target));
    }
    // A shared file tends to name or load those beside it.
    const folder = posix.dirname(target);
    const isShared = !ancestors(this.path).includes(folder) && this.tree.at(folder).length <= MOST_NEIGHBOURS;
    this.borrow(isShared && this.tree.files.has(target) ? folder : target);
    return borrowedPath(target);
  }
}

/** Tools would list a borrowed SKILL.md as a skill of its own. */
export function borrowedPath(path: string): string {
  return posix.join(BORROWED, path).replace(/\/SKILL\.md$/, '/SKILL.borrowed.md');
}
