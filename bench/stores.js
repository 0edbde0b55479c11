import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

// A store is { label, size?, skills: [{ name, path }], write(skill, folder) }, with `path` relative to its root.

const WORDS = `the a of to and in for with when each check read write list report review build test deploy release
  branch commit table chart page query schema index cache log error result step option format summary user`.split(
  /\s+/,
);

function randomNumbers(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % below;
  };
}

/** Stores of `size` valid skills, each of five files and about 15 kB. One seed always gives the same bytes. */
export function generatedStore(size, seed = 1) {
  const random = randomNumbers(seed);
  const word = () => WORDS[random(WORDS.length)];
  const sentences = Array.from({ length: 2000 }, () => `${Array.from({ length: 8 + random(12) }, word).join(' ')}.`);
  const skills = Array.from({ length: size }, (_, index) => {
    const name = `${word()}-${word()}-${index}`;
    return { name, path: name, start: random(1800) };
  });
  const write = ({ name, start }, folder) => {
    const lines = (count) => `${sentences.slice(start, start + count + (start % count)).join('\n')}\n`;
    const frontmatter = `---\nname: ${name}\ndescription: Use when ${sentences[start]} Then ${sentences[start + 1]}\n---\n`;
    const links = 'Read [the guide](references/guide.md) and [the examples](references/examples.md).';
    const files = {
      'SKILL.md': `${frontmatter}\n# ${name}\n\n${links}\n\n${lines(50)}`,
      'references/guide.md': `# Guide to ${name}\n\n${lines(45)}`,
      'references/examples.md': `# Examples of ${name}\n\n${lines(30)}`,
      'references/terms.txt': lines(10),
      'scripts/run.sh': `#!/bin/sh\necho ${name}\n`,
    };
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(folder, file)), { recursive: true });
      fs.writeFileSync(join(folder, file), content, { mode: file.endsWith('.sh') ? 0o755 : 0o644 });
    }
  };
  return { label: size.toLocaleString('en'), size, skills, write };
}

/** The skills in a folder of one's own, which is only ever read. */
export function realStore(root) {
  const search = (path) => {
    if (path && fs.existsSync(join(root, path, 'SKILL.md'))) return [{ name: basename(path), path }];
    const entries = fs.readdirSync(join(root, path)).filter((name) => !name.startsWith('.'));
    const isFolder = (child) => fs.statSync(join(root, child), { throwIfNoEntry: false })?.isDirectory();
    return entries
      .sort()
      .map((name) => join(path, name))
      .filter(isFolder)
      .flatMap(search);
  };
  const skills = search('');
  if (skills.length === 0) throw new Error(`${root} holds no skill`);
  // Links are followed, so that no case can write through one into the original.
  const write = ({ path }, folder) => fs.cpSync(join(root, path), folder, { recursive: true, dereference: true });
  return { label: `${basename(resolve(root))} (${skills.length})`, skills, write };
}

/** Writes a store into `folder`. `flat` leaves out category folders, which most other tools do not search. */
export function fill(store, folder, { flat = false } = {}) {
  for (const skill of store.skills) store.write(skill, join(folder, flat ? skill.name : skill.path));
}
