import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { Connection } from '@tailrace/connection';
import { startCluster } from '@tailrace/embedded';
import { parseAddress } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';
import { AdminServiceDefinition, CreateTopicRequest, DataCalls } from '@tailrace/rpc';
import { connectService } from '@tailrace/rpc/grpc';
import { expect, onTestFinished, test } from 'vitest';
import { consumerOf, readToEnd, write } from '../consumer/topics.fixture.js';
import { topic } from '../kafka/admin.fixture.js';
import { WireClient } from '../kafka/wire-client.fixture.js';
import { temporaryFolder } from '../support/processes.js';

const REFUSED = [
  '',
  '.',
  '..',
  '../up',
  'a/b',
  '/abs',
  'a\\b',
  'c:d',
  'a\0b',
  'a\n',
  'a b',
  'é',
  'x'.repeat(250),
];
const ALLOWED = [
  ...[
    'orders',
    'Orders',
    'ORDERS',
    'a.b',
    'a_b',
    '...',
    '.hidden',
    'end.',
    'CON',
    'nul',
    'COM1.log',
    'a',
    'a-0',
  ],
  ...['y', 'z'].map((last) => 'x'.repeat(248) + last),
];
const SAFE_FOLDER = /^[\w-]{1,100}-0\.[0-9a-f]{32}\.\d+$/;

/** Each goes straight to the wire, past whatever a client would check first. */
async function waysToCreate(cluster) {
  const grpc = connectService(AdminServiceDefinition, [cluster.admin]);
  const kafka = await WireClient.connect(cluster.brokers[0]);
  const settings = { platform: nodePlatform, connectTimeoutMs: 5000, requestTimeoutMs: 30_000 };
  const native = await Connection.open(parseAddress(cluster.brokers[0]), settings, {});
  onTestFinished(async () => void (await Promise.all([grpc.close(), kafka.close(), native.close()])));
  const ways = [
    (name) => grpc.createTopic(CreateTopicRequest.fromPartial({ name, partitions: 1 })),
    (name) => kafka.call('CreateTopics', { topics: [topic(name)] }),
    (name) => kafka.call('Metadata', { topics: [{ name }], allowAutoTopicCreation: true }),
    (name) => native.call(DataCalls.metadata, { topics: [name], createMissing: true }),
  ];
  return { ways, native };
}

test('no topic name or id escapes the data directory, or shares a folder with another', async () => {
  const root = temporaryFolder();
  const dataDirectory = join(root, 'data');
  await using cluster = await startCluster({
    dataDirectory,
    autoCreateTopics: true,
    storage: SMALL_STORAGE_LIMITS,
  });
  await using admin = new Admin({ brokers: cluster.brokers });
  const listed = async () => (await admin.listTopics()).map(({ name }) => name).sort();
  const { ways, native } = await waysToCreate(cluster);

  for (const create of ways) await Promise.allSettled(REFUSED.map(create));
  expect(await listed()).toEqual([]);
  const request = { topicId: '../../escape', partition: 0, leaderEpoch: 0, offset: 0 };
  await expect(native.call(DataCalls.verify, request)).rejects.toMatchObject({ code: 'NOT_LEADER' });

  for (const [index, name] of ALLOWED.entries()) await ways[index % ways.length](name);
  expect(await listed()).toEqual(ALLOWED.toSorted());
  await Promise.all(ALLOWED.map((name) => write(cluster, name, [[{ partition: 0, value: name }]])));
  await cluster.stopBroker(1);
  await cluster.startBroker(1);
  const records = await readToEnd(consumerOf(cluster, '', { topics: ALLOWED }));
  expect(records.map((record) => [record.topic, `${record.value}`]).sort()).toEqual(
    ALLOWED.map((name) => [name, name]).sort(),
  );

  const folders = readdirSync(join(dataDirectory, 'broker-1/shard-0/logs'));
  expect(folders.filter((name) => !SAFE_FOLDER.test(name))).toEqual([]);
  expect(new Set(folders.map((name) => name.toLowerCase())).size).toBe(ALLOWED.length);
  expect(readdirSync(root, { recursive: true }).filter((name) => /\d{20}\.log$/.test(name))).toHaveLength(
    ALLOWED.length,
  );
  expect(readdirSync(root)).toEqual(['data']);
});
