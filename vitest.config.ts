import { configDefaults, defineConfig } from 'vitest/config';

/** These start the command and its services as processes. */
export const PROCESS_TESTS = ['test/{cli,cluster}/*.test.ts'];

export default defineConfig({
  test: {
    include: ['{packages,services}/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    // Slow, so they have commands of their own: `npm run test:processes`, `test:console`, `test:package`, `test:deploy` and `test:interop`.
    exclude: [
      ...configDefaults.exclude,
      ...PROCESS_TESTS,
      'test/console/**',
      'test/package/**',
      'test/deploy/**',
      'test/interop/**',
    ],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    // Tests reach other packages through their built output, loaded by Node itself as users load it.
    server: { deps: { external: [/\/(packages|services)\/[^/]+\/dist\//] } },
  },
});
