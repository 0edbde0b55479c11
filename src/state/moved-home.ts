import type { Host } from '../system/host.ts';
import { isInside, realPath } from '../system/paths.ts';
import { identityOf, isFolder } from './identity.ts';
import { readMark } from './mark.ts';
import { loadState, scopesFolder } from './state.ts';

/** The home folder whose paths our state names, if that was moved or copied to become this one. */
export function formerHome(host: Host): string | undefined {
  const from = readMark(host)?.home ?? loadState(host, { kind: 'user', root: host.home }).state.root;
  if (from === host.home) return undefined;
  const standing = identityOf(from);
  if (!standing) return from;
  // A bind mount shows one home at two paths, and XDG_STATE_HOME may give two homes one state.
  return !isFolder(standing, host.home) && isInside(realPath(scopesFolder(host)), host.home) ? from : undefined;
}
