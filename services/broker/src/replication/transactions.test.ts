import { buildBatch, NO_SERIAL } from '@tailrace/records';
import { DataCalls } from '@tailrace/rpc';
import { expect, test, vi } from 'vitest';
import { Leader } from '../core/leader.js';
import { TOPIC_ID } from '../shard/shard.fixture.js';
import { Trio } from './trio.fixture.js';

const refusal = (code, text = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

/** One partition on three brokers, with the test as its producers and their coordinator. */
class Partition {
  static async start(config) {
    const begun = vi.spyOn(Leader, 'begin');
    return Object.assign(new Partition(), { begun, trio: await Trio.start({}, config) });
  }

  /** The newest term. */
  get leader() {
    return this.begun.mock.settledResults.at(-1).value;
  }

  send(producerId, producerEpoch, { value = 'x', ...options } = {}) {
    const batch = buildBatch([{ key: `${producerId}`, value }], {
      ...{ producerId, producerEpoch, transactional: producerId !== undefined },
      ...options,
    });
    return this.leader.append(batch, 'all').baseOffset;
  }

  end(producerId, serial, commit) {
    return this.leader.appendMarker({ producerId, epoch: serial + 1, serial, commit });
  }

  wait(durationMs = 300) {
    return this.trio.simulation.runFor(durationMs);
  }

  async elect(leader, state = {}, told = undefined) {
    await this.trio.change({ leader, leaderEpoch: this.trio.state.leaderEpoch + 1, ...state }, told);
    await this.wait(2000);
  }

  async offsets() {
    const { brokers, state } = this.trio;
    return (await brokers[state.leader].connect()).offsets(state.leaderEpoch);
  }

  /** Gives a function for what has arrived since its last call. */
  async subscribe({ offset = 0, uncommitted } = {}) {
    const { brokers, state, simulation } = this.trio;
    const { connection, frames, grant } = await brokers[state.leader].connect();
    const limits = { minBytes: 1, maxWaitMs: 0, maxBytes: 1e6, maxPartitionBytes: 1e6 };
    const add = [
      { streamId: 0, topicId: TOPIC_ID, partition: 0, leaderEpoch: state.leaderEpoch, offset, uncommitted },
    ];
    await simulation.run(connection.call(DataCalls.subscribe, { limits, removeStreamIds: [], add }));
    grant(1e6);
    return async () => {
      await this.wait();
      const entries = frames.splice(0).flat();
      const { endOffset, readableEnd, error } = entries.at(-1) ?? {};
      const aborted = [...new Set(entries.flatMap((entry) => entry.aborted.map((each) => each.firstOffset)))];
      if (error) return { code: error.code, readableEnd };
      return entries.length === 0 ? 'nothing' : { endOffset, readableEnd, aborted };
    };
  }

  async read(options) {
    return (await this.subscribe(options))();
  }
}

test('a reader stops at the last stable offset and wakes when it moves, unless it reads uncommitted', async () => {
  const partition = await Partition.start();
  const [committed, all] = [await partition.subscribe(), await partition.subscribe({ uncommitted: true })];
  partition.send();
  partition.send(1, 0);
  partition.send(2, 0);
  partition.end(2, 0, false);
  expect(await committed()).toEqual({ endOffset: 1, readableEnd: 1, aborted: [] });
  expect(await all()).toEqual({ endOffset: 4, readableEnd: 4, aborted: [] });
  expect(await partition.offsets()).toMatchObject({ stableOffset: 1, endOffset: 4 });

  const heal = partition.trio.cutOff(1);
  partition.end(1, 0, true);
  expect(await committed()).toBe('nothing');
  heal();
  await partition.wait(3000);
  expect(await committed()).toEqual({ endOffset: 5, readableEnd: 5, aborted: [2] });
  expect(await partition.offsets()).toMatchObject({ stableOffset: undefined, endOffset: 5 });
  expect(await partition.read({ offset: 4 })).toMatchObject({ aborted: [] });
});

test('a late marker ends no later transaction, on any leader, and waits only until the first has committed', async () => {
  const partition = await Partition.start();
  partition.send(1, 0);
  expect(partition.end(1, 0, true)).toBe(2);
  partition.send(1, 1);
  expect(partition.end(1, 0, true)).toBe(2);
  await partition.wait();
  await partition.elect(2);
  expect(partition.end(1, 0, true)).toBe(0);
  expect(partition.leader.log.transactions.open()).toEqual([{ producerId: 1, epoch: 1, firstOffset: 2 }]);
});

test('a batch that does not fit its open transaction is refused, until an operator aborts that', async () => {
  const partition = await Partition.start();
  partition.send(1, 0);
  expect(() => partition.send(1, 0, { baseSequence: 1, transactional: false })).toThrow(
    refusal('INVALID_TRANSACTION_STATE', 'not transactional'),
  );
  expect(() => partition.send(1, 1)).toThrow(refusal('UNAVAILABLE', 'tailrace txn abort'));
  partition.leader.appendMarker({ producerId: 1, epoch: 0, serial: NO_SERIAL, commit: false });
  expect(partition.send(1, 1)).toBe(2);
});

test('a marker is taken whatever max.message.bytes is, on a compacted topic too', async () => {
  const partition = await Partition.start({ 'cleanup.policy': 'compact', 'max.message.bytes': '70' });
  expect(() => partition.send(1, 0, { value: 'x'.repeat(5) })).toThrow(refusal('RECORD_TOO_LARGE'));
  expect(partition.end(1, 0, false)).toBe(1);
});

test('a marker that an election cuts leaves its transaction open, and is taken again', async () => {
  const partition = await Partition.start();
  partition.send(1, 0);
  await partition.wait();
  const heal = partition.trio.cutOff(1);
  partition.end(1, 0, false);
  await partition.elect(2, { inSync: [2, 3] }, [2, 3]);
  partition.send();
  heal();
  await partition.trio.change({});
  await partition.wait(5000);
  await partition.elect(1, { inSync: [1, 2, 3] });
  expect(await partition.offsets()).toMatchObject({ stableOffset: 0, endOffset: 2 });
  expect(partition.end(1, 0, false)).toBe(3);
  expect(await partition.read()).toEqual({ endOffset: 3, readableEnd: 3, aborted: [0] });
});

test('a new leader gives no last stable offset until it knows that a marker has committed', async () => {
  const partition = await Partition.start();
  partition.send(1, 0);
  await partition.wait();
  partition.end(1, 0, true);
  while (partition.leader.stableOffset < 2) await partition.wait(0.1);
  const heal = partition.trio.cutOff(2);
  await partition.elect(2);
  expect(partition.leader.log.stableOffset).toBe(0);
  expect(() => partition.leader.stableOffset).toThrow(refusal('UNAVAILABLE'));
  heal();
  await partition.wait(3000);
  expect(partition.leader.stableOffset).toBe(2);
});

test('the last stable offset is never below the start offset', async () => {
  const partition = await Partition.start();
  partition.send(1, 0);
  partition.send();
  partition.send();
  await partition.wait();
  await partition.trio.change({ deletedBelow: 2 });
  const received = await partition.subscribe({ offset: 2 });
  expect(await partition.offsets()).toMatchObject({ startOffset: 2, stableOffset: 2, endOffset: 3 });
  expect(await received()).toBe('nothing');
  expect(await partition.read({ offset: 0 })).toEqual({ code: 'OFFSET_LOST', readableEnd: 2 });
  partition.end(1, 0, false);
  expect(await received()).toEqual({ endOffset: 4, readableEnd: 4, aborted: [0] });
});

test("a follower that begins afresh inside a transaction hides it too, and knows every producer's serial", async () => {
  const partition = await Partition.start({ 'segment.bytes': '4096' });
  const { trio } = partition;
  const value = 'x'.repeat(3000);
  trio.brokers[3].machine.powerCut();
  await trio.change({ inSync: [1, 2] }, [1, 2]);
  partition.end(2, 0, true);
  partition.send(1, 0, { value });
  partition.send(1, 0, { value, baseSequence: 1 });
  partition.end(1, 0, false);
  partition.send(1, 1);
  await partition.wait();
  await trio.change({ deletedBelow: 2 }, [1, 2]);
  await partition.wait(6000);
  await trio.restart(3);
  await trio.change({});
  await partition.wait(3000);
  await partition.elect(3, { inSync: [1, 2, 3] });

  expect(partition.leader.log.start.offset).toBe(2);
  expect(partition.leader.log.transactions.hasEnded(2, 0)).toBe(true);
  expect(await partition.read({ offset: 2 })).toEqual({ endOffset: 4, readableEnd: 4, aborted: [2] });
});

test('a follower that is away keeps the marker of a transaction that it holds open from being compacted', async () => {
  const partition = await Partition.start({
    'cleanup.policy': 'compact',
    'max.compaction.lag.ms': '1000',
    'delete.retention.ms': '1000',
  });
  const { trio } = partition;
  partition.send(1, 0);
  await partition.wait();
  trio.brokers[3].machine.powerCut();
  await trio.change({ inSync: [1, 2] }, [1, 2]);
  partition.end(1, 0, false);
  partition.send(1, 1);
  partition.end(1, 1, true);
  await partition.wait(20_000);
  expect(partition.leader.log.compaction.cleanOffset).toBe(4);
  await trio.restart(3);
  await trio.change({});
  await partition.wait(1000);
  await partition.elect(3, { inSync: [1, 2, 3] });
  expect(await partition.read()).toEqual({ endOffset: 4, readableEnd: 4, aborted: [0] });
});

test('a replica whose committed marker a forced election takes away copies the partition again', async () => {
  const partition = await Partition.start();
  const { trio } = partition;
  partition.send(1, 0);
  await partition.wait();
  const heal = trio.cutOff(3);
  await trio.change({ inSync: [1, 2] });
  partition.end(1, 0, false);
  await partition.wait();
  heal();
  await partition.elect(3, { inSync: [3] });
  await partition.wait(5000);
  await partition.elect(1, { inSync: [1, 2, 3] });
  expect(partition.leader.log.transactions.open()).toEqual([{ producerId: 1, epoch: 0, firstOffset: 0 }]);
  expect(await partition.offsets()).toMatchObject({ stableOffset: 0, endOffset: 1 });
});

/** One aborted transaction, with a byte flipped in each of these files of its leader's. */
async function damaged(...extensions) {
  const partition = await Partition.start();
  partition.send(1, 0);
  partition.end(1, 0, false);
  await partition.wait(31_000);
  const { drive } = partition.trio.brokers[1].machine;
  const paths = drive.listFiles(partition.leader.log.folder);
  for (const path of paths.filter((each) => extensions.some((end) => each.endsWith(end))))
    drive.flipByte(path, 30);
  return partition;
}

test('a leader whose index of aborts is damaged goes on from its log', async () => {
  const partition = await damaged('.aborted');
  expect(await partition.read()).toEqual({ endOffset: 2, readableEnd: 2, aborted: [0] });
  expect(partition.leader.replica.damage).toBeUndefined();
});

test('a leader that cannot rebuild that index gives way, and sends none of the records', async () => {
  const partition = await damaged('.aborted', '.log');
  expect(await partition.read()).toMatchObject({ code: 'NOT_LEADER' });
  expect(partition.leader.replica.damage.message).toContain('offset 0');
});
