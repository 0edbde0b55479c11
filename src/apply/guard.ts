import type { Scope } from '../config/scope.ts';
import type { Caches } from '../observe/caches.ts';
import type { Action } from '../plan/action.ts';
import type { Host } from '../system/host.ts';
import type { Applied, ApplyHooks } from './apply.ts';
import type { Guarded } from './exposure.ts';

function concernsGit(action: Action): boolean {
  if (action.op !== 'put') return action.op === 'move' || action.verb === 'restore' || !!action.from?.length;
  const { content, expect, verb } = action;
  if (expect.kind === 'content' && !action.expendable) return true;
  if (content.kind === 'link') return expect.kind === 'content' || verb === 'adopt';
  if (content.kind === 'file') return !!content.from?.length;
  return content.kind === 'copy' || content.kind === 'clone';
}

async function guardEdits(
  host: Host,
  scope: Pick<Scope, 'kind' | 'root'>,
  actions: readonly Action[],
): Promise<Pick<Guarded, 'actions' | 'problems'>> {
  const loadable = await (await import('./loadable-config.ts')).keepingConfigLoadable(host, scope, actions);
  const { keepingPersonalFilesIgnored } = await import('./personal-files.ts');
  return { ...loadable, actions: keepingPersonalFilesIgnored(loadable.actions) };
}

/**
 * Every action passes through here, in a dry run too. What git ignores stays ignored: the lines for that come first.
 * What git tracks stays tracked, and a teammate's pull deletes nothing. Our config goes on loading.
 * An action that cannot keep to this is left out.
 */
export async function guardActions(
  host: Host,
  scope: Pick<Scope, 'kind' | 'root'>,
  actions: readonly Action[],
  failureTakes: ApplyHooks['failureTakes'],
  caches?: Caches,
): Promise<Guarded> {
  const loadable = actions.some(({ op }) => op === 'edit')
    ? await guardEdits(host, scope, actions)
    : { actions, problems: [] };
  if (!loadable.actions.some(concernsGit)) return { excludes: [], ...loadable };
  const guarded = (await import('./exposure.ts')).guardExposure(host, scope, loadable.actions, failureTakes, caches);
  return { ...guarded, problems: [...loadable.problems, ...guarded.problems] };
}

/** What applying the actions would do. */
export async function rehearse(...given: Parameters<typeof guardActions>): Promise<Applied> {
  const { excludes, actions, problems } = await guardActions(...given);
  return { done: excludes.concat(actions), problems };
}
