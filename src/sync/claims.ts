import { join } from 'node:path';
import { type Claim, type ClaimChanges, entryKey } from '../plan/action.ts';
import { type Host, stateFolder } from '../system/host.ts';
import { readStored, writeStored } from '../system/stored.ts';

// One file for all scopes, because several can ask for entries in one client config.
const claimsFile = (host: Host): string => join(stateFolder(host), 'claims.json');

function isClaim({ owner, file, entry, keepDepth }: Claim): boolean {
  return (
    typeof owner === 'string' &&
    typeof file.path === 'string' &&
    Array.isArray(entry.at) &&
    typeof keepDepth === 'number'
  );
}

export function loadClaims(host: Host): Claim[] {
  return readStored<{ claims: Claim[] }>(claimsFile(host), ({ claims }) => claims.every(isClaim)).data?.claims ?? [];
}

/** Call only while holding the lock. */
export function changeClaims(host: Host, { claim = [], release = [] }: Partial<ClaimChanges>): void {
  if (claim.length + release.length === 0) return;
  const keyOf = ({ owner, file, entry }: Claim): string => owner + entryKey(file, entry);
  const replaced = new Set([...claim, ...release].map(keyOf));
  const before = loadClaims(host);
  const claims = [...before.filter((old) => !replaced.has(keyOf(old))), ...claim];
  if (JSON.stringify(claims) !== JSON.stringify(before)) writeStored(claimsFile(host), { claims });
}
