import { expect, test } from 'vitest';
import { ProducerTable } from './producer-table.js';

const header = (baseSequence, fields = {}) => ({
  producerId: 9,
  producerEpoch: 2,
  baseSequence,
  recordCount: 2,
  baseOffset: 100 + baseSequence,
  endOffset: 102 + baseSequence,
  ...fields,
});

function afterSixBatches() {
  const table = new ProducerTable([]);
  for (const sequence of [0, 2, 4, 6, 8, 10]) table.record(header(sequence), 0);
  return new ProducerTable(JSON.parse(JSON.stringify(table.state())));
}

test.each([
  { name: 'the next batch', batch: header(12), expected: undefined },
  { name: 'a retry of the last', batch: header(10), expected: 110 },
  { name: 'a retry of the oldest that can be in flight', batch: header(2), expected: 102 },
  { name: "a new epoch's first batch", batch: header(0, { producerEpoch: 3 }), expected: undefined },
  { name: "a new producer's first batch", batch: header(0, { producerId: 8 }), expected: undefined },
  { name: 'a batch with no producer', batch: header(10, { producerId: -1 }), expected: undefined },
])('$name is accepted', ({ batch, expected }) => {
  expect(afterSixBatches().check(batch)).toBe(expected);
});

test.each([
  { name: 'a gap', batch: header(14), code: 'OUT_OF_ORDER_SEQUENCE' },
  { name: 'a retry from too long ago', batch: header(0), code: 'OUT_OF_ORDER_SEQUENCE' },
  {
    name: 'a known sequence with other records',
    batch: header(10, { recordCount: 3 }),
    code: 'OUT_OF_ORDER_SEQUENCE',
  },
  {
    name: "a new producer's second batch",
    batch: header(2, { producerId: 8 }),
    code: 'OUT_OF_ORDER_SEQUENCE',
  },
  {
    name: "a new epoch's second batch",
    batch: header(12, { producerEpoch: 3 }),
    code: 'OUT_OF_ORDER_SEQUENCE',
  },
  { name: 'an old epoch', batch: header(12, { producerEpoch: 1 }), code: 'PRODUCER_FENCED' },
])('$name is refused', ({ batch, code }) => {
  expect(() => afterSixBatches().check(batch)).toThrow(expect.objectContaining({ code }));
});

test.each([
  { offset: 108, next: 8, remembered: 106 },
  { offset: 102, next: 2, remembered: undefined },
])('after a roll back to $offset, sequence $next is next', ({ offset, next, remembered }) => {
  const table = afterSixBatches();
  table.rollBack(offset);
  expect(table.check(header(next))).toBeUndefined();
  expect(() => table.check(header(next + 2))).toThrow(`where ${next} is next`);
  if (remembered) expect(table.check(header(next - 2))).toBe(remembered);
});

test('sequences wrap', () => {
  const table = new ProducerTable([]);
  table.record(header(2 ** 31 - 1), 0);
  expect(table.check(header(1))).toBeUndefined();
});

test('a captured state does not change with later batches', () => {
  const table = afterSixBatches();
  const captured = table.state();
  table.record(header(12), 5);
  expect(captured).toEqual(afterSixBatches().state());
});

test('the five newest batches are stored oldest first, for producers that take turns', () => {
  const table = new ProducerTable([]);
  for (let sequence = 0; sequence < 16; sequence += 2)
    for (const producerId of [8, 9]) table.record(header(sequence, { producerId }), producerId);
  const batches = [6, 8, 10, 12, 14].map((sequence) => [sequence, 2, 100 + sequence]);
  expect(table.state()).toEqual([8, 9].map((id) => ({ id, epoch: 2, lastAppendMs: id, batches })));
  table.forgetSilentSince(10, new Set());
  expect(table.check(header(0))).toBeUndefined();
});
