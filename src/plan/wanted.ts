import { sep } from 'node:path';
import { decide, isOnForAll } from '../config/decide.ts';
import type { Mirror, Setup, State, ToolSetup } from './survey.ts';

/** A tool that is switched by path lists a copy beside its original, so its copies work only with a private switch. */
export function hasPrivateCopies({ scope }: Setup, { tool }: ToolSetup): boolean {
  return scope.kind === 'project' && tool.switch?.by === 'path';
}

/** What a tool's root should hold for a skill. Committed mirrors follow the committed config alone. */
export function wantedMirror(
  setup: Setup,
  state: State,
  toolSetup: ToolSetup,
  id: string,
): Pick<Mirror, 'want' | 'personal'> {
  const { tool, enabled, mode, chosen, keepLinks } = toolSetup;
  const privateCopy = mode === 'copy' && hasPrivateCopies(setup, toolSetup);
  if (!enabled) return { want: 'none', personal: false };
  if (keepLinks.has(id) && tool.switch) return { want: mode === 'native' ? 'link' : mode, personal: privateCopy };

  const onHere = decide(setup.layers, id, tool.id).on;
  const onForAll = setup.layers.local?.exists ? isOnForAll(setup.layers, id, tool.id) : onHere;
  if (privateCopy) return { want: onHere ? 'copy' : 'none', personal: true };
  if (!onForAll)
    return onHere && mode !== 'native' ? { want: mode, personal: true } : { want: 'none', personal: false };
  if (mode !== 'native') return { want: mode, personal: false };
  return { want: chosen === 'native' || tool.id in state.filled ? 'native' : 'either', personal: false };
}

export function mirrorPath({ root }: ToolSetup, id: string): string {
  return root + sep + id;
}
