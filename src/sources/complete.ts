import { posix } from 'node:path';
import { parseFrontmatter, splitFrontmatter } from '../formats/frontmatter.ts';
import { SKILL_FILE } from '../store/scan.ts';
import type { Files } from './content.ts';
import { type Offer, OWN_FOLDERS } from './find.ts';
import { borrowedPath, Needs, unmetNeed } from './needs.ts';
import { isPlainPath, LIMITS, MB, tooLarge, unsafe } from './refusals.ts';
import { isJunkPath, type Listed, sizeOf } from './snapshot.ts';
import { isWithin, type SourceTree } from './source-tree.ts';

/** One skill in its source. */
interface SourceSkill {
  tree: SourceTree;
  offers: readonly Offer[];
  folder: string;
  /** Names the skill in a refusal. */
  label: string;
  load: (files: readonly Listed[]) => Promise<Files>;
}

/** A file of the source, under its path in the skill. */
interface Copy extends Listed {
  origin: string;
}

export function checkSize(label: string, count: number, bytes: number): void {
  if (count > LIMITS.skillFiles) throw tooLarge(label, `This skill holds over ${LIMITS.skillFiles} files.`);
  if (bytes > LIMITS.skillBytes) throw tooLarge(label, `This skill holds over ${LIMITS.skillBytes / MB} MB.`);
}

/** The files that a path of the source leads to, for `place` in the skill. Links among them are followed too. */
function copiesOf(skill: SourceSkill, origin: string, place: string, copies: Copy[], visits = { count: 0 }): void {
  const { tree, label, folder } = skill;
  checkSize(label, ++visits.count, 0);
  const target = tree.resolve(origin);
  if (!target || isWithin(folder, target) || isWithin(origin, target) !== (origin === target)) return;
  for (const file of tree.at(target)) {
    const path = place + file.path.slice(target.length);
    if (!isPlainPath(path)) throw unsafe(label, `The name "${path}" is too deep, or not valid on every system.`);
    if (isJunkPath(path)) continue;
    if (file.kind === 'l' && file.path !== target) copiesOf(skill, file.path, path, copies, visits);
    else if (file.kind !== 'l') checkSize(label, copies.push({ ...file, path, origin: file.path }), 0);
  }
}

/** The skill at the top of a source would otherwise bring each of the others a second time. */
function otherSkillFiles({ offers, folder }: SourceSkill): string[] {
  const top = folder === '.' ? offers.find(({ path }) => path === '.') : undefined;
  if (!top) return [];
  return offers.flatMap(({ path }) => {
    const file = `${path}/${SKILL_FILE}`;
    const isNamed = top.text.includes(file) || offers.some(({ text }) => text.includes(`${top.name}/${file}`));
    return path === '.' || OWN_FOLDERS.test(path) || isNamed ? [] : [file];
  });
}

/** Makes a skill work apart from its source: it gets the files that it links to or names there. */
export async function completed(
  skill: SourceSkill,
  plain: Files,
): Promise<{ content: Files; needs: Needs['skills']; isChanged: boolean }> {
  const { tree, offers, folder, label, load } = skill;
  const files = new Map(plain);
  const loadCopies = (copies: readonly Copy[]): Promise<Files> => {
    const bytes = [...files.values()].reduce((sum, file) => sum + file.bytes.length, sizeOf(copies));
    checkSize(label, files.size + copies.length, bytes);
    return load(copies);
  };
  for (const path of otherSkillFiles(skill)) if (files.get(SKILL_FILE)?.kind !== 'l') files.delete(path);
  const linked: Copy[] = [];
  for (const [path, { kind }] of plain) {
    const [origin, count] = [posix.join(folder, path), linked.length];
    if (kind === 'l' && !tree.resolve(origin, folder)) copiesOf(skill, origin, path, linked);
    if (linked.length > count) files.delete(path);
  }
  for (const [path, file] of await loadCopies(linked)) files.set(path, file);

  const needs = new Needs(tree, offers, folder, label);
  const origins = new Map(linked.map(({ path, origin }) => [path, origin]));
  for (const [path, file] of needs.rewrite(files, origins)) files.set(path, file);
  // What is borrowed may itself name more.
  const done = new Set<string>();
  while (done.size < needs.borrowed.size) {
    const copies: Copy[] = [];
    for (const path of needs.borrowed) {
      if (!done.has(path)) copiesOf(skill, path, borrowedPath(path), copies);
      done.add(path);
    }
    for (const { path, origin } of copies) origins.set(path, origin);
    for (const [path, file] of needs.rewrite(await loadCopies(copies), origins)) {
      if (plain.has(path)) throw unmetNeed(label, `It has a ${path} of its own.`, 'Ask its author to rename that.');
      files.set(path, file);
    }
  }
  return {
    content: files,
    needs: needs.skills,
    isChanged: files.size !== plain.size || [...files].some(([path, file]) => plain.get(path) !== file),
  };
}

/** Some tools go by the name in the frontmatter, so a new folder name alone would not keep two skills apart. */
export function renamed(label: string, content: Files, name: string): Files {
  const file = content.get(SKILL_FILE);
  const text = file?.bytes.toString('latin1') ?? '';
  const bom = /^\xEF\xBB\xBF/.exec(text)?.[0] ?? '';
  const { source, start } = splitFrontmatter(text.slice(bom.length));
  if (!file || file.kind === 'l' || source === undefined) {
    const message = `Its ${SKILL_FILE} is a link or has no frontmatter, so it cannot be given another name.`;
    throw unmetNeed(label, message, 'Add it without --as.');
  }
  const isPlain = /^[a-z][\w-]*$/.test(name) && parseFrontmatter(`a: ${name}\n`).fields.get('a')?.value === name;
  const line = Buffer.from(`name: ${isPlain ? name : JSON.stringify(name)}`).toString('latin1');
  const field = /^["']?name["']?[ \t]*:[^\r\n]*(\r?\n[ \t]+[^\r\n]*)*/gm;
  const ending = /\r?\n/.exec(text)?.[0];
  const edited = source.search(field) === -1 ? line + ending + source : source.replace(field, () => line);
  const at = bom.length + start;
  const bytes = Buffer.from(text.slice(0, at) + edited + text.slice(at + source.length), 'latin1');
  return new Map([...content, [SKILL_FILE, { ...file, bytes }]]);
}
