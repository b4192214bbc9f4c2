import { buildBatch, COMPRESSIONS, stampBatch } from '@tailrace/records';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DeliveryReader } from './delivery-reader.js';

/** Batches of these record counts from offset 10. Each value is 100 bytes. */
function deliveryOf(counts, compression = 'none') {
  let endOffset = 10;
  const batches = counts.map((count) => {
    const batch = buildBatch(Array(count).fill({ value: Buffer.alloc(100) }), { compression });
    stampBatch(batch, endOffset, 3);
    endOffset += count;
    return batch;
  });
  return {
    baseOffset: 10,
    endOffset,
    epochs: [{ epoch: 3, startOffset: 0 }],
    batches: Buffer.concat(batches),
  };
}

const cursorAt = (offset) => ({ topic: 'orders', partition: 2, offset });

test('under any limits it gives each record from the cursor to the stop once, in harvests as full as allowed', () => {
  const cases = fc.record({
    counts: fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
    compression: fc.constantFrom(...COMPRESSIONS),
    skip: fc.nat(),
    stop: fc.integer({ min: 20, max: 100 }),
    maxRecords: fc.integer({ min: 1, max: 20 }),
    roomBytes: fc.integer({ min: 1, max: 2000 }),
  });
  fc.assert(
    fc.property(cases, ({ counts, compression, skip, stop, maxRecords, roomBytes }) => {
      const delivery = deliveryOf(counts, compression);
      const cursor = cursorAt(10 + (skip % counts[0]));
      const reader = new DeliveryReader(cursor, delivery, undefined);
      const end = Math.min(stop, delivery.endOffset);
      for (let next = cursor.offset; next < end; ) {
        const harvest = { records: [], maxRecords, roomBytes };
        reader.readInto(harvest, stop);
        const length = Math.min(maxRecords, Math.ceil(roomBytes / 100), end - next);
        expect(harvest.records.map(({ offset }) => offset)).toEqual(Array.from({ length }, () => next++));
        expect(cursor.offset).toBe(next);
      }
      expect(reader.isDone).toBe(end === delivery.endOffset);
    }),
    { seed: 1 },
  );
});

test('records before a damaged batch are kept, and the error says where to go on', () => {
  const delivery = deliveryOf([2, 3, 2]);
  delivery.batches[delivery.batches.length >> 1] ^= 1;
  const harvest = { records: [], maxRecords: 100, roomBytes: 10_000 };
  expect(() => new DeliveryReader(cursorAt(10), delivery, undefined).readInto(harvest, Infinity)).toThrow(
    expect.objectContaining({
      code: 'CORRUPT_DATA',
      resumeOffset: 15,
      message:
        'Cannot read orders/2 at offset 12. The stored batch at offset 12 is damaged: its checksum does not match ' +
        'its bytes. Seek to offset 15 to skip the damage.',
    }),
  );
  expect(harvest.records.map(({ offset }) => offset)).toEqual([10, 11]);
});

test.each([
  { name: 'starts after the offset asked for', offset: 9, expected: undefined },
  { name: 'ends before the offset asked for', offset: 14, expected: undefined },
  { name: 'leaves a gap after the last', offset: 8, expected: 8 },
  { name: 'overlaps the last', offset: 12, expected: 12 },
])('a delivery that $name is refused', ({ offset, expected }) => {
  expect(() => new DeliveryReader(cursorAt(offset), deliveryOf([2, 2]), expected)).toThrow(
    expect.objectContaining({ code: 'PROTOCOL_VIOLATION' }),
  );
});
