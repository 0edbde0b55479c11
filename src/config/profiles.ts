import { compileGlobs } from './globs.ts';
import type { Layer, Layers } from './layers.ts';
import type { Mistake } from './mistakes.ts';
import type { Config } from './schema.ts';

/** A `profile` key of a config file. `name` is false where it sets a weaker choice aside. */
export interface ProfileChoice {
  at: string[];
  name: string | false;
}

/** The choice for one tool, or without `tool`, the one for the whole scope. */
export function ownChoice(config: Config, tool?: string): ProfileChoice | undefined {
  const name = (tool === undefined ? config : config.tools?.get(tool))?.profile;
  return name === undefined ? undefined : { name, at: tool === undefined ? ['profile'] : ['tools', tool, 'profile'] };
}

export function profileChoices(config: Config): ProfileChoice[] {
  return [undefined, ...(config.tools?.keys() ?? [])].flatMap((tool) => ownChoice(config, tool) ?? []);
}

/** The choice that holds for a tool: a personal one before a shared one, and the tool's own before the scope's. */
export function choiceFor({ shared, local }: Layers, tool: string): (ProfileChoice & { layer: Layer }) | undefined {
  for (const layer of local ? [local, shared] : [shared]) {
    const choice = ownChoice(layer.config, tool) ?? ownChoice(layer.config);
    if (choice) return { ...choice, layer };
  }
  return undefined;
}

/** The profiles that a file may choose from. A personal file has its own, and those of the `shared` one. */
export function definedProfiles(config: Config, shared?: Config): NonNullable<Config['profiles']> {
  return new Map([...(shared?.profiles ?? []), ...(config.profiles ?? [])]);
}

export function undefinedProfile(config: Config, shared?: Config): Mistake | undefined {
  const defined = definedProfiles(config, shared);
  const choice = profileChoices(config).find(({ name }) => name !== false && !defined.has(name));
  const fix = `Define it under [profiles]${defined.size > 0 ? `, or use one of ${[...defined.keys()].join(', ')}` : ''}.`;
  return choice && { at: choice.at, message: `There is no profile "${choice.name}".`, fix };
}

/** Those of `ids` that a profile's names and globs stand for. */
export async function profileSkills(patterns: readonly string[], ids: readonly string[]): Promise<string[]> {
  const names = new Set(patterns.map((pattern) => pattern.normalize()));
  const globs = await compileGlobs(patterns);
  return ids.filter((id) => names.has(id.normalize()) || globs.some(([, matches]) => matches(id)));
}

/** Notes in each layer which skills its chosen profiles leave out. A profile speaks only of its own scope's store. */
export async function applyProfiles({ shared, local }: Layers, store: ReadonlyMap<string, unknown>): Promise<void> {
  for (const layer of local ? [shared, local] : [shared]) {
    for (const { name } of profileChoices(layer.config)) {
      if (name === false || layer.leftOut?.has(name)) continue;
      const ids = [...store.keys()];
      const kept = new Set(
        await profileSkills(definedProfiles(layer.config, shared.config).get(name)?.skills ?? [], ids),
      );
      layer.leftOut = new Map(layer.leftOut).set(name, new Set(ids.filter((id) => !kept.has(id))));
    }
  }
}
