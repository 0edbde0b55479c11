import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { eachLayer, type Layer, type Layers, loadLayers, standardStore, storePath } from '../config/layers.ts';
import { applyProfiles } from '../config/profiles.ts';
import { type Scope, siteOf } from '../config/scope.ts';
import { configuredTools } from '../config/tools.ts';
import type { Setup, ToolSetup } from '../plan/survey.ts';
import { linkType, USE_COPIES } from '../platform/links.ts';
import { readStore, type Store, storeIn } from '../store/store.ts';
import { stubText } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { saveMemoryFor } from '../system/memory.ts';
import { foldName, isInside, isProjectPath, linkText, realPath } from '../system/paths.ts';
import { outsideProject, type Problem, type ProblemCode, toProblem } from '../system/problem.ts';
import { TOOLS } from '../tools/index.ts';
import type { Site } from '../tools/site.ts';
import type { Tool } from '../tools/tool.ts';
import type { Caches } from './caches.ts';
import { toolsToKeepFrom } from './manual-only.ts';
import type { Preview } from './preview.ts';

/** Why a root cannot hold mirrors. */
function refusal(site: Site, tool: Tool, root: string, store: Store, userRoots: string[]): Problem | undefined {
  const path = tool.root(site);
  const refuse = (code: ProblemCode, message: string, fix: string): Problem => ({
    code,
    severity: 'error',
    path,
    message,
    fix,
  });
  if (site.project && !isProjectPath(root, site.project.root)) return outsideProject(path);
  if (userRoots.includes(root)) {
    return refuse(
      'root-overlap',
      'This folder already holds the mirrors of your user skills.',
      'Give the project a folder of its own.',
    );
  }
  if (isInside(root, store.real) || isInside(store.real, root)) {
    return refuse(
      'root-overlap',
      `This folder and the store (${store.real}) lie one inside the other.`,
      'Move one of them.',
    );
  }
  try {
    const stats = statSync(root, { throwIfNoEntry: false });
    if (stats?.isDirectory() || (!stats && linkText(path) === undefined)) return undefined;
    if (!stats)
      return refuse('dangling-root', 'This link leads nowhere.', 'Bring back its target, or remove the link.');
    if (site.project && realPath(resolve(dirname(path), stubText(path) ?? '.')) === store.real)
      return refuse('link-stub', 'Git checked this link out as a text file.', USE_COPIES);
    return refuse('root-is-file', 'A file stands where the skills folder belongs.', 'Move the file away.');
  } catch (error) {
    return toProblem(error, path);
  }
}

function setUpTools(site: Site, scope: Scope, layers: Layers, store: Store, noLinks: boolean): ToolSetup[] {
  const standard = realPath(standardStore(scope));
  const configured = configuredTools(site, layers.shared.config);
  const userRoots = site.project
    ? configured.filter((tool) => TOOLS.includes(tool)).map((tool) => realPath(tool.root({ host: site.host })))
    : [];
  const tables = [...(layers.shared.config.tools?.values() ?? [])];
  const isProjectOfCopies = site.project && tables.some(({ mode }) => mode === 'copy');
  const tools = configured.map((tool): ToolSetup => {
    const config = { ...layers.shared.config.tools?.get(tool.id), ...layers.local?.config.tools?.get(tool.id) };
    const chosen = config.mode ?? 'auto';
    const cannotLink = noLinks && (site.project || linkType() === 'none');
    // `init --mode copy` leaves some tools native, and the few mirrors that they need must not be links either.
    const mirrored = cannotLink || (chosen === 'native' && isProjectOfCopies) ? 'copy' : tool.mirrorMode;
    const root = realPath(tool.root(site));
    // With `store` set, `.agents/skills` is, or is about to be, a link to it.
    const isStore = root === store.real || root === standard;
    const problem = isStore ? undefined : refusal(site, tool, root, store, userRoots);
    return {
      tool,
      enabled: config.enabled ?? true,
      chosen,
      mode: chosen !== 'auto' ? chosen : tool.readsStore(site) ? 'native' : mirrored,
      mirrorMode: mirrored,
      onEdit: config.on_edit ?? 'keep',
      keepLinks: new Set(config.keep_links),
      root,
      standing: isStore ? 'store' : problem ? 'refused' : 'own',
      problem: problem && { ...problem, tools: [tool.id] },
      junctions: linkType() === 'junction' && !site.project,
    };
  });
  // Where roots are one folder, the tool that needs mirrors most decides what it holds.
  const need = ({ enabled, mode }: ToolSetup): number => Number(enabled) + Number(enabled && mode !== 'native');
  const owners = new Set<string>();
  for (const setup of tools.toSorted((a, b) => need(b) - need(a))) {
    if (setup.standing === 'own' && owners.has(setup.root)) setup.standing = 'shared';
    owners.add(setup.root);
  }
  return tools;
}

function otherSpellings({ config }: Layer, { byId }: Store): Layer['spellings'] {
  const strays = [...(config.skills?.keys() ?? [])].filter((key) => !byId.has(key));
  if (strays.length === 0) return undefined;
  const ids = new Map([...byId.keys()].map((id) => [foldName(id), id]));
  return new Map(strays.map((key) => [ids.get(foldName(key)) ?? key, key]));
}

/** Reads the config, and the store unless it is `unchanged`. Throws UsageFailure on a bad config. */
export async function loadSetup(host: Host, scope: Scope, preview?: Preview, unchanged?: Store): Promise<Setup> {
  const site = siteOf(host, scope);
  const layers = await loadLayers(host, scope, preview?.read);
  const path = storePath(host, scope, layers.shared.config);
  const store = unchanged?.path === path ? unchanged : readStore(path, preview?.amendSkills, standardStore(scope));
  saveMemoryFor(store.skills.length);
  for (const layer of eachLayer(layers)) {
    // Brackets or braces in a skill's own name make no glob of it.
    layer.globs = layer.globs.filter(([key]) => /[*?]/.test(key) || !store.byId.has(key));
    layer.spellings = otherSpellings(layer, store);
    await applyProfiles(layer, layers.shared.config, store.byId);
  }
  // What is committed follows the config alone, or teammates on two systems would undo each other's mirrors.
  const noLinks = linkType() !== 'symlink' && !site.project?.checkout;
  return { site, scope, layers, store, noLinks, tools: setUpTools(site, scope, layers, store, noLinks) };
}

/** The same, with all that decides whether a skill is on. */
export async function loadSwitchedSetup(
  caches: Caches,
  host: Host,
  scope: Scope,
  preview?: Preview,
  unchanged?: Store,
): Promise<Setup> {
  const setup = await loadSetup(host, scope, preview, unchanged);
  setup.layers.shared.keptFrom = await toolsToKeepFrom(setup, caches);
  return setup;
}

/** The user's skills as the tools reach them, whatever state the user's config is in. */
export function readUserStore(host: Host): Store | undefined {
  const path = storeIn(host.home);
  const store = readStore(path);
  return store.exists || store.skills.length > 0 ? store : undefined;
}
