// Writes V8 bytecode beside each chunk in dist/, for src/cli/main.ts to load.
// A process of its own, because V8 accepts bytecode only under the flags that it was made with.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

for (const name of readdirSync('dist').filter((file) => file.endsWith('.cjs') && file !== 'cli.cjs')) {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(`dist/${name}`, 'utf8'));
  setFlagsFromString('--lazy');
  writeFileSync(`dist/${name}.bytecode`, script.createCachedData());
}
