import { Admin } from '@tailrace/admin';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { consumerOf, offsetsOf, outcomeOf, range, readToEnd, write } from '../consumer/topics.fixture.js';

const COMPACT = { 'cleanup.policy': 'compact', 'max.compaction.lag.ms': '100ms', 'delete.retention.ms': '0' };
const at = { topic: 'holes', partition: 0 };
const keyed = (...keys) => keys.map((key) => ({ key, value: 'value' }));

let cluster: Cluster;
let admin: Admin;

/** Offsets 0 to 39, of which 1 (without a key), 12 and 30 are left. Each is followed in its batch by some that are not. */
beforeAll(async () => {
  cluster = await startCluster();
  admin = new Admin({ brokers: cluster.brokers });
  await admin.createTopic({ name: 'holes' });
  const keys = { 1: null, 12: 'kept', 30: 'also kept' };
  const records = range(0, 40).map((offset) => ({
    key: offset in keys ? keys[offset] : 'deleted',
    value: offset === 39 ? null : 'value',
    timestamp: 1000 + offset,
  }));
  const groups = range(0, 10).map((index) => records.slice(4 * index, 4 * index + 4));
  await write(cluster, 'holes', groups, { compression: 'gzip' });
  await admin.alterTopic('holes', { config: COMPACT });
});

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

async function compacted() {
  const read = async () => offsetsOf(await readToEnd(consumerOf(cluster, 'holes', { from: 'earliest' })));
  await vi.waitFor(async () => expect(await read()).toEqual([1, 12, 30]), { timeout: 30_000, interval: 200 });
}

test.each([1, 100])('a reader of %i at a time passes every hole, and ends at the end', async (maxRecords) => {
  await compacted();
  const consumer = consumerOf(cluster, 'holes', { from: 'earliest', maxRecords });
  expect(offsetsOf(await readToEnd(consumer))).toEqual([1, 12, 30]);
  expect(await consumer.position(at)).toBe(40);
});

test.each([
  ['batches', (consumer) => outcomeOf(consumer.batches())],
  ['records', (consumer) => outcomeOf(consumer.records())],
  ['run', (consumer) => consumer.run(() => {}, { concurrency: 4 })],
  [
    'manual',
    (consumer) =>
      outcomeOf(consumer.batches({ untilEnd: true, commit: 'manual' })).then(() => consumer.commit()),
  ],
])("a group's commit passes the last hole, so that its lag reaches 0: %s", async (group, read) => {
  await compacted();
  const consumer = consumerOf(cluster, 'holes', { group, maxRecords: 1 });
  const reading = read(consumer);
  const caughtUp = { lag: 0, lagMs: 0, partitions: [{ committedOffset: 40 }] };
  await vi.waitFor(async () => expect(await admin.describeGroup(group)).toMatchObject(caughtUp), 10_000);
  await consumer.close();
  await reading;
});

test('a loop that is to stop in a hole gives nothing from behind it', async () => {
  await compacted();
  const consumer = consumerOf(cluster, 'holes');
  const { records } = await outcomeOf(consumer.batches({ until: [{ ...at, offset: 29 }] }));
  expect(offsetsOf(records)).toEqual([1, 12]);
  expect(offsetsOf(await readToEnd(consumer))).toEqual([30]);
});

test('a seek to any offset or time gives the records that are left from there', async () => {
  await compacted();
  const consumer = consumerOf(cluster, 'holes');
  for (const offset of range(0, 41)) {
    for (const to of [{ offset }, { timestamp: 1000 + offset }]) {
      await consumer.seek(at, to);
      expect(offsetsOf(await readToEnd(consumer))).toEqual([1, 12, 30].filter((left) => left >= offset));
    }
  }
});

test('a producer that has not heard of the policy is told why its record is refused, and goes on', async () => {
  const topic = 'keys';
  await admin.createTopic({ name: topic });
  await using producer = new Producer({ brokers: cluster.brokers });
  await producer.sendMany(topic, keyed('a'));
  await admin.alterTopic(topic, { config: COMPACT });
  await expect(producer.send({ topic, value: 'x'.repeat(5000) })).rejects.toMatchObject({
    code: 'INVALID_BATCH',
    message: expect.stringContaining('has no key, and keys is compacted'),
  });
  await producer.sendMany(topic, keyed('b'));
  const records = await readToEnd(consumerOf(cluster, topic, { from: 'earliest' }));
  expect(records.map(({ key }) => String(key))).toEqual(['a', 'b']);
});
