import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchBuilder, buildBatch, RecordDraft, readRecords, stampBatch, validateBatch } from './index.js';
import { anyCompression, anyRecords, asRead, SEEDED } from './records.fixture.js';
import { VarintCursor, varintBytes, writeVarint } from './varint.js';

test('any records come back as they went in, under any codec', () => {
  fc.assert(
    fc.property(anyRecords, anyCompression, fc.nat(), (records, compression, offset) => {
      const batch = buildBatch(records, { compression });
      expect(validateBatch(batch).maxTimestamp).toBe(Math.max(...records.map((each) => each.timestamp)));
      stampBatch(batch, offset * 1000, 3);
      expect(readRecords(batch)).toEqual(asRead(records, offset * 1000));
    }),
    SEEDED,
  );
});

test('every safe integer survives as a varint of the predicted size', () => {
  const nearPowerOfTwo = fc
    .tuple(fc.nat(52), fc.integer({ min: -1, max: 1 }), fc.boolean())
    .map(([bits, step, isNegative]) => (isNegative ? -(2 ** bits) : 2 ** bits) + step);
  fc.assert(
    fc.property(fc.oneof(fc.maxSafeInteger(), nearPowerOfTwo), (value) => {
      const cursor = new VarintCursor(Buffer.alloc(10), 0);
      const end = writeVarint(cursor.bytes, 0, value);
      expect([cursor.read(), cursor.position, varintBytes(value)]).toEqual([value, end, end]);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test('a record that does not fit changes nothing, and says what it needs', () => {
  const draft = new RecordDraft();
  draft.load('key', 'x'.repeat(100), undefined, 1);
  const neededBytes = BatchBuilder.sizeOfOne(draft);
  const builder = new BatchBuilder(Buffer.alloc(neededBytes - 1));

  expect(builder.tryAppend(draft, Infinity)).toBe(neededBytes);
  builder.moveTo(Buffer.alloc(neededBytes));
  expect(builder.tryAppend(draft, neededBytes - 1)).toBe(neededBytes);
  expect(builder.count).toBe(0);
  expect(builder.tryAppend(draft, neededBytes)).toBe(0);
  expect(builder.finish()).toHaveLength(neededBytes);
});

test('text of any length and width comes back, beside headers that repeat or change', () => {
  const records = [16, 17, 341, 342, 1024, 1025, 16_384, 16_385].flatMap((length) =>
    ['x', '€', '\ud83d'].map((character) => ({
      value: character.repeat(length),
      headers: [{ key: 'same', value: character }],
    })),
  );
  expect(
    readRecords(buildBatch(records)).map(({ value, headers }) => [value.toString('hex'), headers[0].value]),
  ).toEqual(
    records.map(({ value, headers }) => [Buffer.from(value).toString('hex'), Buffer.from(headers[0].value)]),
  );
});

test('headers may be an object, and bytes may come from another realm', () => {
  const value = runInNewContext('new Uint8Array([1, 2])');
  expect(readRecords(buildBatch([{ value, headers: { b: 'x', a: null } }]))[0]).toMatchObject({
    value: Buffer.from([1, 2]),
    headers: [
      { key: 'b', value: Buffer.from('x') },
      { key: 'a', value: null },
    ],
  });
});

test('half a surrogate pair is written as Buffer writes it', () => {
  expect(readRecords(buildBatch([{ value: 'a\ud83d' }]))[0].value).toEqual(Buffer.from('a\ud83d'));
});

test.each([
  [{ value: { id: 1 } }, /value must be a string, a Uint8Array or null, not a value of type Object/],
  [{ key: 5 }, /key must be .* not the number 5/],
  [{ value: new Uint16Array(2) }, /Uint16Array/],
  [{ timestamp: 1.5 }, /timestamp/],
  [{ timestamp: -1 }, /timestamp/],
  [{ timestamp: new Date() }, /timestamp .* Date/],
  [{ headers: new Map([['a', 'b']]) }, /headers .* Map/],
  [{ headers: [['a', 'b']] }, /header key/],
  [{ headers: { count: 1 } }, /header value/],
])('%o is refused', (record, message) => {
  expect(() => buildBatch([record])).toThrow(message);
});
