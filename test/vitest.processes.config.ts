import { defineConfig } from 'vitest/config';
import everyday, { PROCESS_TESTS } from '../vitest.config.js';

export default defineConfig({ test: { ...everyday.test, include: PROCESS_TESTS, exclude: [] } });
