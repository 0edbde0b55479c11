// Builds dist/ when npm installs or packs this package from its source.
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';

const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: gitUrl } = process.env;

// A global install fetches no build tools for the package that it builds.
if (!fs.existsSync('node_modules/rolldown')) {
  execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts', { stdio: ['ignore', 2, 2] });
}
execSync('rolldown -c', { stdio: ['ignore', 2, 2] });

// For `npm install -g <git URL>`, npm prepares a temporary clone with a second install, which inherits `-g` and links
// the clone into the folder meant for the package. Put the folder back, or the package vanishes with the clone.
// That swap can also break the unpacking of `dependencies`, so bundled packages are all `devDependencies`.
if (isGlobal === 'true' && gitUrl) {
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'skills-sync');
  if (fs.existsSync(folder) && fs.realpathSync(folder) === fs.realpathSync('.')) {
    fs.unlinkSync(folder);
    fs.mkdirSync(folder);
  }
}
