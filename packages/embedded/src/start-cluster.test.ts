import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Admin } from '@tailrace/admin';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { parseAddress } from '@tailrace/platform';
import { pino } from 'pino';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { startCluster } from './start-cluster.js';

let folder = '';

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tailrace-test-'));
  vi.stubEnv('TMPDIR', folder);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true, force: true });
});

async function withAdmin(cluster, use) {
  await using admin = new Admin({ brokers: cluster.brokers, admin: cluster.admin });
  return await use(admin);
}

const shardAddresses = (cluster) =>
  withAdmin(cluster, async (admin) => {
    const { brokers } = await admin.describeCluster();
    return brokers.filter(({ live }) => live).map(({ shards }) => shards.map(({ address }) => address));
  });

test('a temporary cluster has its topics, and leaves nothing behind', async () => {
  const cluster = await startCluster({ topics: ['plain', { name: 'wide', partitions: 4 }] });
  expect(await withAdmin(cluster, (admin) => admin.listTopics())).toMatchObject([
    { name: 'plain', partitionCount: 1 },
    { name: 'wide', partitionCount: 4 },
  ]);
  expect(readdirSync(folder)).toHaveLength(1);

  await Promise.all([cluster.close(), cluster[Symbol.asyncDispose](), cluster.stopped]);
  expect(readdirSync(folder)).toEqual([]);
  await expect(cluster.startBroker(1)).rejects.toMatchObject({ code: 'CLOSED' });
});

test('a stopped broker comes back on the same ports', async () => {
  await using cluster = await startCluster({ size: 2, shards: 2 });
  const before = await shardAddresses(cluster);
  expect(before.map(([first]) => first)).toEqual(cluster.brokers);

  await cluster.stopBroker(2);
  expect(await shardAddresses(cluster)).toEqual([before[0]]);
  await Promise.all([cluster.startBroker(2), cluster.startBroker(2)]);
  expect(await shardAddresses(cluster)).toEqual(before);
  await expect(cluster.stopBroker(3)).rejects.toThrow('Ids run from 1 to 2');
});

test('a start that fails removes its folder', async () => {
  await using first = await startCluster();
  const held = readdirSync(folder);
  const inUse = { code: 'PORT_IN_USE' };
  await expect(startCluster({ port: parseAddress(first.brokers[0]).port })).rejects.toMatchObject(inUse);
  await expect(startCluster({ adminPort: parseAddress(first.admin).port })).rejects.toMatchObject(inUse);
  await expect(startCluster({ topics: ['not a name'] })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  expect(readdirSync(folder)).toEqual(held);
});

test('a data directory keeps its topics and its size, and serves one cluster at a time', async () => {
  const options = { dataDirectory: join(folder, 'data'), storage: SMALL_STORAGE_LIMITS };
  await (
    await startCluster({ ...options, size: 2, topics: [{ name: 'kept', partitions: 2, replicas: 1 }] })
  ).close();
  await expect(startCluster({ ...options, size: 1 })).rejects.toThrow('holds the data of 2 brokers');

  await using cluster = await startCluster({ ...options, topics: ['kept'] });
  const { partitions } = await withAdmin(cluster, (admin) => admin.describeTopic('kept'));
  expect(partitions.map(({ leader }) => leader).sort()).toEqual([1, 2]);
  await expect(startCluster(options)).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
});

test.each([
  { options: { sise: 3 }, message: 'Did you mean "size"?' },
  { options: { security: { user: 'ann' } }, message: 'user and password go together' },
  { options: { security: { tls: { caFile: 'ca.crt' } } }, message: 'needs a ca, a cert and its key' },
  { options: { size: 0 }, message: 'size must be a whole number from 1' },
])('the options $options are refused', async ({ options, message }) => {
  await expect(startCluster(options)).rejects.toThrow(message);
});

test('topics have three replicas at most, an added broker takes its share, and nothing is warned of', async () => {
  const warnings = [];
  const logger = pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line).msg) });
  const cluster = await startCluster({ size: 3, topics: [{ name: 't', partitions: 4 }], logger });
  onTestFinished(() => cluster.close());
  expect(await cluster.addBroker()).toBe(4);
  expect(cluster.brokers).toHaveLength(4);
  await withAdmin(cluster, async (admin) => {
    const shares = async () =>
      (await admin.describeCluster()).brokers.map(({ replicaCount }) => replicaCount);
    await expect.poll(shares, { timeout: 30_000 }).toEqual([3, 3, 3, 3]);
    expect(await admin.createTopic({ name: 'later' })).toMatchObject({ replicaCount: 3 });
  });
  await cluster.stopBroker(1);
  await cluster.startBroker(1);
  await cluster.close();
  expect(warnings).toEqual([]);
});

test('lost metadata fails the start until recovery is asked for', async () => {
  const options = { dataDirectory: join(folder, 'data'), storage: SMALL_STORAGE_LIMITS };
  await (await startCluster({ ...options, size: 2, topics: ['kept'] })).close();
  rmSync(join(options.dataDirectory, 'controller'), { recursive: true });
  await expect(startCluster(options)).rejects.toMatchObject({ code: 'NEEDS_RECOVERY' });

  await using cluster = await startCluster({ ...options, recover: true });
  expect(await withAdmin(cluster, (admin) => admin.listTopics())).toMatchObject([
    { name: 'kept', replicaCount: 2 },
  ]);
});

test('a secured cluster lets in its first user, by password or certificate, and nobody else', async () => {
  await using cluster = await startCluster({
    security: { user: 'ann', password: 'her-secret' },
    topics: ['t'],
  });
  const list = async (options) => {
    await using admin = new Admin({ ...cluster.clientOptions, ...options });
    return await admin.listTopics();
  };
  const certified = async (name) => list({ auth: undefined, tls: await cluster.issueCertificate(name) });
  expect(await list({})).toMatchObject([{ name: 't' }]);
  expect(await certified('ann')).toMatchObject([{ name: 't' }]);
  await expect(certified('bob')).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });
  expect(inspect(cluster, { depth: null })).not.toContain('her-secret');
});
