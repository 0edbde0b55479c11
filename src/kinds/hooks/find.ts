import { isTable } from '../../formats/entries.ts';
import { ungrouped } from '../../formats/groups.ts';
import type { Value } from '../../formats/types.ts';
import { ignoredAmong } from '../../git/git.ts';
import { ConfigFiles } from '../../observe/config-files.ts';
import { diskOf, toolsBound } from '../../observe/disk.ts';
import type { Claim } from '../../plan/action.ts';
import type { Survey } from '../../plan/survey.ts';
import { groupBy } from '../../system/group.ts';
import { portablePath, realPath } from '../../system/paths.ts';
import type { Problem } from '../../system/problem.ts';
import type { Disk, HooksBinding } from '../../tools/binding.ts';
import type { Tool } from '../../tools/tool.ts';
import { nameOf } from '../item.ts';
import { mistakeIn } from './declared.ts';
import { compact, type Hook } from './item.ts';
import { keyOf, type Listed, lineOf, listedIn } from './lists.ts';
import { isAlike, namesFor, plainName } from './names.ts';
import { secretIn } from './secrets.ts';

/** A hook in a tool's file that we did not write. */
export interface OwnHook extends Listed {
  tool: Tool;
  binding: HooksBinding;
  /** Git ignores its file, or the file is one person's. */
  isPersonal: boolean;
}

/** One hook, with every place that has it. */
export interface Candidate {
  hook: Hook;
  plain: string;
  places: [OwnHook, ...OwnHook[]];
}

export function findOwnHooks(survey: Survey): { found: OwnHook[]; disk: Disk; problems: Problem[] } {
  const {
    scope,
    site: { host },
  } = survey;
  const files = new ConfigFiles(host);
  const disk = diskOf({ setup: survey, files });
  const claimed = new Set([...survey.claims, ...survey.inherited].map(keyOf));
  const listed = toolsBound(survey, 'hooks').flatMap(({ tool, binding, site }) =>
    listedIn(binding, binding.files(site), disk).flatMap((one) =>
      claimed.has(keyOf(one)) ? [] : { ...one, tool, binding },
    ),
  );
  const nameOf = ({ file }: Listed): string => portablePath(scope.root, realPath(file.path));
  const asked = scope.checkout ? [...new Set(listed.filter(({ file }) => !file.use).map(nameOf))] : [];
  const ignored = new Set(asked.length > 0 ? ignoredAmong(host, scope.root, asked) : []);
  const found = listed.map((one) => ({ ...one, isPersonal: one.file.use === 'personal' || ignored.has(nameOf(one)) }));
  return { found, disk, problems: [...files.byPath.values()].flatMap(({ problem }) => problem ?? []) };
}

/** The id of the declared hook of which this is another version. */
export function contestedBy(
  { notes }: Survey,
  declared: ReadonlyMap<string, Hook>,
  one: OwnHook,
  disk: Disk,
): string | undefined {
  // Several hooks may stand on one line.
  const isLike = (hook?: Hook): boolean => !!hook && !!one.hook && isAlike(hook, one.hook);
  const isAbout = ({ code, path, line, skill = '' }: Problem): boolean =>
    code === 'hook-differs' &&
    path === one.file.path &&
    line === lineOf(one, disk) &&
    isLike(declared.get(nameOf(skill)));
  return notes.find(isAbout)?.skill;
}

/** Makes a hook ours, in the group that it has once it is alone. */
export function claimOf({ scope }: Survey, place: OwnHook, subject: string): Claim {
  const { entry, position, isAlone, tool } = place;
  const { path, format, within } = place.file;
  const value = isAlone ? entry.value : (ungrouped(entry.value)[position[1]] as Value);
  return {
    owner: scope.root,
    file: { path, format, within },
    entry: { ...entry, value },
    keepDepth: 1,
    subject,
    tool: tool.id,
  };
}

/** The hooks that could be shared, each once, with the name that it has or would get. */
export function nameCandidates(
  found: readonly OwnHook[],
  declared: ReadonlyMap<string | undefined, string>,
  taken: Iterable<string>,
): [Candidate, string][] {
  const readable = found.filter(({ hook, isPersonal }) => hook && !isPersonal);
  const all = [...groupBy(readable, ({ meaning = '' }) => meaning).values()].map((group): Candidate => {
    const places = group as Candidate['places'];
    const hook = places[0].hook as Hook;
    return { hook, plain: plainName(hook, secretIn(hook) !== undefined), places };
  });
  const known = ({ places }: Candidate): string | undefined => declared.get(places[0].meaning);
  const names = namesFor(
    all.filter((one) => known(one) === undefined),
    new Set(taken),
  );
  return all.map((one) => [one, known(one) ?? (names.get(one) as string)]);
}

const hasNull = (hook: Hook): boolean => /[:[,]null[,\]}]/.test(JSON.stringify(compact({ options: hook.options })));

/** Why a hook cannot be managed where it stands, and what would help. */
export function obstacleTo(hook: Hook, place: OwnHook): [cause: string, fix: string] | undefined {
  const { tool, binding, file, entry } = place;
  const byHand = 'Keep it there by hand.';
  if (file.use)
    return ['we do not edit hooks in this file', `Move it to ${tool.label}'s file for hooks, or keep it here.`];
  if (!binding.events.includes(hook.event)) return [`we know of no event "${hook.event}" in ${tool.label}`, byHand];
  const mistake = mistakeIn(hook, []);
  if (mistake || hasNull(hook)) return ['it is not a hook that the config can hold', mistake?.message ?? byHand];
  const { value } = entry;
  const isGroup = isTable(value) && Array.isArray(value.hooks);
  const extra = Object.keys(isGroup ? value : {}).find((key) => !['matcher', 'hooks', 'description'].includes(key));
  if (extra === undefined) return undefined;
  return [`the config has no place for its "${extra}"`, `Take that key out, or keep it there.`];
}
