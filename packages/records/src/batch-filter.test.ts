import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildBatch } from './batch-builder.js';
import { fillerBatch, filterBatch, MAX_BATCH_SPAN, requireKeys } from './batch-filter.js';
import { MAX_BATCH_BYTES, readBatchHeader, stampBatch } from './batch-header.js';
import { readRecords } from './batch-reader.js';
import { COMPRESSIONS } from './compression/codecs.js';

test('a filtered batch has the kept records as they were, and all of its offsets, epoch and producer', () => {
  const record = fc.record({
    key: fc.option(fc.string()),
    value: fc.option(fc.string()),
    timestamp: fc.nat(),
    stays: fc.boolean(),
  });
  fc.assert(
    fc.property(
      fc.array(record, { minLength: 1 }),
      fc.constantFrom(...COMPRESSIONS),
      (inputs, compression) => {
        const batch = buildBatch(inputs, { compression, producerId: 9, baseSequence: 4 });
        stampBatch(batch, 100, 3);
        const stays = ({ offset }) => inputs[offset - 100].stays;
        const expected = readRecords(batch).filter(stays);
        const filtered = filterBatch(batch, stays);
        expect(readRecords(filtered)).toEqual(expected);
        expect(readBatchHeader(filtered)).toMatchObject({
          ...{
            baseOffset: 100,
            endOffset: 100 + inputs.length,
            leaderEpoch: 3,
            producerId: 9,
            baseSequence: 4,
          },
          attributes: expected.length === 0 ? 0 : COMPRESSIONS.indexOf(compression),
          maxTimestamp: Math.max(-1, ...expected.map(({ timestamp }) => timestamp)),
        });
        expect(filterBatch(filtered, stays)).toBe(filtered);
      },
    ),
    { seed: 1 },
  );
});

test('a filler is an intact batch of no records', () => {
  const filler = fillerBatch(5, 5 + MAX_BATCH_SPAN, 2);
  expect(readRecords(filler)).toEqual([]);
  expect(readBatchHeader(filler)).toMatchObject({
    baseOffset: 5,
    endOffset: 5 + MAX_BATCH_SPAN,
    leaderEpoch: 2,
  });
});

test.each(COMPRESSIONS)('a missing key is found under %s, and an empty one is a key', (compression) => {
  const check = (keys) => () =>
    requireKeys(
      buildBatch(
        keys.map((key) => ({ key })),
        { compression },
      ),
      'users',
    );
  expect(check(['a', ''])).not.toThrow();
  expect(check(['a', null, 'b'])).toThrow('has no key, and users is compacted');
});

test('looking for keys decompresses only so much', () => {
  const batch = buildBatch([{ key: 'a', value: Buffer.alloc(MAX_BATCH_BYTES) }], { compression: 'snappy' });
  expect(() => requireKeys(batch, 'users')).toThrow(
    expect.objectContaining({
      code: 'INVALID_BATCH',
      message: expect.stringContaining('expands to more than'),
    }),
  );
});
