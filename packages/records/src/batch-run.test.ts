import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildBatch } from './batch-builder.js';
import { stampBatch } from './batch-header.js';
import { readRecords } from './batch-reader.js';
import { BatchRun } from './batch-run.js';

/** Batches of these record counts from offset 100. The leader epoch goes up after every second one. */
function runOf(counts) {
  const claim = { baseOffset: 100, endOffset: 100, epochs: [] };
  const batches = counts.map((count, index) => {
    const bytes = buildBatch(Array(count).fill({ value: 'abc', timestamp: 1 }));
    const baseOffset = claim.endOffset;
    stampBatch(bytes, baseOffset, index >> 1);
    if (index % 2 === 0) claim.epochs.push({ epoch: index >> 1, startOffset: index === 0 ? 90 : baseOffset });
    claim.endOffset += count;
    return { bytes, baseOffset, endOffset: claim.endOffset };
  });
  return { claim, batches };
}

function read(batches, claim) {
  const run = new BatchRun(Buffer.concat(batches.map(({ bytes }) => bytes)), claim);
  let count = 0;
  try {
    for (let batch = run.next(); batch; batch = run.next()) count += readRecords(batch).length;
    return { count };
  } catch ({ code }) {
    return { count, code, from: run.offset, to: run.offsetAfterDamage };
  }
}

test('any flipped byte is caught at its own batch, and the damage ends where that batch does', () => {
  const counts = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(counts, fc.nat(), fc.integer({ min: 1, max: 255 }), (sizes, pick, mask) => {
      const { claim, batches } = runOf(sizes);
      expect(read(batches, claim)).toEqual({ count: claim.endOffset - 100 });
      const { bytes, baseOffset, endOffset } = batches[pick % batches.length];
      for (let at = 0; at < bytes.length; at++) {
        bytes[at] ^= mask;
        expect(read(batches, claim)).toEqual({
          count: baseOffset - 100,
          code: 'CORRUPT_DATA',
          from: baseOffset,
          to: endOffset,
        });
        bytes[at] ^= mask;
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});

test.each([
  { name: 'a missing batch', keep: [0, 2], from: 102 },
  { name: 'a repeated batch', keep: [0, 0, 1, 2], from: 102 },
  { name: 'a run that stops short', keep: [0, 1], from: 104 },
  { name: 'a run that goes on too far', keep: [0, 1, 2], change: { endOffset: 105 }, from: 104 },
  { name: 'a batch that no epoch covers', keep: [0, 1, 2], change: { epochs: [] }, from: 100 },
])('$name is refused', ({ keep, change, from }) => {
  const { claim, batches } = runOf([2, 2, 2]);
  const kept = keep.map((index) => batches[index]);
  expect(read(kept, { ...claim, ...change })).toMatchObject({ code: 'CORRUPT_DATA', from });
});
