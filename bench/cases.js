import { ensure } from './check.js';

const prints = (pattern) => (stdout) => ensure(stdout.match(pattern), `printed no ${pattern}`);

/**
 * `on(project, skill)` gives a case's arguments and the untimed steps around it. A case finds the project in sync and
 * leaves it so. Those that never look at a mirror run in one mode only.
 */
export const CASES = {
  version: { modes: ['link'], on: () => ({ args: ['--version'], check: prints(/^\d+\.\d+\.\d+/) }) },
};
