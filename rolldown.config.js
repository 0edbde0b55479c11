import { execFileSync } from 'node:child_process';
import { defineConfig } from 'rolldown';

/** Commander loads child_process, which is slow, for external subcommands. We have none. */
const noExternalSubcommands = {
  name: 'no-external-subcommands',
  transform: {
    filter: { id: /commander[/\\]lib[/\\]command\.js$/ },
    handler: (code) => code.replace("require('node:child_process')", 'undefined'),
  },
};

/** With LOG_STREAM or LOG_TOKENS set, yaml prints into our output; and it asks the environment at every token. */
const quietYaml = {
  name: 'quiet-yaml',
  transform: {
    filter: { id: /yaml[/\\]dist[/\\]/ },
    handler: (code) => code.replace(/node_process\.env\.LOG_\w+/g, 'false'),
  },
};

/** js-yaml 3 loads esprima if it finds it, for a tag that we never read. */
const noEsprima = {
  name: 'no-esprima',
  transform: {
    filter: { id: /js-yaml[/\\]type[/\\]js[/\\]function\.js$/ },
    handler: (code) => code.replace("_require('esprima')", 'undefined'),
  },
};

const bytecode = {
  name: 'bytecode',
  writeBundle: () => void execFileSync(process.execPath, ['scripts/bytecode.js'], { stdio: 'inherit' }),
};

// CommonJS with lazy chunks starts fastest on Node 20: a command loads only the code it runs.
export default defineConfig({
  input: { cli: 'src/cli/main.ts', program: 'src/cli/program.ts' },
  platform: 'node',
  // jsonc-parser's UMD entry cannot be bundled.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  plugins: [noExternalSubcommands, quietYaml, noEsprima, bytecode],
  output: {
    dir: 'dist',
    format: 'cjs',
    cleanDir: true,
    minify: !process.env.PROFILE,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
    // To src/cli/main.ts, every other chunk is a function.
    postBanner: ({ name }) => (name === 'cli' ? '' : '(function (exports, require, __filename, __dirname) {'),
    postFooter: ({ name }) => (name === 'cli' ? '' : '})'),
    // Each group takes all that it imports, so that an idle sync opens two files and not twenty.
    codeSplitting: {
      groups: [
        { name: 'frame', test: /src[/\\]cli[/\\]program\.ts$/, priority: 2 },
        { name: 'core', test: /src[/\\]cli[/\\]commands[/\\]sync\.ts$/, priority: 1 },
      ],
    },
  },
});
