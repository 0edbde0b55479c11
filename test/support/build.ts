import { chmodSync } from 'node:fs';
import { build } from 'rolldown';
import config from '../../rolldown.config.js';

/** Tests drive the built CLI, so every run starts with a build. */
export default async function setup() {
  await build(config);
  chmodSync('dist/cli.cjs', 0o755);
}
