import { setImmediate as nextTurn } from 'node:timers/promises';
import { BatchField, batchChecksum } from '@tailrace/records';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { batchOf, errorOf, produceRequest, type Rig, startRig } from './data.fixture.js';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ autoCreateTopics: true });
});
afterAll(() => rig.close());

test('others have turns while a small request takes long to decompress', async () => {
  const name = await rig.topic();
  const records = Buffer.from(batchOf([Buffer.alloc(2 ** 23)], { compression: 'gzip' }));
  records.writeBigInt64BE(-1n, BatchField.maxTimestamp);
  records.writeUInt32BE(batchChecksum(records), BatchField.crc);
  const partitionData = Array(40).fill({ index: 0, records });
  const other = await rig.connect();

  const reply = rig.client.call(
    'Produce',
    { acks: 1, timeoutMs: 0, topicData: [{ name, partitionData }] },
    12,
  );
  while (!(await Promise.race([reply, nextTurn()])))
    other.send('Produce', produceRequest(name, batchOf(['a']), { acks: 0 }), 12);
  const offsets = (await reply).responses[0].partitionResponses.map(({ baseOffset }) => baseOffset);
  expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
  expect(offsets.at(-1) - offsets[0]).toBeGreaterThanOrEqual(partitionData.length);
});

test('a Metadata request that would create too many topics creates none', async () => {
  const topics = Array.from({ length: 10_001 }, (_, index) => ({ name: `name-${index}` }));
  const reply = await rig.client.call('Metadata', { topics, allowAutoTopicCreation: true });
  expect(new Set(reply.topics.map(errorOf))).toEqual(new Set(['INVALID_REQUEST']));
  const all = await rig.client.call('Metadata', { topics: null });
  expect(all.topics.filter(({ name }) => name.startsWith('name-'))).toEqual([]);
});

test('a request may list more entries as the cluster gains partitions, and past that loses its connection', async () => {
  const partitions = Array.from({ length: 101_000 }, (_, index) => index);
  const ask = async () =>
    (await rig.connect()).call('DescribeLogDirs', { topics: [{ topic: 'none', partitions }] });
  await expect(ask()).rejects.toThrow('The connection closed.');
  await rig.topic({ partitions: 250 });
  expect(await ask()).toHaveProperty('results');
});
