import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/kills/*.test.ts'], globalSetup: 'test/support/build.ts', testTimeout: 900_000 },
});
