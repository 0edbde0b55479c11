import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import type { Tool } from './tool.ts';

export const TOOLS: readonly Tool[] = [claude, codex, copilot];
