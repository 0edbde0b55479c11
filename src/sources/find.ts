import { posix } from 'node:path';
import { isTable } from '../formats/entries.ts';
import { parseSkillFile } from '../formats/frontmatter.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { groupBy } from '../system/group.ts';
import { ancestors, foldName } from '../system/paths.ts';
import { Failure } from '../system/problem.ts';
import { BUILT_IN_IDS } from '../tools/index.ts';
import { textOf } from '../tools/readings/common.ts';
import { digestOf } from './content.ts';
import { findPlugins, type Plugin } from './plugins.ts';
import { isSkillName } from './refusals.ts';
import { isJunkPath, type Snapshot } from './snapshot.ts';
import { isWithin, SourceTree } from './source-tree.ts';

/** Why something in a source is not installed. */
export const REASONS = {
  nested: 'part of the skill around it',
  internal: 'marked as internal',
  fixture: 'test fixture',
  package: 'part of a package',
  build: 'copy or other build of a skill',
  'same-name': 'shares its name, so it needs a choice',
  excluded: 'excluded',
  taken: 'its name is taken in the store',
  outdated: 'installed at another version, which `update` changes',
  'plugin-only': 'works only in the plugin',
};
export type Reason = keyof typeof REASONS;

/** A skill that a source offers. */
export interface Offer {
  /** The folder name that it would get in the store. */
  name: string;
  /** Its folder in the source, "." for the top; or the file of a plugin's command. */
  path: string;
  declaredName?: string;
  description: string;
  /** Its SKILL.md. */
  text: string;
  /** The digest of its files. Set only where two plugins have a skill of this name. */
  digest?: string;
  /** Set if it is taken only when it is named. */
  hidden?: Reason;
  /** Orders the builds of one skill for different tools. The lowest is the least tied to one tool. */
  rank: number;
}

const RANK = { plain: 0, shared: 1, inPlugin: 2, forOneTool: 3, link: 4 };
const FIXTURES = /(^|\/)(_*fixtures?_*|__tests__|test[-_]?data|test[-_]fixtures|(?<!(?:skills|plugins)\/)tests?)\//;
/** What lies in these belongs to the skill at the top of a source. */
export const OWN_FOLDERS = /^(references?|assets|scripts|templates?|examples?)\//;

function isToolFolder(name: string): boolean {
  return name.startsWith('.') || BUILT_IN_IDS.includes(name.replace(/-(code|cli)$/, ''));
}

function rankOf(tree: SourceTree, plugins: readonly Plugin[], path: string): number {
  if (tree.files.get(posix.join(path, SKILL_FILE))?.kind === 'l') return RANK.link;
  const folders = path.split('/').slice(0, -1);
  if (folders.some((name) => name !== '.agents' && isToolFolder(name))) return RANK.forOneTool;
  if (folders.includes('.agents')) return RANK.shared;
  return plugins.some(({ root }) => root !== '.' && isWithin(path, root)) ? RANK.inPlugin : RANK.plain;
}

/** A folder that is just called "skill", like the top of a source, does not say which skill it holds. */
function nameOf({ source, name }: Snapshot, path: string, declared: string | undefined): string {
  const isTelling = (folder: string): boolean => !/^(\.|\.?skills?)$/i.test(folder);
  if (isTelling(posix.basename(path))) return posix.basename(path);
  if (declared && isSkillName(declared) && !/\s/.test(declared)) return declared;
  const above = path.split('/').findLast((folder) => isTelling(folder) && !folder.startsWith('.'));
  return above ?? name ?? source.replace(/[/\\]?\.(git|zip|skill)$/, '').replace(/^.*[/\\:]/s, '');
}

function hiddenBy(tree: SourceTree, path: string, below: string, metadata: unknown): Reason | undefined {
  if (path === below) return undefined;
  const inside = posix.relative(`/${below}`, `/${path}`);
  if (isJunkPath(inside)) return 'package';
  if (FIXTURES.test(inside)) return 'fixture';
  // A skill at the top of a source has the whole source below it, so that makes no other skill a part of it.
  const around = ancestors(posix.dirname(path)).filter((folder) => folder !== '.' && isWithin(folder, below));
  if (around.some((folder) => tree.isSkill(folder)) || (tree.isSkill('.') && OWN_FOLDERS.test(path))) return 'nested';
  const internal = isTable(metadata) && metadata.internal;
  return internal === true || internal === 'true' ? 'internal' : undefined;
}

/** Two plugins may have the same SKILL.md and different scripts. */
async function tellTwinsApart(tree: SourceTree, offers: readonly Offer[]): Promise<void> {
  const inPlugins = offers.filter(({ rank, hidden }) => rank === RANK.inPlugin && !hidden);
  for (const offer of byName(inPlugins).flatMap((namesakes) => (namesakes.length > 1 ? namesakes : []))) {
    const files = await tree.read(tree.at(offer.path).flatMap(({ path }) => (isJunkPath(path) ? [] : path)));
    const inSkill = [...files].map(([path, bytes]) => [path.slice(offer.path.length), { kind: 'f', bytes }] as const);
    offer.digest = digestOf(new Map(inSkill));
  }
}

/** Every SKILL.md at or below a folder, the most neutral builds first. */
export async function findOffers(snapshot: Snapshot, below = '.'): Promise<Offer[]> {
  const tree = await SourceTree.of(snapshot);
  const plugins = await findPlugins(tree);
  const files = tree.at(below).filter(({ path, kind }) => posix.basename(path) === SKILL_FILE && kind !== 'submodule');
  const texts = await tree.read(files.map(({ path }) => path));
  const offers = files.map((file): Offer => {
    const path = posix.dirname(file.path);
    const { text, frontmatter } = parseSkillFile(texts.get(file.path) ?? Buffer.alloc(0));
    const declaredName = textOf(frontmatter, 'name');
    return {
      name: nameOf(snapshot, path, declaredName),
      path,
      declaredName,
      description: textOf(frontmatter, 'description') ?? '',
      text,
      hidden: hiddenBy(tree, path, below, frontmatter?.fields.get('metadata')?.value),
      rank: rankOf(tree, plugins, path),
    };
  });
  await tellTwinsApart(tree, offers);
  const depth = ({ path }: Offer): number => path.split('/').length;
  return offers.sort((a, b) => a.rank - b.rank || depth(a) - depth(b) || (a.path < b.path ? -1 : 1));
}

export function byName(offers: readonly Offer[]): Offer[][] {
  return [...groupBy(offers, ({ name }) => foldName(name)).values()];
}

/** Of offers with one name: the best build if they are one skill, else one offer for each different skill. */
export function distinctOffers(namesakes: readonly Offer[]): Offer[] {
  const own = namesakes.filter(({ rank }) => rank === RANK.plain || rank === RANK.inPlugin);
  const isCopy = (one: Offer, of: Offer): boolean => one.text === of.text && (!of.digest || one.digest === of.digest);
  const distinct = own.filter((offer) => own.find((other) => isCopy(offer, other)) === offer);
  // One plugin beside one plain skill is that skill, packed for a tool.
  const isPacked = distinct.length === 2 && distinct[0]?.rank !== distinct[1]?.rank;
  const isOne = distinct.length < 2 || (isPacked && distinct[0]?.description === distinct[1]?.description);
  return isOne ? namesakes.slice(0, 1) : distinct;
}

export function noSkills(source: string, below = '.'): Failure {
  return new Failure({
    code: 'no-skills',
    path: source,
    message: `There is no ${SKILL_FILE} ${below === '.' ? 'in it' : `at or below ${below}`}.`,
    fix: `Check the address and --ref. A skill is a folder with a file named exactly ${SKILL_FILE}.`,
  });
}
