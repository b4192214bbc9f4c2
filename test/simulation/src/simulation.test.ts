import { expect, test } from 'vitest';
import { replayAdvice } from './replay-advice.js';
import { runSeed } from './run-seed.js';

/** The first few, and those that have found bugs. */
const QUICK_SEEDS = [1, 2, 3, 4, 267, 295, 328, 646, 1744];

test.each(QUICK_SEEDS)('seed %i breaks no promise', async (seed) => {
  const { acknowledged } = await runSeed(seed).catch((cause) => {
    throw new Error(`Seed ${seed} failed: ${cause.message}\n${replayAdvice(seed)}`, { cause });
  });
  expect(acknowledged).toBeGreaterThan(0);
});

test('a seed replays exactly, with its log or without, and whatever ran before', async () => {
  const first = await runSeed(1);
  const other = await runSeed(2);
  expect(await runSeed(1, { log() {} })).toEqual(first);
  expect(other.traceHash).not.toBe(first.traceHash);
});
