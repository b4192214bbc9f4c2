import { expect, test } from 'vitest';
import { buildBatch, COMPRESSIONS, murmur2, partitionOfKey, readRecords, validateBatch } from './index.js';
import { asRead } from './records.fixture.js';

const RECORDS = [
  {
    key: 'k',
    value: 'paid paid paid paid paid paid paid paid',
    headers: [
      { key: 'h', value: '1' },
      { key: 'h', value: null },
    ],
    timestamp: 1_700_000_000_500,
  },
  { key: null, value: '', timestamp: 5 },
  { key: '', value: null, timestamp: 1_700_000_000_900 },
];
const PRODUCER = { producerId: 7, producerEpoch: 1, baseSequence: 5 };

/** `RECORDS`, as `MemoryRecords.withIdempotentRecords` of Kafka's Java client 4.4 builds them. */
const FROM_JAVA = {
  none: 'AAAAAAAAAAAAAAB7/////wI5mKauAAAAAAACAAABi8/lafQAAAGLz+VrhAAAAAAAAAAHAAEAAAAFAAAAA2oAAAACa05wYWlkIHBhaWQgcGFpZCBwYWlkIHBhaWQgcGFpZCBwYWlkIHBhaWQEAmgCMQJoARYA3aer/vliAgEAAA4AoAYEAAEA',
  gzip: 'AAAAAAAAAAAAAABv/////wLF+UGbAAEAAAACAAABi8/lafQAAAGLz+VrhAAAAAAAAAAHAAEAAAAFAAAAAx+LCAAAAAAAAP/LYmBgYMr2K0jMTFEgTLAwZTAZMmUwijHcXb76388kJkYGBj6GBWwsDIwMAHIuDDxKAAAA',
  snappy:
    'AAAAAAAAAAAAAABz/////wKc63iuAAIAAAACAAABi8/lafQAAAGLz+VrhAAAAAAAAAAHAAEAAAAFAAAAA4JTTkFQUFkAAAAAAQAAAAEAAAAuSixqAAAAAmtOcGFpZCCGBQBsBAJoAjECaAEWAN2nq/75YgIBAAAOAKAGBAABAA==',
  lz4: 'AAAAAAAAAAAAAABu/////wLBWGTcAAMAAAACAAABi8/lafQAAAGLz+VrhAAAAAAAAAAHAAEAAAAFAAAAAwQiTRhgQIIuAAAAz2oAAAACa05wYWlkIAUAD/ANBAJoAjECaAEWAN2nq/75YgIBAAAOAKAGBAABAAAAAAA=',
  zstd: 'AAAAAAAAAAAAAABs/////wLe79ksAAQAAAACAAABi8/lafQAAAGLz+VrhAAAAAAAAAAHAAEAAAAFAAAAAyi1L/0AWHwBAIQCagAAAAJrTnBhaWQgBAJoAjECaAEWAN2nq/75YgIBAAAOAKAGBAABAAEAcEoSAQAA',
};

test('an uncompressed batch is byte for byte what Java builds', () => {
  expect(buildBatch(RECORDS, PRODUCER).toString('base64')).toBe(FROM_JAVA.none);
});

test.each(COMPRESSIONS)("Java's batch with compression %s is accepted and read", (compression) => {
  const batch = Buffer.from(FROM_JAVA[compression], 'base64');
  expect(validateBatch(batch)).toMatchObject({ ...PRODUCER, recordCount: 3 });
  expect(readRecords(batch)).toEqual(asRead(RECORDS));
});

test.each([
  ['', 275646681],
  ['a', -1563381124],
  ['ab', 316155434],
  ['abc', 479470107],
  ['abcd', -1323649548],
  ['user-12345', -243491053],
  ['naïve ☃ 😀', 1236733978],
  ['a-little-bit-long-string', -985981536],
])('the key %j hashes as in Java, as a string and as bytes', (key, hash) => {
  expect([murmur2(key), murmur2(Buffer.from(key))]).toEqual([hash, hash]);
});

test('a negative hash loses its sign bit, as in Java, and is not negated', () => {
  expect(partitionOfKey('a', 1000)).toBe((2 ** 31 - 1563381124) % 1000);
});
