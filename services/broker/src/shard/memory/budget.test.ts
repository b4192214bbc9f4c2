import { Connection } from '@tailrace/connection';
import { lengthOf } from '@tailrace/platform';
import { encodeFrame, encodePreface, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { Credit, DataCalls, encodeMessage } from '@tailrace/rpc';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect as connectAsKafka } from '../../kafka/session.fixture.js';
import { Trio } from '../../replication/trio.fixture.js';
import { batchOf, LIMITS, ShardRig, TOPIC_ID, topicUpdate } from '../shard.fixture.js';
import { Account } from './account.js';

const KIB = 1024;
const BUDGET_BYTES = 4096 * KIB;
const SMALL_BATCHES = topicUpdate({ config: { 'max.message.bytes': String(32 * KIB) } });

const start = (update = topicUpdate()) => ShardRig.start(update, { memoryBudgetBytes: BUDGET_BYTES });
const frameOf = (type, body) => encodeFrame({ type, flags: 0, requestId: 1 }, body);
const evictions = (rig) => rig.logged.filter((line) => line.includes('while others waited for memory'));

/** Announces a request, and sends only its first bytes. */
async function halfSend(rig, sizeBytes, protocol = 'native') {
  const raw = await rig.rawSocket();
  const header = frameOf(FrameType.produce, [{ lengthBytes: sizeBytes }])[0];
  const opening = protocol === 'native' ? [encodePreface(), header] : [header.subarray(0, 4)];
  raw.socket.send([...opening, Buffer.alloc(100)]);
  return raw;
}

async function neverRead(rig) {
  const { socket } = await rig.rawSocket();
  const limits = { minBytes: 1, maxWaitMs: 0, maxBytes: 512 * KIB, maxPartitionBytes: 512 * KIB };
  const add = [{ streamId: 0, topicId: TOPIC_ID, partition: 0, leaderEpoch: 1, offset: 0 }];
  socket.pause();
  socket.send([
    encodePreface(),
    ...frameOf(FrameType.subscribe, [
      encodeMessage(DataCalls.subscribe.request, { limits, removeStreamIds: [], add }),
    ]),
    ...frameOf(FrameType.credit, [encodeMessage(Credit, { bytes: 1e9 })]),
  ]);
}

test('amid a flood, half-sent requests and clients that never read, a good client works within the budget', async () => {
  const rig = await start(SMALL_BATCHES);
  const { budget } = rig.shard;
  const good = await rig.connect(10_000);
  const kafkas = [];
  for (let count = 0; count < 10; count++) kafkas.push(await connectAsKafka(rig));
  const batch = batchOf(30_000);
  await rig.run(good.produce(Array(50).fill(batch)));
  await good.subscribe([50, 0], { maxBytes: 64 * KIB });
  good.grant(1e9);

  for (const kafka of kafkas) {
    await neverRead(rig);
    kafka.socket.pause();
    kafka.fetch(0);
    await halfSend(rig, 1000 * KIB);
    await halfSend(rig, 1000 * KIB, 'kafka');
  }
  rig.machine.drive.latencyMs = 20;
  const flood = [];
  for (let count = 0; count < 20; count++) {
    const { produce } = await rig.connect();
    flood.push(produce(Array(16).fill(batch), { partition: 1 }));
  }
  for (let offset = 50; offset < 60; offset++) {
    expect(await rig.run(good.produce([batch]))).toEqual([offset]);
    await rig.simulation.runFor(500);
  }
  expect((await rig.run(Promise.all(flood))).flat().sort((a, b) => a - b)).toEqual([...Array(320).keys()]);
  rig.machine.drive.latencyMs = 1;
  await rig.simulation.runFor(5000);
  const ends = [0, 1].map((id) => good.frames.flat().findLast(({ streamId }) => streamId === id).endOffset);
  expect(ends).toEqual([60, 320]);
  expect(evictions(rig).length).toBeGreaterThan(10);
  expect(budget.peakBytes).toBeGreaterThan(BUDGET_BYTES / 2);
  expect(budget.peakBytes).toBeLessThanOrEqual(BUDGET_BYTES);

  await rig.run(rig.shard.close());
  expect(budget.usedBytes).toBe(0);
});

test('a client that stalls is closed only when another waits, and small requests never do', async () => {
  const rig = await start();
  const hog = await halfSend(rig, 2048 * KIB);
  await rig.simulation.runFor(60_000);
  expect(hog.closed).toBe(false);

  const others = [];
  for (let count = 0; count < 40; count++) others.push(await halfSend(rig, 60 * KIB));
  const { produce } = await rig.connect(200);
  expect(rig.shard.budget.modest.isShort).toBe(true);
  expect(await rig.run(produce([batchOf(10_000)]))).toEqual([0]);
  expect(others.some(({ closed }) => closed)).toBe(false);

  expect(await rig.run((await rig.connect(1000)).produce([batchOf(500_000)]))).toEqual([1]);
  expect(hog.closed).toBe(true);
  expect(evictions(rig)[0]).toContain('It held 2097152 bytes for a request that it is not sending');
});

test.each([
  ['trickles is closed', 100, true],
  ['is slow and steady is not', 40_000, false],
])('a sender that %s', async (_, stepBytes, isClosed) => {
  const rig = await start();
  const sender = await halfSend(rig, 2048 * KIB);
  await halfSend(rig, 2048 * KIB);
  for (let step = 0; step < 40; step++) {
    sender.socket.send([Buffer.alloc(stepBytes)]);
    await rig.simulation.runFor(100);
  }
  expect(sender.closed).toBe(isClosed);
});

test('requests that are each larger than the budget go through one after another', async () => {
  const rig = await ShardRig.start(topicUpdate(), { memoryBudgetBytes: 256 * KIB });
  const clients = [await rig.connect(), await rig.connect(), await rig.connect()];
  const results = await rig.run(Promise.all(clients.map(({ produce }) => produce([batchOf(500_000)]))));
  expect(results.flat().sort()).toEqual([0, 1, 2]);
  expect(rig.shard.budget.peakBytes).toBeLessThan(2 * 512 * KIB);
});

test("a fetch of Kafka's default size over TLS gets a large reply from an idle shard", async () => {
  const { budget } = (await ShardRig.start()).shard;
  const MIB = 1024 * KIB;
  const wish = { maxBytes: 50 * MIB, readyBytes: 50 * MIB, firstBatchBytes: MIB };
  const rooms = [1, 2].map(() => new Account(budget, { tls: {} }).roomFor(wish));
  expect(rooms.map(({ maxBytes }) => Math.floor(maxBytes / MIB))).toEqual([21, 10]);
  expect(budget.isShort).toBe(false);
});

test('a slow disk is not held against producers', async () => {
  const rig = await ShardRig.start(topicUpdate(), { memoryBudgetBytes: 512 * KIB });
  rig.machine.drive.latencyMs = 4000;
  const sent = [];
  for (let count = 0; count < 6; count++) {
    const { produce } = await rig.connect();
    sent.push(produce([batchOf(100_000)]), produce([batchOf(100_000)]));
  }
  await rig.simulation.runFor(5000);
  expect(rig.shard.budget.isShort).toBe(true);
  rig.machine.drive.latencyMs = 1;
  expect(new Set((await rig.run(Promise.all(sent))).flat()).size).toBe(12);
});

test('a request larger than its share is not closed while nobody waits', async () => {
  const rig = await start();
  const slow = await halfSend(rig, 4096 * KIB);
  await rig.simulation.runFor(10_000);
  expect(rig.shard.budget.general.isShort).toBe(true);
  expect(slow.closed).toBe(false);
});

test('small requests stay within the budget however many stall, and others are still heard', async () => {
  const rig = await ShardRig.start(topicUpdate(), { memoryBudgetBytes: 1024 * KIB });
  for (let count = 0; count < 100; count++) await halfSend(rig, 16 * KIB);
  await rig.run((await rig.connect(200)).connection.call(DataCalls.ping, {}));
  expect(await rig.run((await rig.connect(10_000)).produce([batchOf(10_000)]))).toEqual([0]);
  expect(rig.shard.budget.peakBytes).toBeLessThanOrEqual(1024 * KIB);
});

describe('while stalled clients hold all the memory that they can', () => {
  async function clog(rig) {
    await halfSend(rig, 2048 * KIB);
    for (let count = 0; count < 40; count++) await halfSend(rig, 32 * KIB);
  }
  const batch = batchOf(30_000);

  test('a light client neither writes nor reads any later, however much it has moved', async () => {
    const rig = await start(SMALL_BATCHES);
    const good = await rig.connect(200);
    await good.subscribe([0]);
    good.grant(1e9);
    await rig.run(good.produce(Array(10).fill(batch)));
    await clog(rig);
    for (let offset = 10; offset < 100; offset++)
      expect(await rig.run(good.produce([batch]))).toEqual([offset]);
    await rig.simulation.runFor(50);
    expect(good.frames.flat().at(-1).endOffset).toBe(100);
    expect(rig.shard.budget.modest.isWaitedFor).toBe(true);
    expect(evictions(rig)).toEqual([]);
  });

  test('a new client does not wait behind large requests either', async () => {
    const rig = await ShardRig.start();
    for (let count = 0; count < 33; count++) await halfSend(rig, 4096 * KIB);
    expect(await rig.run((await rig.connect(200)).produce([batchOf(900_000)]))).toEqual([0]);
  });

  test('one whose memory has lingered waits its turn', async () => {
    const rig = await start();
    const { connection, produce } = await rig.connect();
    rig.machine.drive.latencyMs = 2000;
    const slow = produce(Array(20).fill(batch));
    await rig.simulation.runFor(1000);
    rig.machine.drive.latencyMs = 1;
    await rig.run(slow);
    await rig.run(connection.call(DataCalls.ping, {}));
    await clog(rig);
    await rig.run(produce([batch]));
    expect(evictions(rig).length).toBeGreaterThan(0);
  });
});

test('a request that waits behind a held fetch cannot keep the memory', async () => {
  const rig = await start();
  const hog = await connectAsKafka(rig);
  const partitions = [{ partition: 0, fetchOffset: 0, partitionMaxBytes: 1 }];
  hog.send('Fetch', { minBytes: 1, maxWaitMs: 300_000, topics: [{ topic: 'orders', partitions }] });
  hog.produce(batchOf(1500 * KIB));
  await rig.simulation.runFor(1000);
  const { produce } = await rig.connect(5000);
  expect(await rig.run(produce([batchOf(500_000)], { partition: 1 }))).toEqual([0]);
  expect(evictions(rig)).toEqual([expect.stringContaining('a request that waits behind another')]);
});

test('large listings wait for memory without holding any', async () => {
  const rig = await start();
  const topics = Array.from({ length: 1000 }, (_, index) => `${index}`.padEnd(200, 'x'));
  const request = { topics, createMissing: false };
  for (let count = 0; count < 12; count++) {
    const { socket } = await rig.rawSocket();
    socket.pause();
    socket.send([
      encodePreface(),
      ...frameOf(FrameType.metadata, [encodeMessage(DataCalls.metadata.request, request)]),
    ]);
  }
  const { connection } = await rig.connect();
  expect((await rig.run(connection.call(DataCalls.metadata, request))).topics).toHaveLength(1000);
  expect(rig.shard.budget.peakBytes).toBeLessThanOrEqual(BUDGET_BYTES);
});

test('replication goes on while clients hold all the memory that they can', async () => {
  const trio = await Trio.start({}, {}, { memoryBudgetBytes: BUDGET_BYTES });
  const [leader, ...followers] = Object.values(trio.brokers);
  for (const rig of followers) {
    for (let count = 0; count < 2; count++) await halfSend(rig, 2048 * KIB);
    for (let count = 0; count < 10; count++) await halfSend(rig, 128 * KIB);
  }
  const { connection } = await leader.connect(1000);
  const entries = [{ topicId: TOPIC_ID, partition: 0, leaderEpoch: 1, batch: batchOf(200_000) }];
  await leader.run(connection.request(FrameType.produce, encodeProduceRequest({ acks: 'all', entries })));
  for (const rig of followers) {
    expect(rig.shard.budget.general.isShort && rig.shard.budget.modest.isShort).toBe(true);
    expect(evictions(rig)).toEqual([]);
  }
});

test('a leader keeps no more than its window for a follower that has stopped', async () => {
  const limits = { ...LIMITS, bufferBytes: 8192 * KIB, chunkBytes: 2048 * KIB };
  const trio = await Trio.start(
    { replicas: [1, 2].map((brokerId) => ({ brokerId, shard: 0 })), inSync: [1, 2] },
    {},
    { limits },
  );
  const leader = trio.brokers[1];
  const { produce } = await leader.connect();
  const request = vi.spyOn(Connection.prototype, 'request');
  onTestFinished(() => request.mockRestore());
  trio.cutOff(2);
  const batch = batchOf(900_000);
  for (let count = 0; count < 45; count++) await leader.run(produce([batch], { acks: 'leader' }));
  const pushes = request.mock.calls.filter(([type]) => type === FrameType.replicate);
  const pushedMib = lengthOf(pushes.flatMap(([, body]) => body)) / 1024 / KIB;
  expect(pushedMib).toBeGreaterThan(30);
  expect(pushedMib).toBeLessThan(35);
});
