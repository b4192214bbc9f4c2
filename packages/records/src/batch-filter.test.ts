import { createCipheriv } from 'node:crypto';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildBatch } from './batch-builder.js';
import { fillerBatch, filterBatch, MAX_BATCH_SPAN } from './batch-filter.js';
import { MAX_BATCH_BYTES, readBatchHeader, stampBatch } from './batch-header.js';
import { firstAtOrAfter, readRecords } from './batch-reader.js';
import { COMPRESSIONS } from './compression/codecs.js';
import { requireKeys } from './require-keys.js';

function filter(batch, keep) {
  const steps = filterBatch(batch, keep);
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

test('a filtered batch has the kept records as they were, and all of its offsets, epoch and producer', () => {
  const record = fc.record({
    key: fc.option(fc.string()),
    value: fc.option(fc.string()),
    timestamp: fc.nat(),
    headers: fc.array(fc.record({ key: fc.string(), value: fc.option(fc.string()) })),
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
        const filtered = filter(batch, stays);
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
        expect(filter(filtered, stays)).toBe(filtered);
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

test('a broker builds nothing for the headers of a record, however many there are', () => {
  const headers = Array.from({ length: 1000 }, (_, index) => ({ key: `${index}`, value: null }));
  const batch = buildBatch([{ key: 'a', headers }], { compression: 'none' });
  const decodings = vi.spyOn(Buffer.prototype, 'toString');
  onTestFinished(() => decodings.mockRestore());
  requireKeys(batch, 'users');
  firstAtOrAfter(batch, 0, 0);
  filter(batch, () => false);
  expect(decodings).not.toHaveBeenCalled();
});

test('records that their codec would take past the largest batch are kept without it', () => {
  const cipher = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16));
  const value = cipher.update(Buffer.alloc(MAX_BATCH_BYTES - 100));
  const batch = buildBatch([{ key: 'a' }, { key: 'b', value }], { compression: 'snappy', producerId: 7 });
  requireKeys(batch, 'users');
  const kept = filter(batch, ({ offset }) => offset === 1);
  expect(kept.length).toBeLessThanOrEqual(MAX_BATCH_BYTES);
  expect(readBatchHeader(kept)).toMatchObject({ attributes: 0, producerId: 7, endOffset: 2 });
  expect(readRecords(kept)[0].value.equals(value)).toBe(true);
});
