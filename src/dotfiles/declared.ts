import type { Draft } from './draft.ts';
import { draftFiles } from './files.ts';
import { draftInstructions } from './instructions.ts';
import { draftServers } from './mcp.ts';

/** Fills the draft with all that its config declares. Files come last: their targets may overlap nothing else. */
export async function draftDeclared(draft: Draft): Promise<void> {
  draftInstructions(draft);
  draftServers(draft);
  if (draft.setup.layers.shared.config.subagents) (await import('./subagents.ts')).draftSubagents(draft);
  draftFiles(draft);
}
