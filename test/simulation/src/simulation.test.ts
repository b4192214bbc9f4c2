import { expect, test } from 'vitest';
import { replayAdvice } from './replay-advice.js';
import { runSeed } from './run-seed.js';

/** Seeds 1 and 2 run below. Seeds 302 and 538 have each found a bug. */
const QUICK_SEEDS = [4, 8, 19, 302, 538];

test.each(QUICK_SEEDS)('seed %i breaks no promise', async (seed) => {
  const { acknowledged } = await runSeed(seed).catch((cause) => {
    throw new Error(`Seed ${seed} failed: ${cause.message}\n${replayAdvice(seed)}`, { cause });
  });
  expect(acknowledged).toBeGreaterThan(0);
});

test('a seed with a group and compaction replays exactly, with its log or without, and whatever ran before', async () => {
  const first = await runSeed(1);
  const { handled, handovers, zombieCommits, groupRecordsCompacted, compacted } = first;
  expect(Math.min(handled, handovers, zombieCommits, groupRecordsCompacted, compacted)).toBeGreaterThan(0);
  const other = await runSeed(2);
  expect(await runSeed(1, { log() {} })).toEqual(first);
  expect(other.traceHash).not.toBe(first.traceHash);
});

test('a seed with a bank and a race breaks no promise', async () => {
  const { transfers, bids } = await runSeed(15);
  expect(Math.min(transfers.committed, transfers.aborted, bids.won, bids.refused)).toBeGreaterThan(0);
});
