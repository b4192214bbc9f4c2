import { configDefaults, defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/interop/**/*.test.ts'],
    exclude: [...configDefaults.exclude, '**/.cache/**'],
    globalSetup: 'test/interop/harness/install.ts',
    // Clients spend most of their time waiting for heartbeats, so they all run at once.
    maxConcurrency: 16,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
