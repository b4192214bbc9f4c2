import { buildBatch } from '@tailrace/records';
import { DataCalls } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { batchOf, TOPIC_ID } from '../shard/shard.fixture.js';
import { Trio } from './trio.fixture.js';

const from = (baseSequence, valueBytes = 10) =>
  batchOf(valueBytes, { producerId: 5, producerEpoch: 0, baseSequence });

test("a record is acknowledged once the slowest replica has synced it, or under acks 'leader' once the leader has", async () => {
  const trio = await Trio.start();
  const { produce } = await trio.brokers[1].connect();
  trio.brokers[3].machine.drive.latencyMs = 3000;
  const [all, leader] = [produce([from(0)]), produce([from(1)], { acks: 'leader' })];
  expect(await trio.outcomeAfter(50, all)).toBe('waiting');
  expect(await trio.outcomeAfter(0, leader)).toEqual([1]);
  trio.brokers[3].machine.drive.latencyMs = 1;
  expect(await trio.simulation.run(all)).toEqual([0]);
});

test('a slow follower and a reader get every byte, while the memory of pushes to others is reused', async () => {
  const trio = await Trio.start();
  const { produce, subscribe, grant, frames } = await trio.brokers[1].connect();
  trio.brokers[3].machine.drive.latencyMs = 20;
  await subscribe([0]);
  grant(2 ** 30);
  const batches = Array.from({ length: 24 }, (_, index) => {
    const value = Buffer.alloc(index % 3 === 0 ? 300_000 : 5000 + index * 500, index);
    return buildBatch([{ value, timestamp: 1 }], { compression: 'none' });
  });
  const offsets = await trio.simulation.run(Promise.all(batches.map((batch) => produce([batch]))));
  expect(offsets.flat()).toEqual([...batches.keys()]);

  const stored = await trio.storedBytes(1);
  const delivered = Buffer.concat(frames.flat().map((delivery) => delivery.batches)).toString('base64');
  const copies = [await trio.storedBytes(2), await trio.storedBytes(3), delivered];
  expect(copies.map((copy) => copy === stored)).toEqual([true, true, true]);
  expect(trio.brokers[1].logged).toEqual([]);
});

test('a new leader recognizes a retry, and the old one gives up what only it had', async () => {
  const trio = await Trio.start();
  const first = await trio.brokers[1].connect();
  await trio.simulation.run(first.produce([from(0)]));
  const heal = trio.cutOff(1);
  const stranded = first.produce([from(1, 500), from(2, 500)]);
  await trio.simulation.runFor(2000);

  await trio.change({ leader: 2, leaderEpoch: 2, inSync: [2, 3] }, [2, 3]);
  const second = await trio.brokers[2].connect();
  expect(await trio.simulation.run(second.produce([from(0), from(1)], { leaderEpoch: 2 }))).toEqual([0, 1]);

  // The old leader learns from its followers, before any controller tells it.
  heal();
  expect(await trio.simulation.run(stranded)).toEqual([
    [-1, 'NOT_LEADER'],
    [-1, 'NOT_LEADER'],
  ]);
  await trio.change({});
  expect(await trio.storedBytes(1)).toBe(await trio.storedBytes(2));
  expect(trio.lastReport(2).inSyncChanges).toMatchObject([{ add: [{ brokerId: 1, brokerEpoch: 1 }] }]);
});

test("a new leader gives no end offset until its high watermark has reached its epoch's start", async () => {
  const trio = await Trio.start();
  await trio.simulation.run((await trio.brokers[1].connect()).produce([from(0)]));
  trio.cutOff(1);
  const heal = trio.cutOff(2, [3]);
  await trio.change({ leader: 2, leaderEpoch: 2, inSync: [2, 3] }, [2, 3]);
  const { offsets } = await trio.brokers[2].connect();
  expect((await offsets(2)).failure.message).toContain('waiting for its followers');
  expect(await offsets(2, true)).toMatchObject({ failure: undefined, startOffset: 0, endOffset: -1 });
  heal();
  await trio.simulation.runFor(3000);
  expect(await offsets(2)).toMatchObject({ failure: undefined, endOffset: 1 });
});

test('a silent follower is waited for until the controller has agreed to its removal', async () => {
  const trio = await Trio.start();
  trio.cutOff(3);
  const pending = (await trio.brokers[1].connect()).produce([from(0)]);
  expect(await trio.outcomeAfter(10_000, pending)).toBe('waiting');
  const asked = { partitionEpoch: 1, add: [], remove: [3] };
  expect(trio.brokers[1].reports.slice(-2)).toMatchObject([
    { inSyncChanges: [asked] },
    { inSyncChanges: [asked] },
  ]);
  await trio.change({ inSync: [1, 2] }, [1]);
  expect(await trio.outcomeAfter(10, pending)).toEqual([0]);
});

test('below the minimum in-sync set nothing commits, and producers are told which case is theirs', async () => {
  const trio = await Trio.start();
  const { produce, offsets } = await trio.brokers[1].connect();
  trio.cutOff(1);
  const pending = produce([from(0)]);
  await trio.simulation.runFor(50);
  await trio.change({ inSync: [1], eligible: [2, 3] });
  expect(await trio.simulation.run(pending)).toEqual([[-1, 'NOT_COMMITTED']]);
  expect(await trio.simulation.run(produce([from(0), from(1)]))).toEqual([
    [-1, 'NOT_COMMITTED'],
    [-1, 'NOT_ENOUGH_REPLICAS'],
  ]);
  expect((await offsets(1)).endOffset).toBe(0);
});

test('backlog is copied no faster than the limit, and the follower is then proposed', async () => {
  const trio = await Trio.start({
    replicas: [1, 2].map((brokerId) => ({ brokerId, shard: 0 })),
    inSync: [1, 2],
  });
  const { produce, offsets } = await trio.brokers[1].connect();
  for (let sequence = 0; sequence < 100; sequence++)
    await trio.simulation.run(produce([from(sequence, 50_000)]));
  await trio.change({ replicas: [1, 2, 3].map((brokerId) => ({ brokerId, shard: 0 })) });

  // 5 MB at 1 MB a second.
  await trio.simulation.runFor(2500);
  const { endOffset } = (await offsets(1)).replicas.find(({ brokerId }) => brokerId === 3);
  expect(endOffset).toBeGreaterThan(30);
  expect(endOffset).toBeLessThan(70);
  expect(await trio.outcomeAfter(100, produce([from(100)]))).toEqual([100]);
  expect(trio.brokers[1].reports).toEqual([]);

  await trio.simulation.runFor(3000);
  expect(trio.lastReport(1).inSyncChanges).toMatchObject([{ add: [{ brokerId: 3 }] }]);
  expect(await trio.storedBytes(3)).toBe(await trio.storedBytes(1));
});

test('a follower that retention has left behind begins afresh, with the producers that it missed', async () => {
  const trio = await Trio.start({ inSync: [1, 2] }, { 'retention.ms': '1000' });
  const heal = trio.cutOff(3);
  await trio.change({});
  await trio.simulation.runFor(6000);
  trio.brokers[1].machine.resetConnectionsWith(trio.brokers[3].machine);
  await trio.change({});
  const { produce } = await trio.brokers[1].connect();
  await trio.simulation.run(produce([from(0), from(1)]));
  await trio.simulation.runFor(20_000);
  expect(trio.segments(1)).toEqual([]);

  heal();
  await trio.simulation.runFor(5000);
  await trio.change({ leader: 3, leaderEpoch: 2, inSync: [1, 2, 3] });
  const second = await trio.brokers[3].connect();
  expect(await trio.simulation.run(second.produce([from(1), from(2)], { leaderEpoch: 2 }))).toEqual([1, 2]);
});

test('a leader that finds a flipped byte gives way, and keeps its copy until it is no longer trusted', async () => {
  const trio = await Trio.start();
  const { produce, connection } = await trio.brokers[1].connect();
  await trio.simulation.run(produce([from(0), from(1)]));
  const sound = await trio.storedBytes(1);
  const verify = (offset) =>
    trio.simulation.run(
      connection.call(DataCalls.verify, { topicId: TOPIC_ID, partition: 0, leaderEpoch: 1, offset }),
    );
  trio.brokers[1].machine.drive.flipByte(trio.segments(1)[0], from(0).length + 65);
  const damaged = await trio.storedBytes(1);

  await verify(0);
  await trio.simulation.runFor(100);
  expect(trio.brokers[1].reports).toEqual([]);
  expect(await verify(1)).toEqual({ retry: true });
  await trio.simulation.runFor(100);
  expect(trio.lastReport(1).damage).toEqual([{ topicId: TOPIC_ID, partition: 0, partitionEpoch: 1 }]);

  await trio.change({ leader: 2, leaderEpoch: 2 });
  expect(await trio.storedBytes(1)).toBe(damaged);
  await trio.change({ inSync: [2, 3] });
  expect(await trio.storedBytes(1)).toBe(sound);
});

test('a replica is deleted when its partition stops listing it, and reports its end while there is no leader', async () => {
  const trio = await Trio.start();
  await trio.simulation.run((await trio.brokers[1].connect()).produce([from(0)]));
  await trio.simulation.runFor(3000);
  await trio.change({
    replicas: trio.state.replicas.slice(0, 2),
    leader: -1,
    leaderEpoch: 2,
    inSync: [1, 2],
  });
  await trio.simulation.runFor(100);
  expect([1, 2, 3].map((id) => trio.segments(id).length)).toEqual([1, 1, 0]);
  expect(trio.lastReport(2).ends).toMatchObject([{ leaderEpoch: 2, lastEpoch: 1, endOffset: 1 }]);
});

test('a leader goes on when a follower hears first that it has been moved away', async () => {
  const trio = await Trio.start();
  const { produce } = await trio.brokers[1].connect();
  trio.brokers[3].machine.drive.latencyMs = 100;
  const pending = produce([from(0)]);
  await trio.simulation.runFor(10);
  await trio.change({ replicas: trio.state.replicas.slice(0, 2), inSync: [1, 2] }, [3]);
  await trio.simulation.runFor(500);
  await trio.change({}, [1, 2]);
  expect(await trio.simulation.run(pending)).toEqual([0]);
});

test.each([
  { name: 'the follower hears late', toldAway: [1, 2], toldBack: [1, 2], late: 3 },
  { name: 'the leader skips the move', toldAway: [2, 3], toldBack: [1, 2, 3] },
])('a replica that is moved away and back is not vouched for on its old log when $name', async (order) => {
  const trio = await Trio.start({ inSync: [1, 2] });
  const { replicas } = trio.state;
  await trio.simulation.run((await trio.brokers[1].connect()).produce([from(0)]));
  await trio.simulation.runFor(3000);
  // From here on, what broker 3 has is all that it will have.
  if (!order.late) trio.cutOff(1, [3]);
  await trio.change({ replicas: replicas.slice(0, 2) }, order.toldAway);
  await trio.change({ replicas }, order.toldBack);
  await trio.simulation.runFor(1000);
  const current = ({ partitionEpoch }) => partitionEpoch === trio.state.partitionEpoch;
  expect(trio.brokers[1].reports.flatMap((report) => report.inSyncChanges).filter(current)).toEqual([]);
});

test('records written after a forced election are not taken for the deleted ones', async () => {
  const trio = await Trio.start();
  await trio.change({ deletedBelow: 6 });
  await trio.change({ leader: 3, leaderEpoch: 2, deletedBelow: 0 });
  const { produce, offsets } = await trio.brokers[3].connect();
  await trio.simulation.run(produce([from(0), from(1)], { leaderEpoch: 2 }));
  expect(await offsets(2)).toMatchObject({ startOffset: 0, endOffset: 2 });
});
