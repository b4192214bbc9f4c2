import { Producer } from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { CLIENTS, type Client, JAVA } from './clients.js';
import { Driver, type Received, type Sent } from './driver.js';
import { eventually, readNatively, storedCodec } from './native.js';
import { COMPRESSIBLE, SAMPLES } from './samples.js';

let cluster: Tailrace;
beforeAll(async () => {
  cluster = await startTailrace();
  return cluster.close;
});

/** A new topic with a partition for each codec, and the samples for each partition. */
async function prepare(name: string, limits: Client['cannotRead'] = {}) {
  const codecs = COMPRESSIONS.filter((codec) => !(codec in limits));
  const samples: Sent[] = Object.entries(SAMPLES).flatMap(([name, records]) =>
    name in limits ? [] : records,
  );
  await cluster.admin.createTopic({ name, partitions: codecs.length });
  return codecs.map((codec, partition) => ({
    codec,
    records: samples.map((each) => ({ ...each, partition })),
  }));
}

const inLogOrder = (records: Received[]) =>
  records.toSorted((a, b) => a.partition - b.partition || a.offset - b.offset);

/** Buffers are slow to compare and hard to read in a diff. */
const legible = ({ key, value, headers, ...rest }: Sent) => ({
  ...rest,
  key: key?.toString('latin1') ?? null,
  value: value?.toString('latin1') ?? null,
  headers: headers.map((header) => [header.key, header.value?.toString() ?? null]),
});

async function expectStoredAs(topic: string, plan: Awaited<ReturnType<typeof prepare>>, stored: Received[]) {
  const long = stored.filter(({ key }) => COMPRESSIBLE.some((each) => `${each.key}` === `${key}`));
  const codecs = await Promise.all(long.map((each) => storedCodec(cluster, topic, each)));
  expect(codecs).toEqual(plan.flatMap(({ codec }) => COMPRESSIBLE.map(() => codec)));
}

describe.each(CLIENTS)('$name', { concurrent: true }, (client) => {
  for (const [what, why] of Object.entries(client.cannotWrite ?? {}))
    test.skip(`cannot write ${what}: ${why}`);
  for (const [what, why] of Object.entries(client.cannotRead ?? {})) test.skip(`cannot read ${what}: ${why}`);

  test('writes records that our consumer reads identically, in each codec', async (context) => {
    const topic = `from-${client.name}`;
    const plan = await prepare(topic, client.cannotWrite);
    const driver = await Driver.start(client, cluster.address, context);
    const startedAt = Date.now();
    for (const { codec, records } of plan) {
      expect(await driver.produce(topic, records, codec)).toEqual(records.map(() => null));
    }

    const stored = inLogOrder(await readNatively(cluster, topic));
    const timeOfSending = expect.toSatisfy((timestamp) => timestamp >= startedAt && timestamp <= Date.now());
    const expected = plan.flatMap(({ records }) =>
      records.map((record, offset) => ({ timestamp: timeOfSending, offset, ...record })),
    );
    expect(stored.map(legible)).toEqual(expected.map(legible));
    await expectStoredAs(topic, plan, stored);
  });

  test("reads our producer's records identically, in each codec", async (context) => {
    const topic = `to-${client.name}`;
    const plan = await prepare(topic, client.cannotRead);
    const expected: Received[] = [];
    for (const { codec, records } of plan) {
      await using producer = new Producer({ brokers: cluster.address, compression: codec });
      const stamped = records.map((record, offset) => ({ timestamp: 1_650_000_000_000 + offset, ...record }));
      await producer.sendMany(topic, stamped);
      expected.push(...stamped.map((record, offset) => ({ ...record, offset })));
    }
    await expectStoredAs(topic, plan, expected);

    const driver = await Driver.start(client, cluster.address, context);
    const member = await driver.join(topic, topic);
    await eventually(() => expect(member.records.length).toBe(expected.length));
    expect(inLogOrder(member.records).map(legible)).toEqual(expected.map(legible));
    expect(member.errors).toEqual([]);
  });
});

test("a key goes to the same partition from our producer and Java's", async (context) => {
  const keys = fc.sample(fc.uint8Array({ maxLength: 40, size: 'max' }), { seed: 1, numRuns: 500 });
  const records = [[], ...keys].map((key, index) => ({
    key: Buffer.from(key),
    value: Buffer.from(`${index}`),
    headers: [],
  }));
  const driver = await Driver.start(JAVA, cluster.address, context);
  await using producer = new Producer({ brokers: cluster.address });

  for (const partitions of [7, 16]) {
    const name = `keys-${partitions}`;
    await cluster.admin.createTopic({ name, partitions });
    await driver.produce(name, records);
    const fromJava = (await readNatively(cluster, name)).sort((a, b) => Number(a.value) - Number(b.value));
    const ours = [...(await producer.sendMany(name, records))].map(({ partition }) => partition);
    expect(fromJava.map(({ partition }) => partition)).toEqual(ours);
    expect(new Set(ours).size).toBe(partitions);
  }
});
