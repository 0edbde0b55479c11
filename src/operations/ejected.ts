import type { Scope } from '../config/scope.ts';
import { switchOf } from '../config/switches.ts';
import type { Survey } from '../plan/survey.ts';
import { hasState, scopeFolder } from '../state/state.ts';
import { look } from '../sync/reconcile.ts';
import { isGone } from '../system/files.ts';
import type { Host } from '../system/host.ts';
import { notManaged, type Problem } from '../system/problem.ts';
import { indexRules } from '../tools/rules.ts';

/** What `eject` leaves: real copies where links belong, and the config's offs in the tools' own files. */
function looksEjected({ places, switches, layers }: Survey): boolean {
  const hasCopy = places.some(
    ({ mirror, found }) => mirror.want === 'link' && found.kind === 'content' && found.manifest === found.fresh,
  );
  const hasOff = switches.some(({ setup, personal, targets }) => {
    const matching = indexRules(personal?.rules ?? []);
    return targets.some(
      ({ id, keys: [keys] }) => keys && matching(keys).at(-1)?.on === false && !switchOf(layers, id, setup.tool.id).on,
    );
  });
  return hasCopy || hasOff;
}

const hasConfigButNoState = (host: Host, scope: Scope): boolean =>
  !hasState(scopeFolder(host, scope)) && !isGone(scope.configFile.path);

/** `eject` leaves no state, and a fresh clone has none either, so the tools' files have to tell the two apart. */
export const isEjected = (survey: Survey): boolean =>
  hasConfigButNoState(survey.site.host, survey.scope) && looksEjected(survey);

/** What `status` and `doctor` say in place of the drift that an ejected scope would show. */
export function ejectedNote({ kind, root }: Scope): Problem {
  return {
    code: 'not-managed',
    severity: 'note',
    path: root,
    message: 'This scope was ejected, or has not been synced on this machine. The tools keep what they have.',
    fix: `To have it managed, run \`skills-sync sync${kind === 'user' ? ' --global' : ''}\`. Add --dry-run to see what that changes.`,
  };
}

/** A command that only switches something back must not take up an ejected scope again. */
export async function refuseEjected(host: Host, scope: Scope): Promise<void> {
  if (hasConfigButNoState(host, scope) && looksEjected((await look(host, scope)).survey)) throw notManaged(scope);
}
