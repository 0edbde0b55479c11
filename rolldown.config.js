import { resolve } from 'node:path';
import { defineConfig } from 'rolldown';
import { viteImportGlobPlugin } from 'rolldown/experimental';

const lateChildProcess = {
  name: 'late-child-process',
  resolveId: {
    filter: { id: /^node:child_process$/ },
    handler: (_, importer) =>
      /[/\\]commander[/\\]/.test(importer) ? resolve('src/system/late-child-process.ts') : null,
  },
};

const EXPORT_BY_GETTER =
  /^Object\.defineProperty\(exports, "([\w$]+)", \{\s+enumerable: true,\s+get: function \(\) \{\s+return ([\w$]+);\s+\}\s+\}\);/gm;

/** Rolldown gives each export of a chunk a getter, in case it is reassigned. Hundreds of them take 3 ms to start. */
const plainConstantExports = {
  name: 'plain-constant-exports',
  renderChunk(code) {
    const declarations = code.matchAll(/^(?:const|(?:async )?function\*?) ([\w$]+)/gm);
    const constants = new Set([...declarations].map(([, name]) => name));
    return code.replace(EXPORT_BY_GETTER, (getter, key, name) =>
      constants.has(name) ? `exports.${key} = ${name};` : getter,
    );
  },
};

/**
 * Modules that commands need together, in the order in which they come to need them. Each chunk also takes what its
 * modules import and no earlier chunk has, because opening a file costs as much as compiling 5 kB.
 */
const CHUNKS = {
  replay: 'cli/replay',
  program: 'cli/program',
  frame: 'cli/execute',
  core: 'cli/(commands/sync|receipts)',
  shared: 'cli/arguments|tools/(extras|records|mcp)|kinds/instructions/item|formats/line-at|system/asked-once',
  table: 'cli/(table|budget)|status/(table|items)|tools/\\w+/extras',
  usage: 'usage/usage|tools/\\w+/usage',
  items: 'kinds/(gathering|search)|kinds/instructions/(index|find)',
  writing: 'apply/transaction',
  editing: 'apply/(edit|loadable-config|personal-files)',
  saving: 'versions/(copies|archive|save|objects|settings)',
};

const groups = Object.entries(CHUNKS).map(([name, modules], index, all) => ({
  name,
  test: new RegExp(`src/(${modules})\\.ts$`.replaceAll('/', '[/\\\\]')),
  priority: all.length - index,
}));

const output = { dir: 'dist', format: 'cjs', minify: !process.env.PROFILE, entryFileNames: '[name].cjs' };

// CommonJS with lazy chunks starts fastest on Node 20: a command loads only the code it runs.
export const program = defineConfig({
  input: { cli: 'src/cli/main.ts', 'string-width': 'src/cli/string-width.ts' },
  platform: 'node',
  resolve: {
    alias: {
      // Its UMD entry cannot be bundled.
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
      // Its CommonJS entry starts slower, and prints into our output if LOG_STREAM or LOG_TOKENS is set.
      yaml: resolve('node_modules/yaml/browser/index.js'),
      // js-yaml 3 needs it only to read JavaScript functions, which `safeLoad` refuses.
      esprima: false,
    },
  },
  plugins: [lateChildProcess, viteImportGlobPlugin(), plainConstantExports],
  output: {
    ...output,
    cleanDir: true,
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
    codeSplitting: { groups },
  },
});

// Built apart, or it would share the program's large chunks and have to load them.
const copyThread = defineConfig({ input: 'src/trees/copy-thread.ts', platform: 'node', output });

export default [program, copyThread];
