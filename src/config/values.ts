import * as v from 'valibot';

export const EDIT_POLICIES = ['keep', 'adopt', 'restore'] as const;

export const isTable = (input: unknown): input is Record<string, unknown> =>
  typeof input === 'object' && input !== null && !Array.isArray(input) && !(input instanceof Date);

/** A table with free keys, read as a Map so that any name, `__proto__` too, is just a name. */
export function tableOf<Item extends v.GenericSchema>(
  item: Item,
): v.GenericSchema<unknown, Map<string, v.InferOutput<Item>>> {
  return v.pipe(
    v.custom<Record<string, unknown>>(isTable, 'a table'),
    v.transform((table) => new Map(Object.entries(table))),
    v.map(v.string(), item),
  );
}
