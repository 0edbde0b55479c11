import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { switchOf } from '../../config/switches.ts';
import { readHolding } from '../../observe/holding.ts';
import type { Observer } from '../../observe/observer.ts';
import { ABSENT, type Action, type Move } from '../../plan/action.ts';
import type { Setup, ToolSetup } from '../../plan/survey.ts';
import { mirroredIn, switchlessReaders } from '../../plan/wanted.ts';
import { SKILL_FILE, type Skill } from '../../store/scan.ts';
import { placeOf } from '../../store/store.ts';
import { isGone, listFolder } from '../../system/files.ts';
import { realPath } from '../../system/paths.ts';
import { type Problem, toProblem } from '../../system/problem.ts';
import { commandFor, someOf } from '../../system/words.ts';
import { type Obstacle, Obstacles } from './move-obstacles.ts';

export interface ObservedMoves {
  moves: Action[];
  problems: Problem[];
  /** The skills that are in `skills-off` on this machine alone. */
  personal: Set<string>;
}

/** Decides in which of the store's two folders each skill belongs. */
class Moves {
  readonly result: ObservedMoves = { moves: [], problems: [], personal: new Set() };
  private readonly setup: Setup;
  private readonly readers: ToolSetup[];
  private readonly obstacles: Obstacles;
  private readonly hasOffFolder: boolean;
  /** By switchless tool, the tools whose folders it reads with nothing to mask a skill there. */
  private readonly overheard = new Map<ToolSetup, ToolSetup[]>();

  constructor(private readonly observer: Observer) {
    const { site, tools } = (this.setup = observer.setup);
    this.readers = switchlessReaders(this.setup);
    this.obstacles = new Obstacles(observer);
    this.hasOffFolder = this.setup.store.offFolders.some(({ path }) => !isGone(path));
    for (const reader of this.readers) {
      const roots = reader.tool.mask ? [reader.root] : reader.tool.discovery.roots(site).map((root) => realPath(root));
      this.overheard.set(
        reader,
        tools.filter(({ enabled, root }) => enabled && roots.includes(root)),
      );
    }
  }

  /** A manual-only skill that is off by default is no reason: nobody asked for that. */
  private offFor({ id }: Skill, layers: Setup['layers']): ToolSetup[] {
    return this.readers.filter(({ tool }) => {
      const { on, manualOnly } = switchOf(layers, id, tool.id);
      return !on && !manualOnly;
    });
  }

  /** What speaks against `skills-off` in the config alone. */
  private inConfig(skill: Skill, off: ToolSetup[], layers: Setup['layers']): Obstacle | undefined {
    const { id } = skill;
    const offToo = (tools: ToolSetup[]): string =>
      `Switch it off there too, with ${commandFor('disable', id, ...tools.flatMap(({ tool }) => ['--tool', tool.id]))}.`;
    const labels = (tools: ToolSetup[]): string => someOf(tools.map(({ tool }) => tool.label));
    const wanting = this.setup.tools.filter((one) => mirroredIn(layers, one, id));
    const stranded = wanting.filter(({ standing }) => standing === 'store' || standing === 'refused');
    if (stranded.length > 0)
      return { cause: `${labels(stranded)} could not get it from outside the store`, fix: offToo(stranded) };
    const leaks = off.map((reader) => this.overheard.get(reader)?.filter((one) => wanting.includes(one)) ?? []);
    const [first = []] = leaks;
    if (leaks.some((tools) => tools.length === 0)) return undefined;
    return { cause: `it also reads the folder of ${labels(first)}, where the skill is on`, fix: offToo(first) };
  }

  private move(skill: Skill, path: string, verb: string, about: Pick<Move, 'tool' | 'personal'>): void {
    const from = placeOf(this.setup.store, skill);
    // A skill that only an earlier step of a dry run would make cannot be read.
    const expect = isGone(from) ? ABSENT : readHolding(from);
    this.result.moves.push({ op: 'move', verb, subject: skill.id, from, path, expect, ...about });
  }

  private stays({ id, path }: Skill, off: ToolSetup[], { cause, fix }: Obstacle): void {
    for (const { tool } of off) {
      const message = `"${id}" stays on in ${tool.label}, which has no switch for it: ${cause}.`;
      const about = { path, skill: id, tools: [tool.id] };
      this.result.problems.push({ code: 'cannot-switch', severity: 'warning', ...about, message, fix });
    }
  }

  private moveBack(skill: Skill): void {
    const path = join(this.setup.store.real, skill.relative);
    if (this.obstacles.isFree(skill, path))
      this.move(skill, path, 'move back into the store', { personal: !this.obstacles.isTracked(skill) });
  }

  /** When a pull or a revert moves a skill between the store's two folders, git leaves its ignored files behind. */
  private noteLeftover({ id, relative, offIn, path: movedTo }: Skill): void {
    const { real, offFolders } = this.setup.store;
    const other = offIn ? real : offFolders[0]?.real;
    const path = other && join(other, relative);
    if (!path || isGone(path) || !isGone(join(path, SKILL_FILE))) return;
    const message = `"${id}" is in ${movedTo}, where it lacks whatever lies here, and it cannot move here.`;
    const fix =
      'Move what the skill needs there, and remove this folder. A rule that makes git ignore a file here may not cover it there, so check `git status`.';
    this.result.problems.push({ code: 'store-occupied', severity: 'warning', path, skill: id, message, fix });
  }

  private decide(skill: Skill): void {
    const { layers, store, tools } = this.setup;
    const shared = { shared: layers.shared };
    const offHere = this.offFor(skill, layers);
    const offForAll = layers.local?.exists ? this.offFor(skill, shared) : offHere;
    if (this.hasOffFolder) this.noteLeftover(skill);
    if (offHere.length + offForAll.length === 0 && !skill.offIn) return;

    // What git tracks follows the committed config alone.
    const isDueForAll = offForAll.length > 0 && !this.inConfig(skill, offForAll, shared);
    let obstacle = offHere.length > 0 ? this.inConfig(skill, offHere, layers) : undefined;
    const isDueHere = offHere.length > 0 && !obstacle;
    const isTracked = isDueForAll !== isDueHere && this.obstacles.isTracked(skill);
    if (isTracked && isDueHere) obstacle = this.obstacles.ofPersonalChoice(skill, offHere);

    const isDue = isTracked ? isDueForAll : isDueHere;
    if (isDue && !isDueForAll) this.result.personal.add(skill.id);
    const isWanted = (): boolean =>
      tools.some(({ enabled, tool }) => enabled && switchOf(layers, skill.id, tool.id).on);
    if (!isDue && skill.offIn && isWanted()) this.moveBack(skill);
    if (isDue && !skill.offIn) {
      const path = join(store.offFolders[0]?.real ?? store.real, skill.relative);
      obstacle = this.obstacles.ofMove(skill, path);
      const tool = (offHere[0] ?? offForAll[0])?.tool.id;
      if (!obstacle) this.move(skill, path, 'move to skills-off', { tool, personal: !isDueForAll });
    }
    if (obstacle) this.stays(skill, offHere, obstacle);
  }

  /** The run that takes the last skill out of an off folder takes the folder away too. */
  private removeEmptied(): void {
    const { offFolders, skills } = this.setup.store;
    const isBare = (path: string): boolean =>
      lstatSync(path).isDirectory() && listFolder(path).every(({ name }) => isBare(join(path, name)));
    for (const folder of offFolders) {
      if (skills.some(({ offIn }) => offIn === folder) || isGone(folder.path) || !isBare(folder.path)) continue;
      const put = { op: 'put', verb: 'remove empty folder', path: folder.real, content: ABSENT } as const;
      this.result.moves.push({ ...put, expect: { kind: 'content', manifest: '' }, expendable: true, personal: true });
    }
  }

  observe(): ObservedMoves {
    const { store } = this.setup;
    const { only, changed } = this.observer;
    for (const skill of store.skills) {
      if (store.clashes.has(skill.id) || (only && !only.has(skill.id))) continue;
      try {
        this.decide(skill);
      } catch (error) {
        this.result.problems.push({ ...toProblem(error, skill.path), skill: skill.id });
      }
    }
    if (changed?.size) this.removeEmptied();
    this.result.problems.push(...this.obstacles.warnings);
    return this.result;
  }
}

export const observeMoves = (observer: Observer): ObservedMoves => new Moves(observer).observe();
