import { expect, test } from 'vitest';
import { encodePayload } from '../payload.js';
import { compareCompactedLogs } from './compacted-replicas.js';
import { KeyHistory, WRITE_HEADER } from './key-history.js';

/** Each write's number is its place here, and so is its offset if it has one. */
const WRITES = [
  { key: 'kept' },
  { key: 'deleted' },
  { key: 'kept' },
  { key: 'deleted', isDelete: true },
  { key: 'doubtful' },
  { key: 'doubtful', isDelete: true, fate: 'may have been written' },
  { key: 'refused', fate: 'not written' },
];

function record(id, changes = {}) {
  const { key, isDelete } = WRITES[id];
  const headers = [{ key: WRITE_HEADER, value: Buffer.from(String(id)) }];
  return {
    offset: id,
    key: Buffer.from(key),
    value: isDelete ? null : encodePayload(id, 8),
    headers,
    ...changes,
  };
}

const log = (entries) => entries.map((entry) => (typeof entry === 'number' ? record(entry) : entry));

function check(entries) {
  const history = new KeyHistory();
  for (const [id, { key, isDelete = false, fate = id }] of WRITES.entries()) {
    history.settled(history.sending(key, isDelete), fate);
  }
  history.check('t', log(entries));
}

test.each([[[0, 1, 2, 3, 4]], [[2, 3, 4, 5]], [[2, 4]], [[2]]])(
  'the history allows the log %j',
  (entries) => {
    expect(() => check(entries)).not.toThrow();
  },
);

test.each([
  ['lost', []],
  ['lost', [0]],
  ['resurrected', [1, 2]],
  ['reordered', [2, 0]],
  ['phantom', [2, 6]],
  ['duplicated', [2, 5, record(5, { offset: 6 })]],
  ['misplaced', [record(2, { offset: 9 })]],
  ['damaged', [record(2, { value: null })]],
  ['damaged', [2, record(3, { value: Buffer.alloc(0) })]],
])('the history reports %s, case %#', (kind, entries) => {
  expect(() => check(entries)).toThrow(expect.objectContaining({ kind }));
});

function compareWithWholeLog(entries) {
  compareCompactedLogs('t', new Map(Object.entries({ a: log([0, 1, 2, 3]), b: log(entries) })));
}

test('replicas in which nothing was found do not pass as alike', () => {
  expect(() => compareCompactedLogs('t', new Map(Object.entries({ a: [], b: [] })))).toThrow('lost');
});

test('replicas may have compacted differently', () => {
  expect(() => compareWithWholeLog([2])).not.toThrow();
});

test.each([
  ['offset 2 is the value of its key on a, and not on b', [0]],
  ['offset 1 is the value of its key on b, and not on a', [1, 2]],
  ['a and b store different records at offset 0', [record(0, { timestamp: 5 }), 2]],
])('reports that %s', (message, entries) => {
  expect(() => compareWithWholeLog(entries)).toThrow(message);
});
