import { NO_SERIAL } from '@tailrace/records';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_COUNTS } from './limits.js';
import { dropOffsetsAt, storeOffsets } from './offsets.js';
import { GROUP_RECORD_CODEC } from './records.js';
import { compacted, contentsOf, replayed } from './replay.fixture.js';
import { GroupTable } from './state.js';
import { endTransaction, pendingStore } from './transactions.js';

const PARTITIONS = [0, 1].map((partition) => ({ topicId: 't', partition }));

const offsetAt = (at, offset, order = { grantEpoch: 0, sequence: 0 }) => ({
  ...at,
  ...order,
  position: { offset },
  kafka: { metadata: 'é'.repeat(offset % 3), leaderEpoch: -1 },
});

const steps = fc.record({
  kind: fc.constantFrom(...'pend pend pend store delete commit commit abort drop repeat replay'.split(' ')),
  producerId: fc.nat(2),
  at: fc.constantFrom(...PARTITIONS),
  n: fc.nat(63),
});

test('a partition has the last offset written that was not aborted, however the log is compacted and replayed', () => {
  const property = fc.property(fc.array(steps, { maxLength: 60, size: 'max' }), (history) => {
    let table = new GroupTable();
    let log = [];
    const serials = [0, 0, 0];
    const markers = [];
    /** All that was ever written. `offset` is unset for a deletion. */
    const writes = [];
    const write = (decide) => {
      for (const record of decide(table.group('g'))) {
        log.push(GROUP_RECORD_CODEC.encode(record));
        table.apply(record);
      }
    };

    for (const [offset, { kind, producerId, at, n }] of history.entries()) {
      if (kind === 'pend') {
        write((group) => pendingStore(producerId, serials[producerId])(group, [offsetAt(at, offset)]));
        writes.push({ at, offset, producerId, fate: 'open' });
      } else if (kind === 'store') {
        write((group) => storeOffsets(group, [offsetAt(at, offset)]));
        writes.push({ at, offset, fate: 'commit' });
      } else if (kind === 'delete') {
        write((group) => dropOffsetsAt(group, at));
        writes.push({ at, fate: 'commit' });
      } else if (kind === 'repeat') {
        if (markers.length > 0) write((group) => endTransaction(group, markers[n % markers.length]));
      } else if (kind === 'replay') {
        log = compacted(log, n % (log.length + 1));
        const before = contentsOf(table);
        table = replayed(log);
        expect(contentsOf(table)).toEqual(before);
      } else {
        const serial = kind === 'drop' ? NO_SERIAL : serials[producerId]++;
        const marker = { producerId, epoch: 0, serial, commit: kind === 'commit' };
        if (serial !== NO_SERIAL) markers.push(marker);
        write((group) => endTransaction(group, marker));
        for (const each of writes)
          if (each.producerId === producerId && each.fate === 'open') each.fate = kind;
      }

      const { offsets, pending } = table.group('g');
      const actual = PARTITIONS.map((each) => [offsets.get(each)?.position.offset, pending.has(each)]);
      const expected = PARTITIONS.map((each) => {
        const here = writes.filter(({ at }) => at === each);
        const last = here.findLastIndex(({ fate }) => fate === 'commit');
        return [here[last]?.offset, here.slice(last + 1).some(({ fate }) => fate === 'open')];
      });
      expect(actual).toEqual(expected);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  [1, 2],
  [2, 1],
])("a member's later commit wins though it arrives first, when producer %i ends before %i", (...order) => {
  const table = new GroupTable();
  const write = (records) => records.map((record) => table.apply(record));
  for (const sequence of [2, 1]) {
    const offset = offsetAt(PARTITIONS[0], 10 * sequence, { grantEpoch: 1, sequence });
    write(pendingStore(sequence, 0)(table.group('g'), [offset]));
  }
  for (const producerId of order)
    write(endTransaction(table.group('g'), { producerId, serial: 0, commit: true }));
  expect(table.group('g').offsets.get(PARTITIONS[0]).position.offset).toBe(20);
});

test("a pending offset keeps its place among the group's partitions", () => {
  const group = new GroupTable().group('g');
  const offsetOf = (partition) => [offsetAt({ topicId: 't', partition }, 0)];
  for (let partition = 1; partition < MAX_COUNTS.partitions; partition++)
    group.offsets.set({ topicId: 't', partition }, {});
  group.pending.apply(pendingStore(1, 0)(group, offsetOf(0))[0]);
  for (const store of [storeOffsets, pendingStore(2, 0)]) {
    expect(() => store(group, offsetOf(MAX_COUNTS.partitions))).toThrow('at most 50000 partitions');
    expect(store(group, offsetOf(0))).not.toEqual([]);
  }
});
