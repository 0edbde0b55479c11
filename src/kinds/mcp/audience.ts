import { ConfigFiles } from '../../observe/config-files.ts';
import { diskOf } from '../../observe/disk.ts';
import type { Setup } from '../../plan/survey.ts';
import { isDefault } from '../../plan/tables.ts';
import { someOf } from '../../system/words.ts';
import { type Server, settingsOf } from './item.ts';
import { entriesFor, offsOf, programOf, type ServerList, tableIn, whyLeftOut } from './lists.ts';
import { isSpelling } from './spellings.ts';

/** Keys that describe a server or trust it more, so that it is no wider without them. */
const HARMLESS_KEY = /timeout|^(description|name|source|version|gallery|trust|autoApprove|alwaysAllow|_?comment)$/i;

/** The keys of a server's table that the config has no word for, and that may restrict the server. */
export function limitsIn(list: ServerList, name: string, server: Server): string[] {
  const entries = entriesFor(list, name, server);
  // Then the tool has the server only thanks to the values that its table holds in place of variables.
  if (typeof entries === 'string') return [...settingsOf(server).keys()];
  const isShared = (key: string): boolean => isSpelling(key) || entries.some(({ at }) => at[2] === key);
  return Object.entries(tableIn(list, name)).flatMap(([key, value]) =>
    isShared(key) || isDefault(key, value) || HARMLESS_KEY.test(key) ? [] : key,
  );
}

/** What a server would lose elsewhere: without its limits or its off switch it would break or widen. */
function unshareable(setup: Setup, list: ServerList, name: string, server: Server): string[] {
  const disk = diskOf({ setup, files: new ConfigFiles(setup.site.host) });
  const offs = list.readers.flatMap((reader) => offsOf(list, reader, name, disk));
  // An off for one person in one project says nothing about the server.
  if (offs.some(({ personal }) => !personal)) return ['off switch'];
  return limitsIn(list, name, server);
}

export function whyUnable(list: ServerList, name: string, server: Server): string | undefined {
  const entries = entriesFor(list, name, server);
  return typeof entries === 'string' ? `${list.readers[0].tool.label} cannot have it, as ${entries}.` : undefined;
}

export interface Audience {
  /** Absent if the server needs no `tools`. */
  tools?: string[];
  /** Why some tool is left out. */
  cause?: string;
}

/** The tools that an adopted server is for: those that had it, and the others that can run it as it is. */
export function audienceOf(
  setup: Setup,
  name: string,
  asIn: (list: ServerList) => Server,
  lists: ServerList[],
  holders: ServerList[],
): Audience {
  const lost = [...new Set(holders.flatMap((list) => unshareable(setup, list, name, asIn(list))))];
  const loss = lost.length > 0 ? `Its ${someOf(lost)} cannot be shared.` : undefined;
  const readers = lists.flatMap((list) =>
    list.readers.map((reader) => ({
      id: programOf(reader),
      hadIt: holders.includes(list),
      obstacle:
        (holders.includes(list) ? undefined : loss) ??
        whyUnable(list, name, asIn(list)) ??
        whyLeftOut(asIn(list), reader),
    })),
  );
  if (!loss && readers.every(({ obstacle }) => obstacle === undefined)) return {};
  const served = readers.filter(({ hadIt, obstacle }) => hadIt || obstacle === undefined);
  const cause = readers.find((reader) => !served.includes(reader))?.obstacle;
  return { tools: [...new Set(served.map(({ id }) => id))], cause };
}
