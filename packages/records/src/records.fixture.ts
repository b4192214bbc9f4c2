import fc from 'fast-check';
import { sealBatch } from './batch-builder.js';
import { BATCH_HEADER_BYTES, BatchField } from './batch-header.js';
import { COMPRESSIONS } from './compression/codecs.js';

export const SEEDED = { seed: 20_240_611, numRuns: 200 };

const text = fc.oneof(fc.string({ maxLength: 80, size: 'max' }), fc.string({ unit: 'grapheme' }));
const field = fc.oneof(fc.constant(null), text, fc.uint8Array({ maxLength: 200, size: 'max' }));
const timestamp = fc.oneof(fc.nat(), fc.maxSafeNat(), fc.integer({ min: 1.7e12, max: 1.7e12 + 10_000 }));
const headers = fc.array(fc.record({ key: fc.oneof(fc.constantFrom('a', 'b', 'é'), text), value: field }), {
  maxLength: 3,
});

export const anyRecords = fc.array(fc.record({ key: field, value: field, headers, timestamp }), {
  minLength: 1,
});
export const anyCompression = fc.constantFrom(...COMPRESSIONS);

const bytes = (input) => (input === null ? null : Buffer.from(input));

/** What reading a batch of these records should give. */
export function asRead(records, baseOffset = 0) {
  return records.map((record, index) => ({
    offset: baseOffset + index,
    timestamp: record.timestamp,
    key: bytes(record.key),
    value: bytes(record.value),
    headers: (record.headers ?? []).map(({ key, value }) => ({ key, value: bytes(value) })),
  }));
}

/** The batch with other bytes for its records, and a length and CRC that match them. */
export function withBody(batch, body) {
  const changed = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), body]);
  changed.writeInt32BE(changed.length - BatchField.leaderEpoch, BatchField.length);
  return sealBatch(changed);
}
