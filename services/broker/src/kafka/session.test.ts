import { decodeResponse, KafkaError } from '@tailrace/kafka-protocol';
import { expect, test, vi } from 'vitest';
import { Trio } from '../replication/trio.fixture.js';
import { batchOf, ShardRig, topicUpdate } from '../shard/shard.fixture.js';
import { connect, VERSION } from './session.fixture.js';

test('produce requests that overlap share a sync', async () => {
  const rig = await ShardRig.start();
  const client = await connect(rig);
  rig.machine.drive.latencyMs = 20;
  const callsBefore = rig.machine.drive.callCount;
  for (let count = 0; count < 100; count++) client.produce(batchOf(10));
  await rig.simulation.runFor(800);
  expect(client.results().map(({ baseOffset }) => baseOffset)).toEqual([...Array(100).keys()]);
  expect(rig.machine.drive.callCount - callsBefore).toBeLessThan(20);
});

test('a client id is cut to the length that a quota can name', async () => {
  const rig = await ShardRig.start();
  await rig.apply({
    access: { quotas: [{ subject: { clientId: 'é'.repeat(127) }, inBytesPerSecond: 1000 }] },
  });
  const client = await connect(rig, 'é'.repeat(5000));
  client.produce(batchOf(50_000));
  await rig.simulation.runFor(1000);
  expect(decodeResponse('Produce', VERSION, client.replies[0]).response.throttleTimeMs).toBeGreaterThan(0);
});

test('a slow disk stops the socket being read, and then everything goes through in order', async () => {
  const rig = await ShardRig.start();
  const client = await connect(rig);
  rig.machine.drive.latencyMs = 5000;
  for (let count = 0; count < 200; count++) client.produce(batchOf(50_000));
  await rig.simulation.runFor(1000);
  expect(client.sentCount).toBeLessThan(100);
  rig.machine.drive.latencyMs = 0.3;
  await rig.simulation.runFor(60_000);
  expect(client.results().map(({ baseOffset }) => baseOffset)).toEqual([...Array(200).keys()]);
});

test('a client that never reads has one response held for it, and cannot hold up a stop', async () => {
  const rig = await ShardRig.start();
  const client = await connect(rig);
  for (let count = 0; count < 100; count++) client.produce(batchOf(50_000));
  await rig.simulation.runFor(60_000);
  client.socket.pause();
  client.fetch(0);
  client.produce(batchOf(1));
  await rig.simulation.runFor(5000);
  expect((await (await rig.connect()).offsets(1)).endOffset).toBe(100);
  await rig.run(rig.shard.close());
  expect(rig.machine.openSockets).toBe(0);
  expect(rig.failures).toEqual([]);
});

test('a producer that never reads has few large responses held for it', async () => {
  const rig = await ShardRig.start();
  const client = await connect(rig);
  client.socket.pause();
  const echoed = Array(4).fill({ name: 'x'.repeat(30_000), partitionData: [] });
  for (let count = 0; count < 100; count++) client.produce(batchOf(1), 1000, echoed);
  await rig.simulation.runFor(5000);
  expect((await (await rig.connect()).offsets(1)).endOffset).toBeLessThan(50);
  client.socket.resume();
  await rig.simulation.runFor(60_000);
  expect(client.results().map(({ baseOffset }) => baseOffset)).toEqual([...Array(100).keys()]);
});

test('a batch does not overtake one that was refused before the broker had heard of its topic', async () => {
  const rig = await ShardRig.start();
  await rig.run((await rig.connect()).produce([batchOf(1)]));
  await rig.run(rig.shard.close());
  rig.machine.powerCut();
  // The log is then old enough to have forgotten a producer, and so would take any sequence.
  await rig.simulation.runFor(25 * 3_600_000);
  vi.spyOn(rig, 'apply').mockResolvedValueOnce(undefined);
  await rig.start();
  const client = await connect(rig);
  const send = (baseSequence) => client.produce(batchOf(1, { producerId: 5, baseSequence }));
  send(0);
  await rig.simulation.runFor(100);
  await rig.apply({ snapshot: true, ...topicUpdate() });
  for (const baseSequence of [1, 0, 1]) send(baseSequence);
  await rig.simulation.runFor(1000);
  expect(client.results().map(({ baseOffset }) => baseOffset)).toEqual([-1, -1, 1, 2]);
});

test('a consumer that starts at a damaged batch is sent elsewhere, and the replica gives way', async () => {
  const trio = await Trio.start();
  const client = await connect(trio.brokers[1]);
  for (let count = 0; count < 2; count++) client.produce(batchOf(10));
  await trio.storedBytes(1);
  trio.brokers[1].machine.drive.flipByte(trio.segments(1)[0], batchOf(10).length + 65);
  client.fetch(1);
  await trio.simulation.runFor(1000);
  expect(decodeResponse('Fetch', VERSION, client.replies[2]).response.responses[0].partitions).toMatchObject([
    { errorCode: KafkaError.NOT_LEADER_OR_FOLLOWER, records: { length: 0 } },
  ]);
  expect(trio.lastReport(1).damage).toHaveLength(1);
});

test('a batch that its followers do not take times out, and its retry is stored once', async () => {
  const { brokers, simulation } = await Trio.start();
  const client = await connect(brokers[1]);
  const batch = batchOf(10, { producerId: 5 });
  brokers[2].machine.drive.latencyMs = 2000;
  client.produce(batch, 100);
  client.produce(batch);
  await simulation.runFor(60_000);
  expect(client.results()).toMatchObject([
    { errorCode: KafkaError.REQUEST_TIMED_OUT, baseOffset: -1 },
    { errorCode: KafkaError.NONE, baseOffset: 0 },
  ]);
});
