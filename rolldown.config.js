import { defineConfig } from 'rolldown';

// CommonJS with lazy chunks starts fastest on Node 20: a command loads only the code it runs.
export default defineConfig({
  input: { cli: 'src/cli/main.ts' },
  platform: 'node',
  // jsonc-parser's UMD entry cannot be bundled.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  output: {
    dir: 'dist',
    format: 'cjs',
    cleanDir: true,
    minify: true,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
  },
});
