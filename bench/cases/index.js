import { CORE } from './core.js';
import { EVERYDAY } from './everyday.js';
import { SOURCES } from './sources.js';

/**
 * `on(project, skill)` gives a case's arguments and the untimed steps around it. A case finds the project in sync and
 * leaves it so. Those that never look at a mirror run in one mode only.
 */
export const CASES = { ...CORE, ...SOURCES, ...EVERYDAY };
