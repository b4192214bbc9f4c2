import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer, partitionOfKey } from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runProgram } from '../support/programs.js';
import { startCuttingProxy } from './cutting-proxy.fixture.js';

let cluster: Awaited<ReturnType<typeof startCluster>>;
let admin: Admin;

beforeAll(async () => {
  cluster = await startCluster();
  admin = new Admin({ brokers: cluster.brokers });
});

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

async function producerFor(topic, options = {}) {
  await admin.createTopic(topic);
  const producer = new Producer({ brokers: cluster.brokers, ...options });
  onTestFinished(() => producer.close());
  return producer;
}

async function readAll(topic, pick = (record) => String(record.value)) {
  const consumer = new Consumer({ brokers: cluster.brokers, topics: [topic] });
  const partitions = [];
  for await (const batch of consumer.batches({ untilEnd: true })) {
    for (const record of batch) {
      partitions[record.partition] ??= [];
      partitions[record.partition].push(pick(record));
    }
  }
  await consumer.close();
  return partitions;
}

const numbered = (count) => Array.from({ length: count }, (_, index) => String(index));

function byPartition(keys, partitionCount) {
  const partitions = [];
  for (const key of keys) {
    const partition = partitionOfKey(key, partitionCount);
    partitions[partition] ??= [];
    partitions[partition].push(key);
  }
  return partitions;
}

test.each(COMPRESSIONS)('records come back whole under compression %s', async (compression) => {
  const producer = await producerFor({ name: compression }, { compression });
  const records = numbered(500).map((text, index) => ({
    key: index % 2 ? Buffer.from(text) : null,
    value: Buffer.from(`naïve ${text} `.repeat(index % 20)),
    headers: [null, Buffer.from(text)].map((value) => ({ key: 'h', value })),
    timestamp: 1_700_000_000_000 - (index % 7) * 1e10,
  }));
  await producer.sendMany(compression, records);
  expect(await readAll(compression, (record) => record)).toMatchObject([records]);
});

test.each(['all', 'leader', 'none'])('acks %s gives offsets', async (acks) => {
  const topic = `acks-${acks}`;
  const producer = await producerFor({ name: topic }, { acks });
  await producer.send({ topic, value: 'a' });
  expect(await producer.send({ topic, value: 'b' })).toEqual({ topic, partition: 0, offset: 1 });
});

test('a synchronous loop of sends, far past the buffer, arrives in order', async () => {
  const producer = await producerFor({ name: 'burst', partitions: 16 }, { bufferBytes: 256 * 1024 });
  const keys = numbered(200_000);
  for (const key of keys) void producer.send({ topic: 'burst', key, value: key });
  await producer.flush();
  expect(await readAll('burst')).toEqual(byPartition(keys, 16));
});

test('connections that are cut at random lose, repeat and reorder nothing', async () => {
  const proxy = await startCuttingProxy(cluster.brokers[0], { seed: 1, cutChance: 0.05 });
  onTestFinished(() => proxy.close());
  const producer = await producerFor(
    { name: 'cut', partitions: 4 },
    { platform: proxy.platform, batchBytes: 1000, bufferBytes: 32 * 1024 },
  );
  const keys = [];
  const sends = [];
  while (proxy.cuts.requests < 10 || proxy.cuts.replies < 10) {
    const key = String(keys.length);
    keys.push(key);
    sends.push(producer.send({ topic: 'cut', key, value: key }));
    await producer.ready();
  }
  const receipts = await Promise.all(sends);
  const partitions = await readAll('cut');
  expect(partitions).toEqual(byPartition(keys, 4));
  expect(receipts.map(({ partition, offset }) => partitions[partition][offset])).toEqual(keys);
});

test('sends ride out a restart of the broker', async () => {
  const producer = await producerFor({ name: 'restart' }, { batchBytes: 200 });
  const values = numbered(2000);
  await producer.send({ topic: 'restart', value: 'first' });
  const sent = Promise.all(values.map((value) => producer.send({ topic: 'restart', value })));
  await cluster.stopBroker(1);
  const last = producer.send({ topic: 'restart', value: 'last' });
  await cluster.startBroker(1);
  await Promise.all([sent, last]);
  expect(await readAll('restart')).toEqual([['first', ...values, 'last']]);
});

test('a value of 1 MiB fits by default, and a larger one fails alone', async () => {
  const producer = await producerFor({ name: 'large' }, { compression: 'none' });
  const records = [2 ** 20, 1.5 * 2 ** 20, 1].map((sizeBytes) => ({ value: Buffer.alloc(sizeBytes) }));
  await expect(producer.sendMany('large', records)).rejects.toMatchObject({
    outcomes: [{ offset: 0 }, { code: 'RECORD_TOO_LARGE', mayHaveBeenWritten: false }, { offset: 1 }],
  });
});

test('a deleted topic is reported, and its successor is used', async () => {
  const producer = await producerFor({ name: 'again' });
  await producer.send({ topic: 'again', value: 'old' });
  await admin.deleteTopic('again');
  await expect(producer.send({ topic: 'again' })).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC' });
  await admin.createTopic({ name: 'again' });
  await producer.send({ topic: 'again', value: 'new' });
  expect(await readAll('again')).toEqual([['new']]);
});

test.each([
  ['closes', 'await producer.close();'],
  ['forgets to close', ''],
])('a program that %s delivers its records and exits', async (name, ending) => {
  const topic = name.replaceAll(' ', '-');
  await admin.createTopic({ name: topic });
  const program = `
    import { Producer } from '@tailrace/producer';
    const producer = new Producer({ brokers: '${cluster.brokers[0]}', lingerMs: 50 });
    producer.send({ topic: '${topic}', value: 'sent' });
    ${ending}`;
  await runProgram(program);
  expect(await readAll(topic)).toEqual([['sent']]);
});
