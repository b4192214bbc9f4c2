import { expect, test } from 'vitest';
import { sealBatch } from './batch-builder.js';
import { readIntactHeader, validateBatch } from './batch-checks.js';
import { BatchField, MARKER_BYTES } from './batch-header.js';
import { advanceSerial, buildMarker, isSerialAfter, readMarker } from './marker.js';

test.each([true, false])('a marker with commit %s has the record that Kafka gives one', (commit) => {
  const marker = { producerId: 2 ** 40 + 1, epoch: 7, serial: 0x01020304, commit };
  const batch = buildMarker(marker, 1_700_000_000_000);
  expect(batch.length).toBe(MARKER_BYTES);
  expect(readIntactHeader(batch)).toMatchObject({ attributes: 0x30, baseSequence: -1, recordCount: 1 });
  expect(batch.toString('hex', 61)).toBe(`2000000008000000${commit ? '01' : '00'}0c00000102030400`);
  expect(readMarker(batch)).toEqual(marker);
});

test('a producer cannot write a marker', () => {
  const batch = buildMarker({ producerId: 1, epoch: 0, serial: 0, commit: true }, 0);
  expect(() => validateBatch(batch)).toThrow(/attributes/);
});

test('serials keep their order as they wrap', () => {
  const last = 2 ** 31 - 1;
  expect(advanceSerial(last, 1)).toBe(0);
  expect(advanceSerial(0, -1)).toBe(last);
  expect([isSerialAfter(0, last), isSerialAfter(last, 0), isSerialAfter(5, 5)]).toEqual([true, false, false]);
});

test('a control batch that is too short to read is not intact', () => {
  const batch = buildMarker({ producerId: 1, epoch: 0, serial: 0, commit: true }, 0).subarray(0, -2);
  batch.writeInt32BE(batch.length - BatchField.leaderEpoch, BatchField.length);
  expect(() => readIntactHeader(sealBatch(batch))).toThrow('too short for a marker');
});
