// Fills the topics of a set. Each has a partition on either broker, so both directories get everything.
import { readFileSync, writeFileSync } from 'node:fs';
import { nodePlatform } from '@tailrace/platform/node';
import { Producer } from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import { StoppedDirectory } from '@tailrace/storage/offline';
import { expect } from 'vitest';
import { eventually } from '../../support/eventually.js';
import { filesUnder } from '../sets.fixture.js';
import { FIRST_TIMESTAMP, readTopic } from '../survey.fixture.js';

const SMALL_SEGMENTS = { 'segment.bytes': '1KiB' };

export async function createSplitTopic({ admin }, name, config = {}) {
  await admin.createTopic({ name, partitions: 2, replicas: 1, config });
  const { partitions } = await admin.describeTopic(name);
  expect(partitions.map(({ leader }) => leader).sort()).toEqual([1, 2]);
}

/** One batch for each call of `recordsOf`, to each partition. */
async function fill({ brokers }, topic, batchCount, recordsOf, { partitions = [0, 1], ...options } = {}) {
  await using producer = new Producer({ brokers, compression: 'none', ...options });
  for (let index = 0; index < batchCount; index++) {
    const timestamp = FIRST_TIMESTAMP + 1000 * index;
    const records = [recordsOf(index)].flat().map((record) => ({ ...record, timestamp }));
    await Promise.all(partitions.map((partition) => producer.sendMany(topic, records, { partition })));
  }
}

const padded = (text, length) => `${text}`.padEnd(length, '.');

/** Compaction checkpoints what it is about to rewrite, which would empty the journal. So these come before a restart. */
export async function writeUpdates(world) {
  await createSplitTopic(world, 'compacted', SMALL_SEGMENTS);
  const updateAt = (index) =>
    index === 12 ? { key: 'deleted', value: null } : { key: `k${index % 3}`, value: padded(index, 200) };
  await fill(world, 'compacted', 1, () => ['once', 'deleted'].map((key) => ({ key, value: key })));
  await fill(world, 'compacted', 24, updateAt);
}

/** Ends with broker 2 cutting its log, as the first thing in its last run. */
export async function writeTruncation(world) {
  const { admin, host } = world;
  const write = (value) => fill(world, 'truncated', 2, () => ({ value }), { partitions: [0] });
  await admin.createTopic({ name: 'truncated' });
  await write('kept');
  await host.call('stopBroker', 1);
  await write('lost');
  await host.call('stopBroker', 2);
  await host.call('startBroker', 1);
  const elect = () => admin.electLeader({ topic: 'truncated', partition: 0 }, { acceptDataLoss: true });
  await eventually(async () => expect(await elect()).toMatchObject({ leader: 1 }));
  await write('after');
  await host.call('startBroker', 2);
}

export async function writeRepair(world) {
  const { host, set } = world;
  await createSplitTopic(world, 'repaired');
  await fill(world, 'repaired', 3, (index) => ({ value: `value ${index}` }));
  await host.call('stopBroker', 1);
  const path = filesUnder(set.broker(1)).find((file) => /\/repaired-[^/]+\/\d+\.log$/.test(file));
  const segment = readFileSync(path);
  segment[segment.indexOf('value 1')] ^= 1;
  writeFileSync(path, segment);
  const directory = await StoppedDirectory.open({ platform: nodePlatform, path: set.broker(1) });
  await directory.repair({ acceptsLoss: true, report() {}, isReplicated: () => false });
  await directory.close();
  await host.call('startBroker', 1);
}

export async function writeLogs(world) {
  const { admin, brokers } = world;
  await createSplitTopic(world, 'codecs');
  for (const compression of COMPRESSIONS) {
    const records = [
      { key: compression, value: padded('é', 600), headers: { codec: compression, empty: '' } },
      { key: null, value: '' },
      { key: '', value: null },
    ];
    await fill(world, 'codecs', 1, () => records, { compression });
  }

  // Its batches are large enough to be written ahead, and to be indexed.
  await admin.createTopic({ name: 'replicated', partitions: 2, config: { 'segment.bytes': '100KiB' } });
  await fill(world, 'replicated', 25, (index) => ({ key: `k${index}`, value: padded(index, 9000) }));
  await admin.alterTopic('replicated', { config: { 'retention.ms': '30d', 'max.message.bytes': '64KiB' } });
  await admin.deleteRecords({ topic: 'replicated', partition: 0, beforeOffset: 3 });

  await createSplitTopic(world, 'trimmed', { ...SMALL_SEGMENTS, 'retention.bytes': '2KiB' });
  await fill(world, 'trimmed', 24, (index) => ({ value: padded(index, 200) }));

  const compacts = { 'cleanup.policy': 'compact', 'min.cleanable.dirty.ratio': '0' };
  await admin.alterTopic('compacted', { config: compacts });

  await eventually(async () => {
    for (const { startOffset } of await admin.listOffsets('trimmed')) expect(startOffset).toBeGreaterThan(8);
    for (const records of await readTopic({ brokers }, 'compacted')) expect(records.length).toBeLessThan(10);
  });
}
