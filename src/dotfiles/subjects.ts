import { join } from 'node:path';
import type { Setup } from '../plan/survey.ts';

export const INSTRUCTIONS = 'instructions/AGENTS.md';
export const SERVERS = 'mcp/';
export const SUBAGENTS = 'subagents/';
export const FILES = 'files/';

export function instructionsPath({ scope }: Setup): string {
  return join(scope.root, scope.kind === 'user' ? '.agents' : '', 'AGENTS.md');
}

export const agentsFolder = ({ scope }: Setup): string => join(scope.root, '.agents', 'agents');
