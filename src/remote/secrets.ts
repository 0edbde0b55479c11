import { lstatSync } from 'node:fs';
import { posix } from 'node:path';
import type { FileData } from '../sources/content.ts';
import { isPlainPath, LIMITS } from '../sources/refusals.ts';
import { SKILL_FILE } from '../store/scan.ts';
import { holdsToken, isSecretPath } from '../system/credentials.ts';
import { isInside, realPath } from '../system/paths.ts';
import { ownReaders } from '../system/readers.ts';
import { levelsOf, pathIn } from '../trees/tree.ts';
import type { OwnParcel } from './parcels.ts';

/** By its own mode, or by that of a folder between it and the top of its skill. */
function isPrivate(top: string, path: string): boolean {
  return levelsOf(path).some((level) => ownReaders(lstatSync(pathIn(top, level))) === 'owner');
}

/** Why a file of a parcel is not pushed, if it is not. */
export function reasonToStay(
  parcel: OwnParcel,
  path: string,
  { kind, bytes }: FileData,
  ignored: ReadonlySet<string>,
): string | undefined {
  const file = pathIn(parcel.real, path);
  if (ignored.has(file)) return 'git ignores it';
  if (isSecretPath(path || parcel.path) || (path === '' && isSecretPath(file))) return 'its name is that of a secret';
  if (!isPlainPath(pathIn(parcel.path, path))) return 'not every system can hold its name';
  if (bytes.length > LIMITS.skillBytes) return 'it is over 50 MB';
  if (kind === 'l') {
    const staysInside =
      !/^(\/|\.\.(\/|$))/.test(posix.join(posix.dirname(path), bytes.toString())) && bytes[0] !== 0x2f;
    return staysInside && isInside(realPath(file), parcel.real) ? undefined : 'it is a link that leaves the skill';
  }
  // Git keeps no such mode, so it would arrive readable by all.
  if (path !== '' && isPrivate(parcel.real, path) && !isPrivate(parcel.real, SKILL_FILE)) return 'only you may read it';
  return holdsToken(bytes.toString('latin1')) ? 'it holds what looks like a key' : undefined;
}
