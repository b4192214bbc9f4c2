import { defineConfig } from 'vitest/config';
import everyday from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...everyday.test,
    include: ['test/console/*.test.ts'],
    exclude: [],
    expect: { poll: { timeout: 20_000 } },
  },
});
