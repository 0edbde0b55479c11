import * as v from 'valibot';
import { CLIENTS_WITH_HOMES } from '../tools/custom.ts';

export const MODES = ['auto', 'link', 'copy', 'native'] as const;
export const EDIT_POLICIES = ['keep', 'adopt', 'restore'] as const;

export type Mode = (typeof MODES)[number];
export type EditPolicy = (typeof EDIT_POLICIES)[number];

const isTable = (input: unknown): input is Record<string, unknown> =>
  typeof input === 'object' && input !== null && !Array.isArray(input) && !(input instanceof Date);

/** A table with free keys, read as a Map so that any name, `__proto__` too, is just a name. */
function tableOf<Item extends v.GenericSchema>(item: Item): v.GenericSchema<unknown, Map<string, v.InferOutput<Item>>> {
  return v.pipe(
    v.custom<Record<string, unknown>>(isTable, 'a table'),
    v.transform((table) => new Map(Object.entries(table))),
    v.map(v.string(), item),
  );
}

const onOrOff = v.boolean('true or false');

/** False sets a weaker choice aside. */
const profileChoice = v.optional(v.union([v.string(), v.literal(false)], "a profile's name, or false"));

const profileSchema = v.strictObject({ skills: v.array(v.string()) });

const toolSchema = v.strictObject({
  enabled: v.optional(v.boolean()),
  mode: v.optional(v.picklist(MODES)),
  on_edit: v.optional(v.picklist(EDIT_POLICIES)),
  path: v.optional(v.pipe(v.string(), v.nonEmpty('a path'))),
  like: v.optional(v.picklist(CLIENTS_WITH_HOMES)),
  profile: profileChoice,
  keep_links: v.optional(v.array(v.string())),
});

export const configSchema = v.strictObject({
  store: v.optional(v.pipe(v.string(), v.nonEmpty('a path'))),
  profile: profileChoice,
  profiles: v.optional(tableOf(profileSchema)),
  tools: v.optional(tableOf(toolSchema)),
  skills: v.optional(tableOf(v.lazy((input) => (isTable(input) ? tableOf(onOrOff) : onOrOff)))),
});

export type Config = v.InferOutput<typeof configSchema>;
export type ToolConfig = v.InferOutput<typeof toolSchema>;

/** An entry under `[skills]`: for every tool, or by tool id and `all`. */
export type SkillSetting = boolean | Map<string, boolean>;

/** The keys allowed beside a misspelt one, by the top-level key that it is under. */
export const KNOWN_KEYS: Record<string, string[]> = {
  '': Object.keys(configSchema.entries),
  tools: Object.keys(toolSchema.entries),
  profiles: Object.keys(profileSchema.entries),
};
