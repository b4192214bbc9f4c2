import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { serdes } from '@tailrace/serde';
import { afterAll, expect, test } from 'vitest';
import { avroOrder } from './avro.js';

const PATH = [join(import.meta.dirname, '../node_modules/.bin'), process.env.PATH].join(delimiter);
execFileSync('buf', ['generate'], { cwd: import.meta.dirname, env: { ...process.env, PATH } });
const { protobufOrder } = await import('./protobuf.js');

const cluster = await startCluster({ topics: ['protobuf', 'avro'] });
const { brokers } = cluster;
afterAll(() => cluster.close());

const records = [
  ...Array.from({ length: 500 }, (_, cents) => ({
    key: `u${cents}`,
    value: { id: `é${cents}`, cents, items: ['tea', 'jam'].slice(cents % 3) },
  })),
  { key: 'u1', value: null },
];

test.each([
  { topic: 'protobuf', value: protobufOrder },
  { topic: 'avro', value: avroOrder },
])('$topic records go through a cluster, and bad ones are named', async ({ topic, value }) => {
  const serde = { key: serdes.string, value };
  await using producer = new Producer({ brokers, serde });
  await expect(producer.send({ topic, value: { id: 'a', cents: 0.5, items: [] } })).rejects.toThrow(
    'Its value cannot be encoded',
  );
  await pipeline(Readable.from(records), producer.stream({ topic }));

  await using consumer = new Consumer({ brokers, topics: [topic], serde });
  async function readToEnd() {
    const read = [];
    for await (const batch of consumer.batches({ untilEnd: true })) read.push(...batch);
    return read;
  }
  expect(await readToEnd()).toMatchObject(records);

  await using stranger = new Producer({ brokers });
  const receipt = await stranger.send({ topic, value: Buffer.from([0x0a, 0x7f]) });
  await expect(readToEnd()).rejects.toMatchObject({ code: 'UNDECODABLE_RECORD', ...receipt });
});
