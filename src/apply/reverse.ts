import { lstatSync, rmdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ConfigFiles } from '../observe/config-files.ts';
import { Preview } from '../observe/preview.ts';
import { ABSENT, type About, type Action, type Content, type Holding, sameHolding } from '../plan/action.ts';
import { type EditStep, type MoveStep, type PutStep, readJournal, type Step, savedPath } from '../state/journal.ts';
import { readRun } from '../state/runs.ts';
import { recallEdit } from '../state/saved-edit.ts';
import { isGone, listFolder } from '../system/files.ts';
import { groupBy } from '../system/group.ts';
import type { Host } from '../system/host.ts';
import { ancestors, realPath, realPlace, statsOf } from '../system/paths.ts';
import { Failure, type Problem, toProblem } from '../system/problem.ts';
import { EVERYONE } from '../system/readers.ts';
import { JUNK } from '../trees/junk.ts';
import { manifestOfText } from '../trees/tree.ts';
import { overtaken, reverseEdit } from './reverse-edit.ts';
import { reverseRecord, writesRecord } from './reverse-record.ts';
import { RewoundDisk } from './rewound-disk.ts';

/** An item, or undefined for what a run set up for all of its items, such as the config and the store's link. */
type Subject = string | undefined;

function kept(path: string, subject: Subject, why = 'has changed since'): Failure {
  return new Failure({
    code: 'changed-since',
    path,
    message: `${subject ? `"${subject}"` : 'It'} ${why}, so it is kept as it is now.`,
    fix: 'Change it by hand if you want the earlier state.',
  });
}

/** A folder that was made empty, as the store is, goes only if it is empty once the other steps are taken back. */
function madeFolder(step: Step): boolean {
  return (
    step.op === 'put' && step.before.kind === 'absent' && sameHolding(step.after, { kind: 'content', manifest: '' })
  );
}

const isOwnContent = (step: Step): boolean => step.op === 'move' || (step.op === 'put' && step.tool === undefined);

const isStoreLink = (step: Step): step is PutStep =>
  step.op === 'put' && step.subject === undefined && step.after.kind === 'link';

const subjectsOf = (step: Step): Subject[] =>
  step.op === 'edit' && step.reversals.length > 0 ? step.reversals.map(({ subject }) => subject) : [step.subject];

/** The journal gives no subject for a switch in our config, so the switch's key tells which item it belongs to. */
function withSwitchSubjects(steps: readonly Step[]): Step[] {
  const subjects = new Set(steps.flatMap(subjectsOf));
  return steps.map((step) => {
    if (step.op !== 'edit') return step;
    const reversals = step.reversals.map((reversal) => {
      const { at, item, value } = reversal.edit.entry;
      const name = item ? value : at[0] === 'tools' ? undefined : at[1];
      const isNamed = step.file.format !== 'lines' && typeof name === 'string' && subjects.has(name);
      return { ...reversal, subject: reversal.subject ?? step.subject ?? (isNamed ? name : undefined) };
    });
    return { ...step, reversals };
  });
}

/** One attempt to turn a run's steps, last first, into the actions that take them back. */
class Reverser {
  readonly actions: Action[] = [];
  /** What this attempt found it cannot take back, and why. */
  readonly obstacles = new Map<Subject, Problem>();
  /** Files that stay, though nothing else has to stay with them. */
  readonly leftFiles: Problem[] = [];
  readonly warnings: Problem[] = [];
  private readonly disk = new RewoundDisk();
  private readonly preview = new Preview();
  private byPlace?: Map<string, Step[]>;
  private readonly links: (About & { path: string; text: string; dangled?: boolean })[] = [];

  constructor(
    private readonly host: Host,
    private readonly folder: string,
    private readonly steps: readonly Step[],
    private readonly spared: ReadonlySet<Subject>,
    private readonly keepsIgnoreLines: boolean,
  ) {}

  private block(subject: Subject, error: unknown, path: string): void {
    if (this.spared.has(subject) || this.obstacles.has(subject)) return;
    this.obstacles.set(subject, { ...toProblem(error, path), skill: subject });
  }

  private bringBack(path: string, subject: Subject, holding: Holding, liesAt: string, dangled?: boolean): void {
    this.disk.set(path, holding, liesAt);
    if (holding.kind === 'link') this.links.push({ path, subject, text: holding.text, dangled });
  }

  /** What came into the store after the run is reached only through the store's link. */
  private refuseStranding({ path }: PutStep): void {
    const store = realPath(path);
    const since = Date.parse(readRun(this.folder)?.time ?? '');
    const ofRun = new Set(this.steps.flatMap((step) => [step.path, ...ancestors(realPlace(step.path))]));
    const added = listFolder(store)
      .flatMap(({ name }) => (JUNK.has(name) ? [] : join(store, name)))
      .find((entry) => !ofRun.has(entry) && (statsOf(entry)?.ctimeMs ?? 0) > since);
    if (added) throw kept(store, undefined, `is the only store that holds ${added}`);
  }

  /** An undo that was killed may have taken back this step, and earlier ones at the same path too. */
  private isBackAlready({ path, number }: PutStep): boolean {
    this.byPlace ??= groupBy(this.steps, (step) => (step.op === 'move' ? step.from : step.path));
    const earlier = this.byPlace.get(path)?.filter((step) => step.number <= number) ?? [];
    return earlier.some(
      (step) => step.op !== 'edit' && this.disk.holds(path, step.op === 'put' ? step.before : step.moved),
    );
  }

  private put(step: PutStep): void {
    const { path, before, after, subject, tool, number, foreign } = step;
    if (!this.disk.holds(path, after)) {
      if (this.isBackAlready(step)) return;
      throw kept(path, subject);
    }
    if (isStoreLink(step)) this.refuseStranding(step);
    const from = savedPath(this.folder, number);
    this.bringBack(path, subject, before, from, step.dangled);
    const content: Content =
      before.kind === 'content'
        ? { kind: 'clone', from, readers: step.readers ?? EVERYONE, ignored: step.ignored }
        : before;
    this.actions.push({
      op: 'put',
      verb: before.kind === 'absent' ? 'remove' : 'restore',
      path,
      subject,
      tool,
      expect: after,
      content,
      record: step.recordBefore,
      foreign,
      inPlace: step.inPlace,
      expendable: step.recordAfter !== undefined,
    });
  }

  private move({ from, path, moved, subject, tool, reopen }: MoveStep): void {
    if (this.disk.holds(path, ABSENT) && this.disk.holds(from, moved)) return;
    if (!this.disk.holds(path, moved) || !this.disk.holds(from, ABSENT)) throw kept(path, subject);
    this.disk.vacate(path);
    this.bringBack(from, subject, moved, path);
    this.actions.push({ op: 'move', verb: 'move back', from: path, path: from, subject, tool, expect: moved, reopen });
  }

  private edit(step: EditStep): void {
    const { file, path, reversals } = step;
    // If anything stays, these lines may still be needed to keep it out of git.
    if (this.keepsIgnoreLines && file.format === 'lines') return;
    const { document, problem } = new ConfigFiles(this.host, this.preview).observe(file);
    if (problem) throw new Failure(problem);
    const text = this.preview.read(path);
    const saved = recallEdit(savedPath(this.folder, step.number), step, text);
    if (!saved.texts && !saved.isBefore) {
      for (const { subject } of overtaken(step, saved, document)) this.block(subject, kept(path, subject), path);
      if (saved.madeFile && reversals.length === 0) this.leftFiles.push(kept(path, step.subject).problem);
    }
    const action = reverseEdit(step, saved, document, ({ subject }) => !this.spared.has(subject));
    this.preview.assume([action]);
    this.actions.push(action);
    // An earlier step of the run may have written or removed this very file.
    const left = this.preview.read(path);
    if (this.steps.some((other) => other.op === 'put' && other.path === path))
      this.disk.set(path, left === undefined ? ABSENT : { kind: 'content', manifest: manifestOfText(left) });
  }

  /** The record speaks of every item, so it goes back whole only if they all do, and no later run has changed it. */
  private needsLineByLine(step: PutStep): boolean {
    return this.spared.size > 0 || !(this.disk.holds(step.path, step.after) || this.isBackAlready(step));
  }

  reverse(): this {
    for (const step of this.steps.toReversed()) {
      if (step.op === 'put' && writesRecord(step) && this.needsLineByLine(step)) {
        const items = this.steps.flatMap(subjectsOf).flatMap((one) => (one && !this.spared.has(one) ? one : []));
        this.actions.push(...reverseRecord(this.folder, step, new Set(items)));
        continue;
      }
      const subjects = subjectsOf(step);
      if (madeFolder(step) || subjects.every((subject) => this.spared.has(subject))) continue;
      try {
        if (step.op === 'put') this.put(step);
        else if (step.op === 'move') this.move(step);
        else this.edit(step);
      } catch (error) {
        for (const subject of subjects) this.block(subject, error, step.path);
      }
    }
    // An obstacle may be why a link leads nowhere, so links are judged only once there is none.
    for (const { path, subject, text, dangled } of this.obstacles.size > 0 ? [] : this.links) {
      if (!this.disk.holds(path, { kind: 'link', text }) || this.disk.reaches(path)) continue;
      const target = resolve(dirname(path), text);
      // If an item stays, the target may be one that the run itself had moved.
      if (dangled && this.spared.size === 0) {
        const message = `This link leads to ${target}, which was missing before that run too.`;
        const fix = 'Bring back its target, or delete the link.';
        this.warnings.push({ code: 'dangling-link', severity: 'warning', path, skill: subject, message, fix });
        continue;
      }
      const message = `This was a link to ${target}, which does not exist, so it is not brought back.`;
      const fix = `Bring back its target, then run \`skills-sync undo ${basename(this.folder)}\`.`;
      this.block(subject, new Failure({ code: 'dangling-link', message, fix }), path);
    }
    return this;
  }
}

/**
 * Each item is taken back whole or kept whole. An item that stays in the store keeps what the run set up for it, and
 * a store that has to stay where it was moved keeps all of its items.
 */
export function planUndo(host: Host, folder: string): { actions: Action[]; problems: Problem[] } {
  const steps = withSwitchSubjects(readJournal(folder).steps);
  const movedStore = steps.some((step) => isStoreLink(step) && step.before.kind !== 'absent');
  const spared = new Set<Subject>();
  const problems: Problem[] = [];
  for (let somethingStays = false; ; somethingStays = true) {
    const { actions, obstacles, leftFiles, warnings } = new Reverser(
      host,
      folder,
      steps,
      spared,
      somethingStays,
    ).reverse();
    if (obstacles.size === 0 && (somethingStays || leftFiles.length === 0))
      return { actions, problems: [...problems, ...leftFiles, ...warnings] };
    for (const [subject, problem] of obstacles) {
      spared.add(subject);
      problems.push(problem);
    }
    if (steps.some((step) => isOwnContent(step) && spared.has(step.subject))) spared.add(undefined);
    if (movedStore && spared.has(undefined)) return { actions: [], problems };
  }
}

/** Removes the folders that a run made, where they are empty again. */
export function dropMadeFolders(folder: string): void {
  const { madeFolders, steps } = readJournal(folder);
  const folders = [...madeFolders, ...steps.filter(madeFolder).map(({ path }) => path)];
  for (const made of folders.sort((a, b) => b.length - a.length))
    if (!isGone(made) && isEmptyFolder(made)) rmdirSync(made);
}

function isEmptyFolder(path: string): boolean {
  return lstatSync(path).isDirectory() && realPath(path) === path && listFolder(path).length === 0;
}
