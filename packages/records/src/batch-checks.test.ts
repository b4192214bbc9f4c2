import { expect, test } from 'vitest';
import { BATCH_HEADER_BYTES, BatchField, batchChecksum, buildBatch, validateBatch } from './index.js';

const goodBatch = () => buildBatch([{ value: 'a' }, { value: 'b' }], { producerId: 1 });
const refusal = (reason) =>
  expect.objectContaining({ code: 'INVALID_BATCH', message: expect.stringMatching(reason) });

test.each([
  ['an old format', BatchField.magic, [1], /format version is 1/],
  ['a wrong length', BatchField.length + 3, [99], /states 111 bytes/],
  ['an unknown codec', BatchField.attributes + 1, [5], /codec, 5, is unknown/],
  ['the bit for append time', BatchField.attributes + 1, [0x08], /attributes/],
  ['the bits of a marker', BatchField.attributes + 1, [0x30], /attributes/],
  ['the control bit', BatchField.attributes + 1, [0x20], /attributes/],
  ['no records', BatchField.recordCount + 3, [0], /no records/],
  ['a count that disagrees with the last offset', BatchField.lastOffsetDelta + 3, [5], /disagree/],
  ['an unsafe base timestamp', BatchField.baseTimestamp, [0x7f], /timestamp/],
  ['a negative greatest timestamp', BatchField.maxTimestamp, [0xff, 0xff], /timestamp/],
  ['an unsafe producer id', BatchField.producerId, [0x7f], /producer/],
  ['a negative epoch', BatchField.producerEpoch, [0xff], /producer/],
  ['a negative sequence', BatchField.baseSequence, [0xff], /producer/],
  ['a record of negative length', BATCH_HEADER_BYTES, [1], /too short/],
  ['a record that runs past the end', BATCH_HEADER_BYTES, [100], /records end/],
  ['a last record that stops early', BATCH_HEADER_BYTES + 8, [12], /do not end where it does/],
])('a batch with %s is refused', (_, at, bytes, reason) => {
  const batch = goodBatch();
  batch.set(bytes, at);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
  expect(() => validateBatch(batch)).toThrow(refusal(reason));
});

test('a transactional batch needs a producer id', () => {
  const transactional = (batch) => {
    batch.writeInt16BE(0x10, BatchField.attributes);
    batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
    return batch;
  };
  expect(validateBatch(transactional(goodBatch())).producerId).toBe(1);
  expect(() => validateBatch(transactional(buildBatch([{ value: 'a' }])))).toThrow(refusal(/no producer id/));
});

test('a changed byte, a fragment and two batches in one are refused', () => {
  expect(() => validateBatch(goodBatch().fill(9, 67, 68))).toThrow(refusal(/checksum/));
  expect(() => validateBatch(goodBatch().subarray(0, 60))).toThrow(refusal(/shorter/));
  expect(() => validateBatch(Buffer.concat([goodBatch(), goodBatch()]))).toThrow(refusal(/states/));
});
