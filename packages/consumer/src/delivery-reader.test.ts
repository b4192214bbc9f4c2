import {
  BATCH_HEADER_BYTES,
  buildBatch,
  buildMarker,
  COMPRESSIONS,
  sealBatch,
  stampBatch,
} from '@tailrace/records';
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

/** A log in which producers 1 to 3 write in transactions and producer 0 without, and what a reader should get of it. */
function logOf(steps) {
  const batches = [];
  const aborted = [];
  const open = new Map();
  const shown = [];
  let endOffset = 0;
  const add = (batch, count) => {
    stampBatch(batch, endOffset, 3);
    batches.push({ batch, baseOffset: endOffset, endOffset: endOffset + count });
    return Array.from({ length: count }, () => endOffset++);
  };
  const end = (producerId, commit) => {
    const offsets = open.get(producerId) ?? [];
    const [markerOffset] = add(buildMarker({ producerId, epoch: 0, serial: 0, commit }, 0), 1);
    if (commit) shown.push(...offsets);
    else if (offsets.length > 0) aborted.push({ producerId, firstOffset: offsets[0], markerOffset });
    open.delete(producerId);
  };
  for (const { producerId, action } of steps) {
    if (typeof action === 'boolean') {
      end(producerId || 1, action);
      continue;
    }
    const records = Array(action).fill({ value: Buffer.alloc(1) });
    const offsets = add(buildBatch(records, { producerId, transactional: producerId > 0 }), action);
    if (producerId > 0) open.set(producerId, [...(open.get(producerId) ?? []), ...offsets]);
    else shown.push(...offsets);
  }
  for (const producerId of [...open.keys()]) end(producerId, false);
  aborted.sort((a, b) => a.firstOffset - b.firstOffset);

  const deliver = (fromOffset, count) => {
    const run = batches.filter((each) => each.endOffset > fromOffset).slice(0, count);
    const range = { baseOffset: run[0].baseOffset, endOffset: run.at(-1).endOffset };
    return {
      ...range,
      epochs: [{ epoch: 3, startOffset: 0 }],
      aborted: aborted.filter(
        (each) => each.firstOffset < range.endOffset && each.markerOffset >= range.baseOffset,
      ),
      batches: Buffer.concat(run.map(({ batch }) => batch)),
    };
  };
  return { shown: shown.sort((a, b) => a - b), endOffset, deliver };
}

test('from any offset and however deliveries are cut, it gives just the committed records and reaches the end', () => {
  const step = fc.record({
    producerId: fc.nat(3),
    action: fc.oneof(fc.integer({ min: 1, max: 3 }), fc.boolean()),
  });
  const cases = fc.record({
    steps: fc.array(step, { minLength: 1, maxLength: 40, size: 'max' }),
    skip: fc.nat(),
    batchCount: fc.integer({ min: 1, max: 30 }),
    maxRecords: fc.integer({ min: 1, max: 5 }),
  });
  fc.assert(
    fc.property(cases, ({ steps, skip, batchCount, maxRecords }) => {
      const log = logOf(steps);
      const start = skip % log.endOffset;
      const cursor = cursorAt(start);
      const offsets = [];
      while (cursor.offset < log.endOffset) {
        const reader = new DeliveryReader(cursor, log.deliver(cursor.offset, batchCount), undefined);
        while (!reader.isDone) {
          const harvest = { records: [], maxRecords, roomBytes: 1000 };
          reader.readInto(harvest, Infinity);
          offsets.push(...harvest.records.map(({ offset }) => offset));
        }
      }
      expect(offsets).toEqual(log.shown.filter((offset) => offset >= start));
      expect(cursor).toMatchObject({ offset: log.endOffset, lastEpoch: { min: 3, max: 3 } });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('an aborted batch is checked, and not decompressed', () => {
  const batch = buildBatch([{ value: Buffer.alloc(100) }], {
    producerId: 1,
    transactional: true,
    compression: 'gzip',
  });
  stampBatch(batch, 10, 3);
  const delivery = { ...deliveryOf([1]), batches: batch, aborted: [{ producerId: 1, firstOffset: 10 }] };
  const cursor = cursorAt(10);
  const read = () =>
    new DeliveryReader(cursor, delivery, undefined).readInto(
      { records: [], maxRecords: 1, roomBytes: 1 },
      Infinity,
    );
  batch.fill(7, BATCH_HEADER_BYTES);
  expect(read).toThrow(expect.objectContaining({ code: 'CORRUPT_DATA', resumeOffset: 11 }));
  sealBatch(batch, 1, 0, 0);
  read();
  expect(cursor.offset).toBe(11);
});
