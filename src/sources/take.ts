import { posix } from 'node:path';
import { SKILL_FILE } from '../store/scan.ts';
import { ifPossible, type Problem } from '../system/problem.ts';
import { EVERYONE, type Readers, readersOf } from '../system/readers.ts';
import { someOf } from '../system/words.ts';
import { packageFolderOf } from '../trees/junk.ts';
import { commandAsSkill } from './commands.ts';
import { checkSize, completed, renamed } from './complete.ts';
import type { FileData, Files } from './content.ts';
import { findOffers, type Offer } from './find.ts';
import type { Pin } from './lock-format.ts';
import { checkLayout, isPlainPath, LIMITS, MB, tooLarge, unsafe } from './refusals.ts';
import { isJunkPath, type Listed, prefixOf, type Snapshot, sizeOf } from './snapshot.ts';
import { isWithin, SourceTree } from './source-tree.ts';
import { isGitUrl } from './spec.ts';

/** A skill as it would be installed. */
export interface Taken {
  content: Files;
  /** Set if it differs from its folder in the source: files were brought in, or nested skills left out. */
  completed?: true;
  /** The other skills of the source that it needs beside it, each with the paths that it names there. */
  needs: ReadonlyMap<Offer, ReadonlySet<string>>;
  packages: Files;
  /** Who can read the skill at its source. */
  readers: Readers;
  /** What the skill needs and we do not fetch. */
  omissions: Problem[];
}

export type Take = (place: Pick<Pin, 'path' | 'completed' | 'as'>) => Promise<Taken>;

function listBelow(tree: SourceTree, folder: string): Listed[] {
  const inside = (path: string): string => (path === folder ? SKILL_FILE : path.slice(prefixOf(folder).length));
  return tree.at(folder).map((file) => ({ ...file, path: inside(file.path) }));
}

function listSkill(tree: SourceTree, folder: string, label: string): Listed[] {
  const odd = tree.at(folder).find(({ path }) => !isPlainPath(path));
  if (odd) throw unsafe(label, `The name "${odd.path}" could lead out of the skill, or is not valid on every system.`);
  const files = listBelow(tree, folder).filter(({ path }) => !isJunkPath(path));
  checkSize(label, files.length, sizeOf(files));
  return files;
}

/**
 * The skill's committed packages, such as node_modules. The pin leaves them out, but the skill may need them to run.
 */
function listPackages(tree: SourceTree, folder: string): Listed[] {
  return listBelow(tree, folder).filter(({ path }) => packageFolderOf(path) !== undefined);
}

function fitsOneSkill(files: readonly Listed[]): boolean {
  return files.length <= LIMITS.skillFiles && sizeOf(files) <= LIMITS.skillBytes;
}

function omissionsOf(label: string, files: readonly Listed[], content: Files): Problem[] {
  const isPointer = (bytes: Buffer): boolean => bytes.toString('latin1', 0, 40).startsWith('version https://git-lfs.');
  const paths = [
    ...files.filter(({ kind }) => kind === 'submodule').map(({ path }) => path),
    ...[...content].filter(([, { bytes }]) => isPointer(bytes)).map(([path]) => path),
  ];
  if (paths.length === 0) return [];
  const message = `Submodules and Git LFS content are not fetched, so the skill lacks: ${someOf(paths)}.`;
  const fix = 'If it needs them, clone the source yourself and add that folder.';
  return [{ code: 'source-incomplete', severity: 'warning', path: label, message, fix }];
}

function packagesLeftOut(label: string, folders: readonly string[]): Problem {
  const message = `Its packages are ignored by git, too large or linked from outside, so it lacks: ${someOf(folders)}.`;
  const fix = 'Install the packages in the skill yourself.';
  return { code: 'source-incomplete', severity: 'warning', path: label, message, fix };
}

/**
 * Reads several skills in one go. The result gives each by its folder, and throws for one that is refused, so that
 * a caller can go on with the others.
 */
export async function readSkills(snapshot: Snapshot, folders: readonly string[], known?: Offer[]): Promise<Take> {
  const { source } = snapshot;
  const tree = await SourceTree.of(snapshot);
  const labelOf = (folder: string): string => (folder === '.' ? source : `${source} (${folder})`);
  const listings = new Map<string, Listed[]>();
  const refusals = new Map<string, unknown>();
  for (const folder of folders) {
    try {
      listings.set(folder, listSkill(tree, folder, labelOf(folder)));
    } catch (refusal) {
      refusals.set(folder, refusal);
    }
  }
  const loaded = new Map<string, Buffer>();
  const contentOf = (files: readonly Listed[]): Files =>
    new Map(
      files.flatMap(({ path, kind, id, isPrivate }) => {
        const bytes = loaded.get(id);
        return bytes ? [[path, { kind, bytes, isPrivate }] as const] : [];
      }),
    );
  let room = LIMITS.takenBytes;
  const load = async (files: readonly Listed[]): Promise<Files> => {
    room -= sizeOf(files);
    if (room < 0) throw tooLarge(source, `These skills hold over ${LIMITS.takenBytes / MB} MB.`);
    const wanted = files.filter(({ kind, id }) => kind !== 'submodule' && !loaded.has(id));
    const all = wanted.length > 0 ? await snapshot.load(wanted) : [];
    for (const [index, { id }] of wanted.entries()) loaded.set(id, all[index] as Buffer);
    return contentOf(files);
  };
  const own = [...listings.values()].flat();
  const packaged = new Map([...listings.keys()].map((folder) => [folder, listPackages(tree, folder)]));
  const extra = [...packaged.values()].filter(fitsOneSkill).flat();
  const hasRoom = sizeOf(own) + sizeOf(extra) <= room;
  await load(hasRoom ? [...own, ...extra] : own);
  let offers = known;

  return async ({ path: folder, completed: completes, as }) => {
    const files = listings.get(folder);
    if (!files) throw refusals.get(folder);
    const label = labelOf(folder);
    const held = contentOf(files);
    const plain = tree.files.has(folder) ? commandAsSkill(label, folder, held.get(SKILL_FILE) as FileData) : held;
    if (completes) offers ??= await findOffers(snapshot);
    const whole = completes && (await completed({ tree, offers: offers ?? [], folder, label, load }, plain));
    const content = whole?.content ?? plain;
    checkLayout(label, content);
    const listed = packaged.get(folder) ?? [];
    const safePackages = (): Files => {
      const found = contentOf(hasRoom && fitsOneSkill(listed) ? listed : []);
      if (found.size > 0) checkLayout(label, new Map([...content, ...found]));
      return found;
    };
    const packages = ifPossible(safePackages) ?? new Map();
    const omissions = omissionsOf(label, files, content);
    const lacking = new Set([
      ...listed.flatMap(({ path }) => (packages.has(path) ? [] : (packageFolderOf(path) ?? []))),
      ...(snapshot.unlisted ?? []).flatMap((path) => (isWithin(path, folder) ? posix.relative(folder, path) : [])),
    ]);
    if (lacking.size > 0) omissions.push(packagesLeftOut(label, [...lacking]));
    return {
      content: as === undefined ? content : renamed(label, content, as),
      completed: whole?.isChanged || undefined,
      needs: whole?.needs ?? new Map(),
      packages,
      omissions,
      readers: snapshot.commit || isGitUrl(source) ? EVERYONE : readersOf(source),
    };
  };
}
