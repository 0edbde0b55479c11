import * as fs from 'node:fs';
import { join } from 'node:path';

export function ensure(condition, message) {
  if (!condition) throw new Error(message);
}

const body = (text) =>
  String(text)
    .replace(/^---[^]*?\n---/, '')
    .trim();

function checkCopy(source, copy, rewritesFrontmatter) {
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(copy, entry.name)];
    if (entry.isDirectory()) {
      checkCopy(from, to, rewritesFrontmatter);
      continue;
    }
    const [wanted, found] = [fs.readFileSync(from), fs.readFileSync(to)];
    const bodyOnly = rewritesFrontmatter && entry.name === 'SKILL.md';
    ensure(bodyOnly ? body(wanted) === body(found) : wanted.equals(found), `${to} differs from the store`);
  }
}

/** Throws unless `mirror` is a link to `source`, or a real folder with the same files, as `mode` asks. */
export function checkMirror(source, mirror, mode, { rewritesFrontmatter = false } = {}) {
  ensure(fs.lstatSync(mirror).isSymbolicLink() === (mode === 'link'), `${mirror} is not a ${mode}`);
  if (mode === 'copy') checkCopy(source, mirror, rewritesFrontmatter);
  else ensure(fs.realpathSync.native(mirror) === fs.realpathSync.native(source), `${mirror} leads elsewhere`);
}

/** Throws unless `root` mirrors all of `skills`, each { name, path } below `store`, and nothing else. */
export function checkRoot(skills, store, root, mode, options) {
  const count = fs.readdirSync(root).filter((name) => !name.startsWith('.')).length;
  ensure(count === skills.length, `${root} holds ${count} skills, not ${skills.length}`);
  for (const { name, path } of skills) checkMirror(join(store, path), join(root, name), mode, options);
}
