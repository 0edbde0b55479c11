import { parseSkillFile, type SkillFile } from '../../skills/frontmatter.ts';
import { readAsClaude } from './claude.ts';
import { readAsCodex } from './codex.ts';
import { readAsCopilot } from './copilot.ts';
import { readAsGemini } from './gemini.ts';
import { readAsOpenCode } from './opencode.ts';
import type { Readings } from './reading.ts';

/** What each client makes of a file that is already parsed. */
export function readingsOf(file: SkillFile): Readings {
  return {
    claude: readAsClaude(file),
    codex: readAsCodex(file),
    copilot: readAsCopilot(file),
    gemini: readAsGemini(file),
    opencode: readAsOpenCode(file),
  };
}

export function readSkillFile(bytes: Buffer): Readings {
  return readingsOf(parseSkillFile(bytes));
}
