import { expect, test } from 'vitest';
import { withMark } from './progress.js';
import { planCompaction, survives } from './rules.js';

const bytes = Buffer.alloc(0);

test.each([
  { name: 'the latest value stays', offset: 20, expected: true },
  { name: 'an older value goes', offset: 19, expected: false },
  { name: 'a value newer than the pass has seen stays', offset: 21, expected: true },
  { name: 'an old value with no successor stays', offset: 1, latest: -1, expected: true },
  { name: 'a record without a key stays', offset: 1, key: null, value: null, expected: true },
  { name: 'a recent tombstone stays', offset: 10, value: null, latest: 10, expected: true },
  { name: 'an expired tombstone goes', offset: 9, value: null, latest: -1, expected: false },
])('$name', ({ offset, key = bytes, value = bytes, latest = 20, expected }) => {
  const horizon = { isDisplaced: (_key, at) => at < latest, dropsTombstonesBelow: 10 };
  expect(survives({ offset, key, value }, horizon)).toBe(expected);
});

const marks = { tombstones: [{ endOffset: 8, sinceMs: 500 }], cleanOffset: 30 };

test.each([
  { name: 'stops before the active segment', expected: [30, 0] },
  { name: 'stops below the last stable offset', stableOffset: 29, expected: [20, 0] },
  { name: 'leaves young records', policy: { minLagMs: 701 }, expected: [20, 0] },
  { name: 'waits for enough dirt', compaction: { cleanOffset: 20 } },
  {
    name: 'waits only so long',
    compaction: { cleanOffset: 20 },
    policy: { maxLagMs: 750 },
    expected: [30, 0],
  },
  { name: 'returns for tombstones', compaction: marks, tombstoneFloor: 8, expected: [30, 8] },
  {
    name: 'keeps tombstones for their time',
    compaction: marks,
    tombstoneFloor: 8,
    policy: { deleteRetentionMs: 501 },
  },
  { name: 'keeps tombstones for other replicas', compaction: marks, tombstoneFloor: 7 },
])('a plan $name', ({ stableOffset = 40, tombstoneFloor = 0, compaction, policy, expected }) => {
  const segments = [1, 2, 3, 4].map((count) => ({
    end: { offset: 10 * count },
    sizeBytes: 100,
    firstAppendMs: 100 * count - 50,
    lastAppendMs: 100 * count,
    isSealed: false,
  }));
  const plan = planCompaction(
    {
      segments,
      stableOffset,
      tombstoneFloor,
      compaction: { cleanOffset: 0, tombstones: [], ...compaction },
    },
    { deleteRetentionMs: 500, minLagMs: 0, maxLagMs: Infinity, minDirtyRatio: 0.5, ...policy },
    1000,
  );
  expect(plan && [plan.endOffset, plan.dropsTombstonesBelow]).toEqual(expected);
});

test('marks stay few, and keep the oldest and the newest', () => {
  const all = Array.from({ length: 1000 }, (_, index) => ({ endOffset: index, sinceMs: index }));
  const kept = all.reduce(withMark, []);
  expect([kept.length, kept[0], kept.at(-1)]).toEqual([16, all[0], all.at(-1)]);
});
