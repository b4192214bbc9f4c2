import { expect, test } from 'vitest';
import { checkReadBack, hashEveryByte, payloadBytes, Tallier } from './checksum.js';
import { randomRecords, withHeaders } from './generate.js';

const payload = randomRecords(5, 10);
// By two producers, of 7 and 8 records.
const sent = [...payload, ...payload.slice(0, 2), ...payload, ...payload.slice(0, 3)];

function check(records) {
  const checksum = records.reduce((sum, { key, value }) => (sum + hashEveryByte(key, value)) | 0, 0);
  checkReadBack(payload, [7, 8], 'everyByte', { records: records.length, checksum });
}

test('accepts the acknowledged records in any order', () => {
  expect(() => check(sent.toReversed())).not.toThrow();
});

test.each([
  { name: 'a lost record', read: sent.slice(1) },
  { name: 'a duplicate', read: [...sent, sent[0]] },
  { name: 'a duplicate in place of a lost record', read: sent.with(0, sent[1]) },
  { name: "another record's key", read: sent.with(0, { ...sent[0], key: sent[1].key }) },
])('refuses $name', ({ read }) => {
  expect(() => check(read)).toThrow('were read back');
});

test('refuses a flipped bit anywhere in a value', () => {
  for (let bit = 0; bit < 80; bit++) {
    const value = Buffer.from(sent[0].value);
    value[bit >> 3] ^= 1 << (bit & 7);
    expect(() => check(sent.with(0, { ...sent[0], value }))).toThrow('were read back');
  }
});

test('counts the keys and values of a payload sent in a circle', () => {
  expect(payloadBytes(payload, 12)).toBe(12 * 18);
});

test.each(['everyByte', 'headerEnds'])('%s notices lost headers', (depth) => {
  const sent = withHeaders(payload);
  const readBack = (records) => {
    const tallier = new Tallier(depth);
    tallier.addAll(records);
    checkReadBack(sent, [sent.length], depth, tallier);
  };
  expect(() => readBack(sent)).not.toThrow();
  expect(() => readBack(payload)).toThrow('were read back');
});
