import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because these tests need the npm registry.
export default defineConfig({ test: { include: ['test/package/*.test.ts'], testTimeout: 600_000 } });
