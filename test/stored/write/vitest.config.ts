import { defineConfig } from 'vitest/config';
import base from '../../../vitest.config.js';

export default defineConfig({
  test: { ...base.test, include: ['test/stored/write/write-set.ts'], testTimeout: 180_000 },
});
