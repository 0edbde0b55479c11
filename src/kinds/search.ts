import { basename, dirname, join, sep } from 'node:path';
import { siteAt } from '../config/scope.ts';
import { isWorkTree } from '../git/checkout.ts';
import { askIgnoredBelow } from '../git/git.ts';
import type { Caches, FoundFiles } from '../observe/caches.ts';
import { ruleFiles, stampOf } from '../observe/ignored.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { readText } from '../system/files.ts';
import { portablePath, statsOf } from '../system/paths.ts';
import { ifPossible } from '../system/problem.ts';
import { bindingsOf } from '../tools/bound.ts';
import { BUILT_IN_TOOLS, TOOLS } from '../tools/index.ts';
import { SHARED_NAME } from './instructions/item.ts';
import { folderStamp, keptSearch, listing, type Searched, searchInputs } from './kept-search.ts';

export const INSTRUCTION_BINDINGS = BUILT_IN_TOOLS.flatMap((tool) => bindingsOf(tool).instructions ?? []);
export const INSTRUCTION_NAMES = new Set([
  SHARED_NAME,
  ...INSTRUCTION_BINDINGS.flatMap(({ projectFiles, otherFiles = [] }) => [...projectFiles, ...otherFiles]).map((one) =>
    basename(one),
  ),
]);
/** A folder with one of these is another repository or a skill, and its instructions are not the project's. */
const BORDERS = ['.git', SKILL_FILE];
const RULES = '.gitignore';
const NEVER_ENTERED = new Set(['.git/', '.agents/', 'node_modules/']);

const DECIDES_INSTRUCTIONS = /^\s*["']?instructions["']?\s*=/m;

function walk({ scope: { root, checkout, configFile }, site: { host } }: Searched): Omit<FoundFiles, 'inputs'> {
  // A file that is added by force ends a folder's being ignored as a whole, so the index counts too.
  const rules = checkout ? [...(ruleFiles(host, checkout, [root + sep]) ?? []), join(checkout.gitFolder, 'index')] : [];
  const found: Omit<FoundFiles, 'inputs'> = {
    rules,
    stamp: stampOf(rules),
    sought: [...INSTRUCTION_NAMES, ...BORDERS, RULES],
    folders: [],
    stamps: [],
    listings: [],
    answer: [],
    ignored: [],
    withAgents: [],
  };
  const askedAt = Date.now();
  // A tool's skills folder holds neither instructions nor packages, and may hold thousands of mirrors.
  const skillRoots = TOOLS.map((tool) => tool.root(siteAt(host, root)));
  const unsearched = ['.agents', ...skillRoots.map((path) => portablePath(root, path))];
  const answer = checkout ? askIgnoredBelow(host, root, unsearched) : [];
  if (!answer) found.stamp = Number.NaN;
  const ignored = new Set(answer?.map((name) => sep + name.replaceAll('/', sep)));
  const config = configFile.path.slice(root.length);
  const holders = new Set(
    INSTRUCTION_BINDINGS.flatMap(({ projectFiles }) => projectFiles.map((file) => `${dirname(file)}/`)),
  );

  const visit = (folder: string, isIgnored: boolean, inOtherProject: boolean): void => {
    found.stamps.push(folderStamp(root + folder));
    const names = listing(root + folder, found.sought);
    found.folders.push(folder);
    found.listings.push(names.join('\0'));
    const watch = (file: string): void => {
      found.rules.push(file);
      // Git may have read it before a change made just now.
      const isNewer = (statsOf(file)?.ctimeMs ?? 0) >= askedAt;
      found.stamp = isNewer ? Number.NaN : stampOf([file], found.stamp);
    };
    const hasGit = folder !== '' && names.includes('.git');
    if ((folder && names.includes(SKILL_FILE)) || (hasGit && isWorkTree(root + folder))) return;
    if (hasGit) watch(join(root + folder, '.git', 'HEAD'));
    let isApart = inOtherProject;
    if (folder && names.includes('.agents/')) {
      found.withAgents.push(folder);
      // A package's instructions are the root's, unless its own config decides on them.
      watch(root + folder + config);
      isApart ||= DECIDES_INSTRUCTIONS.test(ifPossible(() => readText(root + folder + config)) ?? '');
    }
    for (const name of names) {
      const path = folder + sep + name.replace(/\/$/, '');
      if (skillRoots.includes(root + path)) continue;
      const isLeftOut = isIgnored || ignored.has(path);
      if (name === RULES) watch(root + path);
      else if (INSTRUCTION_NAMES.has(name) && !isApart) {
        found.answer.push(path);
        if (isLeftOut) found.ignored.push(path);
      } else if (name.endsWith('/') && !NEVER_ENTERED.has(name) && !isIgnored && (!isLeftOut || holders.has(name)))
        visit(path, isLeftOut, isApart);
    }
  };
  visit('', false, false);
  return found;
}

export function newSearch(setup: Searched, caches: Caches): FoundFiles {
  const found = { inputs: searchInputs(setup), ...walk(setup) };
  caches.instructions.set(setup.scope.root, found, found.folders.length);
  return (caches.lastSearch = found);
}

/** The one search of a project, for its instructions and its packages. */
export function searchProject(setup: Searched, caches: Caches): FoundFiles {
  return keptSearch(setup, caches) ?? newSearch(setup, caches);
}
