#!/usr/bin/env node
// Loads the other chunks with the bytecode that the build left beside them. Compiling them would take longer than a
// small sync does, and Node 20 has no compile cache. V8 compiles the source if the bytecode is another version's.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const chunks = new Map<string, object>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  let chunk = chunks.get(name);
  if (!chunk) {
    chunk = {};
    chunks.set(name, chunk);
    const filename = `${__dirname}/${name.slice(2)}`;
    const cachedData = readFileSync(`${filename}.bytecode`);
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
    script.runInThisContext()(chunk, load, filename, __dirname);
  }
  return chunk;
}

const { runProgram } = load('./program.cjs') as typeof import('./program.ts');
void runProgram(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
