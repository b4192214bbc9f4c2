import { TailraceError } from '@tailrace/errors';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeDeliver, encodeDeliverTable } from './deliver.js';
import {
  decodeProduceReply,
  decodeProduceRequest,
  encodeProduceReply,
  encodeProduceRequest,
} from './produce.js';

const bytes = (options) => fc.uint8Array(options).map((array) => Buffer.from(array));
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const offset = fc.oneof(fc.constant(-1), fc.maxSafeNat());
const error = fc.option(
  fc.string({ unit: 'grapheme' }).map((message) => new TailraceError('NOT_LEADER', message)),
  { nil: undefined },
);

describe.each([
  {
    name: 'a produce request',
    value: record({
      acks: fc.constantFrom('none', 'leader', 'all'),
      entries: fc.array(
        record({
          topicId: bytes({ minLength: 16, maxLength: 16 }).map((id) => id.toString('hex')),
          partition: fc.nat(),
          leaderEpoch: fc.integer(),
          batch: bytes(),
        }),
      ),
    }),
    encode: (request) => Buffer.concat(encodeProduceRequest(request)),
    decode: decodeProduceRequest,
  },
  {
    name: 'a produce reply',
    value: fc.array(record({ baseOffset: offset, error })),
    encode: encodeProduceReply,
    decode: decodeProduceReply,
  },
  {
    name: 'a deliver frame',
    value: fc.array(
      record({
        streamId: fc.nat(),
        error,
        startOffset: offset,
        highWatermark: offset,
        readableEnd: offset,
        aborted: fc.array(fc.record({ producerId: offset, firstOffset: offset }), { maxLength: 3 }),
        baseOffset: offset,
        endOffset: offset,
        epochs: fc.array(record({ epoch: fc.integer(), startOffset: offset })),
        batches: bytes(),
      }).map((entry) => ({ ...entry, sizeBytes: entry.batches.length })),
    ),
    encode: (entries) =>
      Buffer.concat([encodeDeliverTable(entries), ...entries.map((entry) => entry.batches)]),
    decode: decodeDeliver,
  },
])('$name', ({ value, encode, decode }) => {
  const violation = expect.objectContaining({ code: 'PROTOCOL_VIOLATION' });

  test('decodes to what was encoded', () => {
    fc.assert(
      fc.property(value, (each) => void expect(decode(encode(each))).toEqual(each)),
      { seed: 2 },
    );
  });

  test('is refused when cut short or too long', () => {
    const property = fc.property(value, fc.nat(), (each, cut) => {
      const body = encode(each);
      expect(() => decode(body.subarray(0, cut % body.length))).toThrow(violation);
      expect(() => decode(Buffer.concat([body, Buffer.of(0)]))).toThrow(violation);
    });
    fc.assert(property, { seed: 3 });
  });

  test('is refused at once when its count is forged', () => {
    expect(() => decode(Buffer.from('02ffffffff00000000', 'hex'))).toThrow(violation);
  });
});
