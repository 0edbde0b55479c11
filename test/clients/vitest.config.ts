import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/clients/*.test.ts'],
    exclude: process.env.SKILLS_SYNC_TEST_STORES ? [] : ['test/clients/stores.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/clients/setup.ts'],
    // A worker mostly waits for its clients.
    maxWorkers: '100%',
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
