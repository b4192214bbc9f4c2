import { decodeResponse, encodeRequest, KafkaError } from '@tailrace/kafka-protocol';
import { MessageDecoder } from '@tailrace/protocol';
import { expect, test, vi } from 'vitest';
import { Trio } from '../replication/trio.fixture.js';
import { batchOf, ShardRig } from '../shard/shard.fixture.js';

const VERSION = 9;
const FRAMING = { headerBytes: 4, begin: (bytes, at) => ({ body: Buffer.alloc(bytes.readInt32BE(at)) }) };

async function connect(rig) {
  const client = { replies: [], sentCount: 0 };
  const sink = new MessageDecoder(FRAMING, ({ body }) => client.replies.push(body));
  const receiver = { space: () => sink.space(), received: (count) => sink.received(count), closed() {} };
  client.socket = await rig.run(rig.clientProcess.network.connect(rig.address, () => receiver));
  const send = (name, request) =>
    client.socket.send(
      encodeRequest(name, { apiVersion: VERSION, correlationId: 0 }, request),
      () => client.sentCount++,
    );
  client.produce = (records, timeoutMs = 600_000) =>
    send('Produce', {
      acks: -1,
      timeoutMs,
      topicData: [{ name: 'orders', partitionData: [{ index: 0, records }] }],
    });
  client.fetch = (fetchOffset) => {
    const partitions = [{ partition: 0, fetchOffset, partitionMaxBytes: 2 ** 30 }];
    send('Fetch', { minBytes: 1, maxWaitMs: 0, topics: [{ topic: 'orders', partitions }] });
  };
  client.results = () =>
    client.replies.map(
      (reply) => decodeResponse('Produce', VERSION, reply).response.responses[0].partitionResponses[0],
    );

  // Loading the handlers takes real time.
  client.fetch(0);
  await rig.simulation.runFor(100);
  await vi.dynamicImportSettled();
  await rig.simulation.runFor(100);
  expect(client.replies.splice(0)).toHaveLength(1);
  return client;
}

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
