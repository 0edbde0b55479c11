import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { eachLayer } from '../../config/layers.ts';
import { isInBounds } from '../../config/scope.ts';
import { switchOf } from '../../config/switches.ts';
import type { Document } from '../../formats/types.ts';
import { Repositories } from '../../git/ignore-rules.ts';
import type { Observer } from '../../observe/observer.ts';
import { foreignOrigin } from '../../observe/other-installers.ts';
import { untrackingMoves } from '../../observe/tracked.ts';
import { entryKey } from '../../plan/action.ts';
import type { Setup, ToolSetup } from '../../plan/survey.ts';
import { pathsIn, textsOf } from '../../store/references.ts';
import { SKILL_FILE, type Skill } from '../../store/scan.ts';
import { placeOf } from '../../store/store.ts';
import { isGone } from '../../system/files.ts';
import { ancestors, isInside, linkText, realPath, realPlace, statsOf } from '../../system/paths.ts';
import { ifPossible, type Problem } from '../../system/problem.ts';
import { commandFor } from '../../system/words.ts';
import { SHARED_NAME, topFolder } from '../instructions/item.ts';
import { rulesFolder } from '../rules/folder.ts';
import { subagentsFolder } from '../subagents/folders.ts';

/** Why a skill stays where it is. */
export interface Obstacle {
  cause: string;
  fix: string;
}

/** A file that names a path, and what it names if that is another skill. */
type Reference = [file: string, target?: string];

const THEN_SYNC = 'then run `skills-sync sync`.';

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** Finds what would break if a skill left the folder that the tools read. */
export class Obstacles {
  /** What a move breaks on this machine alone. */
  readonly warnings: Problem[] = [];
  private readonly setup: Setup;
  private readonly repositories: Repositories;
  /** By the path of each skill that would be missed there, the files that lead to it. */
  private readonly needed = new Map<string, Reference[]>();
  private readonly locks = new Map<string, Document>();
  private readonly searched = new Set<string>();

  constructor(private readonly observer: Observer) {
    this.setup = observer.setup;
    this.repositories = new Repositories(this.setup.site.host);
  }

  isTracked(skill: Skill): boolean {
    const place = placeOf(this.setup.store, skill);
    const repository = this.repositories.at(dirname(place));
    return repository !== undefined && (repository.trackedIn(place).length > 0 || repository.isSilent);
  }

  /** Whether a rename can take the skill to this path, with no link on either way. */
  isFree(skill: Skill, path: string): boolean {
    const { scope, store } = this.setup;
    const isPlain = (place: string): boolean => realPlace(place) === place && isInBounds(scope, place);
    const isInSkill = skill.relative !== skill.id && ancestors(dirname(path)).some(isSkillFolder);
    return isPlain(placeOf(store, skill)) && isPlain(path) && isGone(path) && !isInSkill;
  }

  ofPersonalChoice({ id }: Skill, off: readonly ToolSetup[]): Obstacle {
    const scope = this.setup.scope.kind === 'project' ? '--project' : '--global';
    const tools = off.flatMap(({ tool }) => ['--tool', tool.follows ?? tool.id]);
    return {
      cause: 'a personal choice would move files that git tracks',
      fix: `Switch it off for everyone with ${commandFor('disable', id, scope, ...tools)}.`,
    };
  }

  private inLayout(skill: Skill, path: string): Obstacle | undefined {
    const from = placeOf(this.setup.store, skill);
    const link = linkText(from);
    if (realPlace(from) !== from)
      return { cause: 'it lies in a linked folder', fix: `Link that folder's skills one by one, ${THEN_SYNC}` };
    if (!this.isFree(skill, path))
      return { cause: `it cannot move to ${path}`, fix: `Move away what lies at that path, ${THEN_SYNC}` };
    if (link !== undefined && realPath(resolve(dirname(path), link)) !== skill.real)
      return { cause: `its link would not work from ${dirname(path)}`, fix: `Make the link absolute, ${THEN_SYNC}` };
    if (link === undefined && statsOf(join(from, '.git'))?.isFile())
      return { cause: 'it is a submodule or worktree', fix: `Move it to ${path} with git, ${THEN_SYNC}` };
    return undefined;
  }

  private inGit(skill: Skill, path: string): Obstacle | undefined {
    if (!this.isTracked(skill)) return undefined;
    const from = placeOf(this.setup.store, skill);
    const [here, there] = [from, path].map((place) => this.repositories.at(dirname(place))?.checkout.root);
    if (here !== there) {
      const fix = `Keep that repository elsewhere and link its skills into the store, ${THEN_SYNC}`;
      return { cause: `moving it would take it out of the repository ${here}`, fix };
    }
    const fix = untrackingMoves(this.repositories, [{ from, path }]).get(from)?.fix;
    return fix === undefined ? undefined : { cause: `it is committed, and git would ignore ${path}`, fix };
  }

  /** Those of these files that a teammate's clone lacks. They have no say in the move of a skill that it has. */
  private personalAmong(skill: Skill, paths: readonly string[]): Set<string> {
    const { scope, layers } = this.setup;
    const repository = scope.checkout && this.repositories.at(scope.root);
    if (!repository || paths.length === 0 || !this.isTracked(skill)) return new Set();
    const { root } = repository.checkout;
    const untracked = [...new Set(paths)].filter((path) => repository.trackedIn(realPlace(path)).length === 0);
    const rules = repository.rulesFor(untracked.flatMap((path) => (isInside(path, root) ? { path } : [])));
    return new Set(
      untracked.filter((path) => !isInside(path, root) || path === layers.local?.file.path || rules.get(path)?.ignores),
    );
  }

  private ofInstaller(skill: Skill): Obstacle | undefined {
    const { origin } = foreignOrigin(this.setup.site.host, this.setup.scope, skill, this.locks);
    const fix = `Remove it with that installer, or install it with \`skills-sync add\` instead.`;
    if (!origin || this.personalAmong(skill, [origin.recordedIn]).size > 0) return undefined;
    return { cause: `\`${origin.installer}\` installed it, and would not find it elsewhere`, fix };
  }

  /** An off that a person made inside a tool names the path, so the move would switch the skill on there. */
  private ofOwnOff({ id, real, path }: Skill): Obstacle | undefined {
    const { files, claims } = this.observer;
    const { tools, layers, site } = this.setup;
    for (const { tool, enabled } of linkText(path) === undefined ? tools : []) {
      if (!enabled || tool.switch?.by !== 'path' || !switchOf(layers, id, tool.id).on) continue;
      const { file, rules } = files.observe(tool.switch.files(site).shared, tool.switch);
      const offs = rules.filter(({ by, on, key }) => by === 'path' && !on && isInside(key, real));
      const ours = new Set(claims.map((claim) => entryKey(claim.file, claim.entry)));
      if (offs.every(({ entry }) => ours.has(entryKey(file, entry)))) continue;
      const fix = `Run ${commandFor('disable', id, '--tool', tool.id)}.`;
      return { cause: `moving it would undo the off in ${file.path}`, fix };
    }
    return undefined;
  }

  /** Notes the paths of the store that a text spells out, such as `~/.agents/skills/pdf/run.sh`. */
  private noteSpelled(file: string, text: string): void {
    const { store } = this.setup;
    const ends = [join('.agents', 'skills'), join(basename(dirname(store.real)), basename(store.real))];
    const spelled = ends.map((end) => end.split(sep).map(escaped).join('[/\\\\]+')).join('|');
    for (const [, below = ''] of text.matchAll(new RegExp(`(?:${spelled})[/\\\\]+([^\\s"'\`)\\]*:;,]+)`, 'g')))
      this.note(join(store.real, ...below.replace(/\.+$/, '').split(/[/\\]+/)), file);
  }

  private note(path: string, ...reference: Reference): void {
    for (const folder of ancestors(path, this.setup.store.real))
      if (!this.needed.get(folder)?.push(reference)) this.needed.set(folder, [reference]);
  }

  private search(skill: Skill): void {
    if (this.searched.has(skill.id)) return;
    this.searched.add(skill.id);
    const place = placeOf(this.setup.store, skill);
    if (skill.real !== place) this.note(skill.real, skill.path);
    for (const found of ifPossible(() => textsOf(skill.real)) ?? []) {
      this.noteSpelled(found.file, found.text);
      for (const target of pathsIn(found).map((path) => resolve(dirname(found.file), path))) {
        if (isInside(target, skill.real) || !isInside(target, this.setup.store.real) || !existsSync(target)) continue;
        // Both ends of a path from one skill to another have to stay.
        this.note(target, found.file);
        this.note(place, found.file, target);
      }
    }
  }

  /** The files and folders whose text may name a skill's script. A switch that goes by path follows the skill. */
  private placesBesideStore(): string[] {
    const { scope, site, layers, tools } = this.setup;
    const settings = tools.flatMap(({ enabled, tool }) =>
      enabled && tool.switch && tool.switch.by !== 'path' ? tool.switch.files(site).shared.path : [],
    );
    return [
      ...eachLayer(layers).map(({ file }) => file.path),
      join(topFolder(scope), SHARED_NAME),
      subagentsFolder(scope),
      rulesFolder(scope),
      ...settings,
    ];
  }

  private ofReference(skill: Skill, movedTo: string): Obstacle | undefined {
    const { store } = this.setup;
    const place = placeOf(store, skill);
    this.search(skill);
    if (!this.searched.has('')) {
      this.searched.add('');
      for (const other of store.skills) this.search(other);
      for (const path of this.placesBesideStore())
        for (const { file, text } of ifPossible(() => textsOf(realPath(path))) ?? []) this.noteSpelled(file, text);
    }
    const references = this.needed.get(place) ?? [];
    const personal = this.personalAmong(
      skill,
      references.flat().filter((path) => path !== undefined),
    );
    const [file] = references.find((paths) => !paths.some((path) => path && personal.has(path))) ?? [];
    for (const path of new Set(file === undefined ? references.map(([one]) => one) : [])) {
      const message = `A path in this file stops working, because "${skill.id}" moves for the whole team.`;
      const about = { path, skill: skill.id, personal: true };
      const fix = `Change the path: the skill goes to ${movedTo}.`;
      this.warnings.push({ code: 'breaks-own-file', severity: 'warning', ...about, message, fix });
    }
    const fix = `Take that path out, or make it relative to the skill's own folder, ${THEN_SYNC}`;
    return file === undefined ? undefined : { cause: `a path in ${file} would break if the skill moved`, fix };
  }

  /** The checks that read least come first. */
  ofMove(skill: Skill, path: string): Obstacle | undefined {
    return (
      this.inLayout(skill, path) ??
      this.ofInstaller(skill) ??
      this.ofOwnOff(skill) ??
      this.inGit(skill, path) ??
      this.ofReference(skill, path)
    );
  }
}

const isSkillFolder = (folder: string): boolean => existsSync(join(folder, SKILL_FILE));
