import { inspect } from 'node:util';
import { runSeed, type SeedResult } from './run-seed.js';

export type Verdict = { readonly seed: number } & (
  | { readonly result: SeedResult }
  | { readonly failure: string }
);

// A child of main.ts, which answers each seed that it is sent.
process.on('message', async (seed: number) => {
  const verdict: Verdict = await runSeed(seed).then(
    (result) => ({ seed, result }),
    (error) => ({
      seed,
      failure: error?.name === 'Violation' && !error.cause ? error.message : inspect(error),
    }),
  );
  process.send?.(verdict);
});
