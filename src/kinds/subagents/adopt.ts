import { dirname, relative } from 'node:path';
import { trustedPath } from '../../config/scope.ts';
import { isOnForAll } from '../../config/switches.ts';
import { setKey } from '../../formats/entries.ts';
import type { Edit } from '../../formats/types.ts';
import { findCheckout } from '../../git/checkout.ts';
import { ignoredAmong } from '../../git/git.ts';
import { Repositories } from '../../git/ignore-rules.ts';
import { ConfigFiles } from '../../observe/config-files.ts';
import { diskOf, toolsBound } from '../../observe/disk.ts';
import { readHolding } from '../../observe/holding.ts';
import type { Proposer } from '../../observe/proposal.ts';
import { untrackingMoves } from '../../observe/tracked.ts';
import { ABSENT, type Content, editFile, type Put } from '../../plan/action.ts';
import type { Survey } from '../../plan/survey.ts';
import { groupBy } from '../../system/group.ts';
import { isInside, portablePath, realPath, realPlace } from '../../system/paths.ts';
import { ifPossible, type Problem, UsageFailure } from '../../system/problem.ts';
import { didYouMean } from '../../system/suggest.ts';
import { commandFor, someOf } from '../../system/words.ts';
import type { MirrorWant } from '../../tools/binding.ts';
import { itemId, nameOf } from '../item.ts';
import { type AdoptionWish, couldShare } from '../kind.ts';
import { plainStem, readDefinition } from './definition.ts';
import { subagentFile } from './folders.ts';
import type { Subagent } from './item.ts';
import { difference, mergedText } from './merge.ts';
import { findGroups, type Group, ownFiles, sharedFiles, stays, type Variant } from './variants.ts';

/** One subagent's way into our folder. */
interface Taking {
  subagent: Subagent;
  /** The variant that the shared file is made from. */
  base: Variant;
  text: string;
  /** The variants that live on in it. */
  kept: Variant[];
  /** Every file in the tools' folders. */
  originals: Variant[];
}

function disagreement(winner: Variant, other: Variant, name: string): Problem {
  const both = `${winner.path} and ${other.path}`;
  const message = `The subagent "${name}" differs in its ${difference(winner, other)} between ${both}.`;
  const fix = `Choose one version, as with ${commandFor('adopt', name, '--subagents', '--from', other.tool ?? winner.tool ?? '')}.`;
  return { code: 'subagent-differs', severity: 'error', path: other.path, message, fix };
}

function takingOf({ scope }: Survey, { variants, names: [name = ''] }: Group, from?: string): Taking | Problem {
  for (const [first, ...rest] of groupBy(variants, ({ tool }) => tool ?? '').values()) {
    const twin = first && rest.find((one) => one.text !== first.text);
    if (twin) return stays(twin.path, `${first.path} goes by the same name`, 'Rename or remove one of the two.');
  }
  const winner = (variants.find(({ tool }) => from !== undefined && tool === from) ?? variants[0]) as Variant;
  const agreeing = variants.filter((one) => !difference(winner, one));
  // Two variants may each agree with a third that lists no tools, and still differ.
  const base = agreeing.find(({ binding }) => !binding || binding.vocabulary) ?? winner;
  const loser = variants.find((one) => difference(base, one));
  if (loser && from === undefined) return disagreement(base, loser, name);
  // Fields that only one tool's format has cannot come from the winner.
  const kept = variants.filter((one) => !difference(base, one) || one.fields);
  const stem = variants.find(({ tool }) => !tool)?.stem ?? plainStem(base.stem);
  const text = mergedText(base, kept, stem);
  const path = subagentFile(scope, stem);
  const subagent = { ...readDefinition(text, stem), id: itemId('subagents', stem), path, removal: {} };
  return { subagent, base, text, kept, originals: variants.filter(({ tool }) => tool) };
}

/** Every tool that had the subagent keeps it, also one that cannot hold its restrictions and never did. */
function switchEdits(survey: Survey, { subagent, base, kept, originals }: Taking): Edit[] {
  const disk = diskOf({ setup: survey, files: new ConfigFiles(survey.site.host) });
  const bound = toolsBound(survey, 'subagents');
  const tools = bound.map(({ tool }) => tool.id);
  const needed = bound.flatMap(({ tool, binding, site }) => {
    const want = (stem: string): ReturnType<typeof binding.want> =>
      binding.want({ ...subagent, stem }, { ...site, disk, tools });
    const isBorrowed = ({ stem, path, definition }: Variant): boolean =>
      !definition.file.frontmatter?.fault && realPath(want(stem).alsoReads ?? subagent.path) === realPath(path);
    const own = originals.filter((one) => one.tool === tool.id);
    const reached = own.length > 0 ? own : originals.filter(isBorrowed);
    const isOff = base.unshared?.length || !isOnForAll(survey.layers, subagent.id, tool.id);
    const isDue = want(subagent.stem).optIn ? reached.some((one) => kept.includes(one)) : isOff && reached.length > 0;
    return isDue ? [[tool.id, true] as const] : [];
  });
  const before = survey.layers.shared.switches.get(subagent.id);
  const earlier = typeof before === 'boolean' ? [['all', before] as const] : [...(before ?? [])];
  const setting = Object.fromEntries([
    ...earlier,
    ...(base.unshared?.length ? [['all', false] as const] : []),
    ...needed,
  ]);
  return needed.length > 0 ? [setKey(['switches', subagent.id], setting)] : [];
}

/** The mirror that a sync would put where this variant lies. */
function mirrorAt(survey: Survey, subagent: Subagent, { tool: id, path }: Variant): MirrorWant | undefined {
  const bound = toolsBound(survey, 'subagents');
  const own = bound.find(({ tool }) => tool.id === id);
  const disk = diskOf({ setup: survey, files: new ConfigFiles(survey.site.host) });
  const delivery = own?.binding.want(subagent, { ...own.site, disk, tools: bound.map(({ tool }) => tool.id) });
  return delivery?.wants.find((want): want is MirrorWant => 'from' in want && realPlace(want.path) === path);
}

/** Its tool's whole folder lies in a dotfiles repository, which would be left with a link that leads out of it. */
function staysInRepository(survey: Survey, { subagent, base }: Taking): boolean {
  const repository = survey.site.project ? undefined : findCheckout(dirname(base.path))?.root;
  if (!repository || realPath(base.path) !== base.path || isInside(realPath(subagent.path), repository)) return false;
  const mirror = mirrorAt(survey, subagent, base);
  return mirror !== undefined && mirror.text === undefined;
}

/** The links to files elsewhere that lie where a mirror would. They have to stay: stow stops at one that was replaced. */
function stowedLinks(survey: Survey, { subagent, originals }: Taking): Variant[] {
  const leadsOut = ({ path }: Variant): boolean => !originals.some((other) => other.path === realPath(path));
  return survey.site.project ? [] : originals.filter((one) => leadsOut(one) && mirrorAt(survey, subagent, one));
}

/** A file that lives elsewhere, such as among someone's dotfiles, stays there, and our folder links to it. */
function contentOf(survey: Survey, taking: Taking): Content | Problem {
  const [{ scope }, { subagent, base, text, kept, originals }] = [survey, taking];
  const real = realPath(base.path);
  const isNear = isInside(real, scope.root);
  const link: Content = { kind: 'link', text: isNear ? relative(realPath(dirname(subagent.path)), real) : real };
  const isLinked = staysInRepository(survey, taking);
  const isMoved = !isLinked && (!base.tool || originals.some(({ path }) => path === real));
  const displaced = stowedLinks(survey, taking).find(
    (one) => isMoved || realPath(one.path) !== real || mirrorAt(survey, subagent, one)?.text !== undefined,
  );
  if (displaced)
    return stays(
      displaced.path,
      'it is a link of yours, which sharing would replace',
      'Replace the link with the file.',
    );
  if (isLinked) return link;
  if (isMoved) return { kind: 'file', text, from: kept.map(({ path }) => realPath(path)) };
  if (text === base.text && !base.fields) return link;
  return stays(base.path, `it is a link, and ${real} would have to change`, 'Replace the link with the file.');
}

function putsOf(survey: Survey, taking: Taking, content: Content): Put[] {
  const { subagent, base, text, kept, originals } = taking;
  const put = (verb: string, path: string, held: Content, tool?: string): Put => {
    return { op: 'put', verb, path, subject: subagent.id, tool, expect: readHolding(path), content: held };
  };
  const isInPlace = !base.tool && text === base.text;
  const distinct = new Map(originals.map(({ path, tool }) => [path, tool]));
  for (const { path } of stowedLinks(survey, taking)) distinct.delete(path);
  const staying = content.kind === 'link' && distinct.delete(realPath(base.path));
  const merged: Content = { kind: 'file', text, from: kept.map(({ path }) => realPath(path)) };
  return [
    ...(staying && text !== base.text ? [put('merge', base.path, merged)] : []),
    ...(isInPlace ? [] : [put('adopt', trustedPath(survey.scope, subagent.path), content)]),
    ...[...distinct].map(([path, tool]) => put('move to history', path, ABSENT, tool)),
  ];
}

/** What git tracks stays tracked, and what it ignores stays ignored. By the path of the file that cannot move. */
function gitObstacles({ site, scope }: Survey, takings: readonly Taking[]): Map<string, Problem> {
  const moves = takings.flatMap(({ subagent, originals }) =>
    originals.map(({ path }) => ({ from: path, path: realPath(subagent.path) })),
  );
  const obstacles = untrackingMoves(new Repositories(site.host), moves);
  if (!scope.checkout) return obstacles;
  const nameIn = (path: string): string => portablePath(scope.root, realPath(path));
  const names = [...new Set(moves.flatMap(({ from, path }) => [nameIn(from), nameIn(path)]))];
  const ignored = new Set(
    ignoredAmong(
      site.host,
      scope.root,
      names.filter((name) => !name.startsWith('..')),
    ),
  );
  for (const { from, path } of moves) {
    if (!ignored.has(nameIn(from)) || ignored.has(nameIn(path))) continue;
    obstacles.set(from, stays(from, `git ignores it, and would commit ${path}`, 'To share it, stop ignoring it.'));
  }
  return obstacles;
}

function unsharedNote({ subagent: { id }, base: { unshared = [], path, tool } }: Taking): Problem[] {
  const message = `"${id}" is off for the other tools, which have nothing like ${someOf(unshared)}.`;
  const fix = `To share it anyway, run ${commandFor('enable', id)}.`;
  return unshared.length > 0
    ? [{ code: 'fields-not-carried', severity: 'note', path, skill: id, tools: [tool ?? ''], message, fix }]
    : [];
}

function chosenGroups(groups: Group[], { names, from }: AdoptionWish): Group[] {
  const wanted = names.map(nameOf);
  const known = groups.filter(({ tools }) => from === undefined || tools.length === 0 || tools.includes(from));
  const all = known.flatMap((group) => group.names);
  const unknown = wanted.find((name) => !all.includes(name));
  if (unknown !== undefined) {
    const fix = `${didYouMean(unknown, all)}Run \`skills-sync adopt --subagents\` to take all there are.`;
    throw new UsageFailure({ code: 'bad-option', message: `There is no subagent "${unknown}" to adopt here.`, fix });
  }
  return known.filter(
    (group) => group.tools.length > 0 && (wanted.length === 0 || group.names.some((name) => wanted.includes(name))),
  );
}

/** Makes one shared file of each subagent in the tools' folders, and turns sharing on. The originals go to the history. */
export function adopt(wish: AdoptionWish): Proposer {
  return async (context) => {
    toolsBound(context.setup, 'subagents', wish.from);
    const survey = await context.survey();
    const problems: Problem[] = [];
    const takings = chosenGroups(findGroups(survey, problems), wish).flatMap((group) => {
      const taking = group.problems.length === 0 ? takingOf(survey, group, wish.from) : undefined;
      if (taking && 'base' in taking) return taking;
      problems.push(...(taking ? [taking] : group.problems));
      return [];
    });
    const obstacles = gitObstacles(survey, takings);
    const edits: Edit[] = survey.layers.shared.config.subagents ? [] : [setKey(['subagents'], true)];
    const puts = takings.flatMap((taking) => {
      const content =
        taking.originals.map(({ path }) => obstacles.get(path)).find(Boolean) ?? contentOf(survey, taking);
      problems.push(...('code' in content ? [content] : unsharedNote(taking)));
      if ('code' in content) return [];
      edits.push(...switchEdits(survey, taking));
      return putsOf(survey, taking, content);
    });
    // The config comes first: if it cannot be written, no subagent leaves its tool.
    const config =
      edits.length > 0 && puts.length > 0 ? [editFile(survey.scope.configFile, 'write config', edits)] : [];
    return { actions: [...config, ...puts], problems };
  };
}

export function shareable(survey: Survey): Problem[] {
  const stems = (files: { stem: string }[]): string => someOf([...new Set(files.map(({ stem }) => plainStem(stem)))]);
  const shared = survey.layers.shared.config.subagents ? [] : (ifPossible(() => sharedFiles(survey)) ?? []);
  const own = ownFiles(survey);
  const notes = [
    [shared, 'No tool reads these subagents', 'To share them, set subagents = true in the config.'],
    [own, "Subagents in the tools' own folders", 'Share them with `skills-sync adopt --subagents`.'],
  ] as const;
  return notes.flatMap(([files, lead, fix]) =>
    files[0] ? couldShare(dirname(files[0].path), `${lead}: ${stems(files)}.`, fix, files) : [],
  );
}
