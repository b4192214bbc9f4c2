import { defineConfig } from 'vitest/config';
import everyday from '../../vitest.config.js';

export default defineConfig(({ mode }) => ({
  test: {
    ...everyday.test,
    include: [mode === 'picture' ? 'test/console/picture.ts' : 'test/console/*.test.ts'],
    exclude: [],
    expect: { poll: { timeout: 20_000 } },
  },
}));
