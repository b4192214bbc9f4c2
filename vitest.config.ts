import { configDefaults, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,services}/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    // Slow, so they have commands of their own: `npm run test:package`, `test:deploy` and `test:interop`.
    exclude: [...configDefaults.exclude, 'test/package/**', 'test/deploy/**', 'test/interop/**'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    // Tests reach other packages through their built output, loaded by Node itself as users load it.
    server: { deps: { external: [/\/(packages|services)\/[^/]+\/dist\//] } },
  },
});
