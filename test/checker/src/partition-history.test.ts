import { expect, test } from 'vitest';
import { FIRST_TRAIL, PartitionHistory } from './partition-history.js';
import { decodePayload, encodePayload } from './payload.js';

/** Records 0 and 1 come from one producer, and record 2 from another. */
function threeSent() {
  const history = new PartitionHistory('t/0');
  for (const producer of [0, 0, 1]) history.sending(producer);
  const read = (...ids) => ids.reduce((trail, id, offset) => history.read(trail, offset, id), FIRST_TRAIL);
  return { history, read, ack: (id, offset) => history.acknowledged(id, offset) };
}

test('receipts and sightings may come in either order, and an unsure record may be there or not', () => {
  const { history, read, ack } = threeSent();
  ack(0, 0);
  history.failed(1, true);
  history.reportedEnd(1);
  const trail = read(0, 2);
  ack(2, 1);
  history.compare(trail, read(0, 2));
  history.finish(trail);
  history.finish(read(0, 2, 1));
  expect(history.rememberedCount).toBe(0);
});

test.each([
  ['lost', 'the log ends before a receipt', ({ history, read, ack }) => [ack(0, 0), history.finish(read())]],
  ['lost', 'another record has its offset', ({ read, ack }) => [ack(0, 0), read(2)]],
  ['lost', 'its offset was read before the receipt', ({ read, ack }) => [read(2), ack(0, 0)]],
  ['lost', 'two receipts name one offset', ({ ack }) => [ack(0, 0), ack(2, 0)]],
  ['lost', 'the log ends before what was read', ({ history, read }) => [read(0, 1), history.finish(read(0))]],
  ['duplicated', 'an unanswered record is there twice', ({ read }) => read(0, 0)],
  ['duplicated', 'an acknowledged record is there twice', ({ read, ack }) => [ack(0, 0), read(0, 1, 0)]],
  ['reordered', 'a later record has an earlier offset', ({ ack }) => [ack(0, 1), ack(1, 0)]],
  ['misplaced', 'it is read before its offset', ({ read, ack }) => [ack(0, 1), read(0)]],
  ['misplaced', 'the receipt contradicts a reader', ({ read, ack }) => [read(0), ack(0, 1)]],
  ['phantom', 'a refused record is read', ({ history, read }) => [history.failed(0, false), read(0)]],
  [
    'phantom',
    'a record that was read is refused',
    ({ history, read }) => [read(0), history.failed(0, false)],
  ],
  ['phantom', 'it was never sent', ({ read }) => read(3)],
  ['damaged', 'its value is unknown', ({ read }) => read(undefined)],
  ['gap', 'a reader skips an offset', ({ history }) => history.read(FIRST_TRAIL, 1, 0)],
  ['diverged', 'two readers disagree', ({ read }) => [read(0), read(2)]],
  [
    'end went backwards',
    'a later answer is lower',
    ({ history }) => [2, 1].map((end) => history.reportedEnd(end)),
  ],
  [
    'end went backwards',
    'the log is shorter',
    ({ history, read }) => [history.reportedEnd(2), history.finish(read(0))],
  ],
])('reports "%s" when %s', (kind, _, story) => {
  expect(() => story(threeSent())).toThrow(expect.objectContaining({ kind }));
});

test('a long history is forgotten, and still tells a swap of two old records', () => {
  const history = new PartitionHistory('t/0');
  let live = FIRST_TRAIL;
  for (let offset = 0; offset < 50_000; offset++) {
    history.acknowledged(history.sending(0), offset);
    live = history.read(live, offset, offset);
  }
  expect([history.rememberedCount, history.unreadCount]).toEqual([0, 0]);

  let final = FIRST_TRAIL;
  for (let offset = 0; offset < 50_000; offset++) {
    final = history.read(final, offset, offset < 2 ? 1 - offset : offset);
  }
  expect(() => history.compare(live, final)).toThrow(/diverged/);
});

test('a payload gives its number only while it is whole', () => {
  const value = encodePayload(70_000, 21);
  expect(decodePayload(value)).toBe(70_000);
  expect(decodePayload(value.subarray(0, 20))).toBeUndefined();
  for (const at of value.keys()) {
    expect(
      decodePayload(Buffer.from(value.map((byte, index) => (index === at ? ~byte : byte)))),
    ).toBeUndefined();
  }
});
