import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  BATCH_HEADER_BYTES,
  BatchField,
  BatchReader,
  buildBatch,
  firstAtOrAfter,
  MAX_RECORD_HEADERS,
  readRecords,
  sealBatch,
  stampBatch,
} from './index.js';
import { anyCompression, anyRecords, asRead, SEEDED, withBody } from './records.fixture.js';
import { writeVarint } from './varint.js';

const CORRUPT = expect.objectContaining({ code: 'CORRUPT_DATA' });
const anyBatch = fc
  .tuple(anyRecords, anyCompression)
  .map(([records, compression]) => buildBatch(records, { compression }));

test('a record is a plain object that spreads, prints and holds real Buffers', () => {
  const record = new BatchReader(buildBatch([{ value: 'hi', timestamp: 9 }]), 'orders', 3).next();
  expect({ ...record }).toStrictEqual({
    topic: 'orders',
    partition: 3,
    offset: 0,
    timestamp: 9,
    key: null,
    value: Buffer.from('hi'),
    headers: [],
  });
  expect(inspect(record)).toContain('value: <Buffer 68 69>');
});

test('a flipped bit is noticed anywhere but in the two fields that the broker stamps', () => {
  fc.assert(
    fc.property(anyBatch, fc.nat(), fc.nat(7), (batch, position, bit) => {
      const at = position % batch.length;
      fc.pre(at >= BatchField.length && (at < BatchField.leaderEpoch || at >= BatchField.magic));
      batch[at] ^= 1 << bit;
      expect(() => readRecords(batch)).toThrow(CORRUPT);
    }),
    SEEDED,
  );
});

test('a batch that is cut short is noticed, also behind a matching length and CRC', () => {
  fc.assert(
    fc.property(anyBatch, fc.nat(), (batch, position) => {
      const cut = batch.subarray(0, position % batch.length);
      expect(() => readRecords(cut)).toThrow(CORRUPT);
      expect(() => readRecords(withBody(batch, cut.subarray(BATCH_HEADER_BYTES)))).toThrow(CORRUPT);
    }),
    SEEDED,
  );
});

test('damage behind a matching CRC gives the stated number of records or CORRUPT_DATA, nothing else', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(anyBatch, edits, (batch, changes) => {
      const { length } = readRecords(batch);
      const body = batch.subarray(BATCH_HEADER_BYTES);
      for (const [position, byte] of changes) body[position % body.length] = byte;
      let result: unknown;
      try {
        result = readRecords(sealBatch(batch)).length;
      } catch (error) {
        result = error.code;
      }
      expect([length, 'CORRUPT_DATA']).toContain(result);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test('the error names the offset and the partition', () => {
  const batch = withBody(buildBatch([{ value: 'a' }]), Buffer.from([12, 0, 0, 0, 1, 40, 0]));
  stampBatch(batch, 4200, 0);
  expect(() => new BatchReader(batch, 'orders', 3).next()).toThrow(
    'The batch at offset 4200 of orders/3 is damaged: a field does not fit its record.',
  );
});

test('a batch may have gaps in its offsets, or no records, as after compaction', () => {
  const whole = buildBatch([{ value: 'a' }, { value: 'b' }]);
  const keeping = (count, body) => {
    whole.writeInt32BE(count, BatchField.recordCount);
    return readRecords(withBody(whole, body));
  };
  expect(keeping(1, whole.subarray(-8))).toMatchObject([{ offset: 1, value: Buffer.from('b') }]);
  expect(keeping(0, Buffer.alloc(0))).toEqual([]);
});

test("a batch stamped with the append time gives every record the batch's timestamp", () => {
  const batch = buildBatch([{ timestamp: 1 }, { timestamp: 7 }]);
  batch.writeInt16BE(0b1000, BatchField.attributes);
  expect(readRecords(sealBatch(batch)).map((record) => record.timestamp)).toEqual([7, 7]);
});

test('a time look-up agrees with a plain scan, with timestamps out of order', () => {
  fc.assert(
    fc.property(anyRecords, anyCompression, fc.nat(), fc.nat(5), (records, compression, pick, from) => {
      const time = records[pick % records.length].timestamp + (pick % 2);
      const found = asRead(records).find((each) => each.offset >= from && each.timestamp >= time);
      expect(firstAtOrAfter(buildBatch(records, { compression }), time, from)).toEqual(
        found && { offset: found.offset, timestamp: found.timestamp },
      );
    }),
    SEEDED,
  );
});

test('a record with too many headers is neither written nor read, though a broker can pass over it', () => {
  const headers = Array(MAX_RECORD_HEADERS).fill({ key: '', value: null });
  expect(() => buildBatch([{ headers: [...headers, headers[0]] }])).toThrow(
    'header count must be at most 65536',
  );
  const batch = buildBatch([{ headers: headers.with(0, { key: '\x01\x00', value: null }) }]);
  expect(readRecords(batch)[0].headers).toHaveLength(MAX_RECORD_HEADERS);

  // Once its key is said to be empty, the first header reads as two.
  const firstAt = batch.length - 2 * MAX_RECORD_HEADERS - 2;
  batch[writeVarint(batch, firstAt - 3, MAX_RECORD_HEADERS + 1)] = 0;
  expect(() => readRecords(sealBatch(batch))).toThrow('65537 headers, and the limit is 65536');
  expect(firstAtOrAfter(batch, 0, 0)).toEqual({ offset: 0, timestamp: 0 });
});
