import { buildBatch } from '@tailrace/records';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { batchesIn, batchOf, errorOf, fetchRequest, offsetsIn, type Rig, startRig } from './data.fixture.js';

const HELD = { maxWaitMs: 600_000 };
const sizedBatch = (valueBytes) => batchOf([Buffer.alloc(valueBytes)]);

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ storage: { tailMs: 20 } });
});
afterAll(() => rig.close());

/** A topic in which every partition has these batches. */
async function filled(partitions, batches, config = {}) {
  const topic = await rig.topic({ partitions, config });
  const indexes = Array.from({ length: partitions }, (_, index) => index);
  await Promise.all(
    indexes.flatMap((index) => batches.map((batch) => rig.client.produce(topic, batch, { index }))),
  );
  return topic;
}

test.each([4, 11, 12])(
  'in v%i, empty and failed partitions have records of length 0, and the stable offset is the end',
  async (version) => {
    const topic = await filled(4, [batchOf(['a', 'b', 'c'])]);
    const partitions = await rig.client.fetch(topic, [1, 3, 4, -1, 0], {
      version,
      isolationLevel: 1,
      ...HELD,
    });
    expect(
      partitions.map((each) => [errorOf(each), each.highWatermark, each.lastStableOffset, offsetsIn(each)]),
    ).toEqual([
      ['NONE', 3, 3, [0, 1, 2]],
      ['NONE', 3, 3, []],
      ['OFFSET_OUT_OF_RANGE', -1, -1, []],
      ['OFFSET_OUT_OF_RANGE', -1, -1, []],
      ['UNKNOWN_TOPIC_OR_PARTITION', -1, -1, []],
    ]);
  },
);

test('topics are found by id, and an unknown one is refused at once', async () => {
  const { topicId } = await rig.client.describe(await filled(1, [batchOf(['a'])]));
  const partitions = [{ partition: 0, fetchOffset: 0, partitionMaxBytes: 1000 }];
  const topics = [topicId, 'f'.repeat(32)].map((id) => ({ topicId: id, partitions }));
  const { responses } = await rig.client.call('Fetch', { minBytes: 1e6, ...HELD, topics });
  expect(
    responses.map(({ topicId, partitions: [first] }) => [topicId, errorOf(first), offsetsIn(first)]),
  ).toEqual([
    [topicId, 'NONE', [0]],
    ['f'.repeat(32), 'UNKNOWN_TOPIC_ID', []],
  ]);
});

test('a topic that is made again under its name is read afresh on the same connection', async () => {
  const name = await filled(1, [batchOf(['old']), batchOf(['old'])]);
  await rig.client.fetch(name, [{ fetchOffset: 0, partitionMaxBytes: 1 }]);
  await rig.client.call('DeleteTopics', { topicNames: [name], timeoutMs: 30_000 }, 5);
  const topics = [{ name, numPartitions: 1, replicationFactor: 1, assignments: [], configs: [] }];
  await rig.client.call('CreateTopics', { topics, timeoutMs: 30_000 });
  await rig.client.produce(name, batchOf(['a', 'b', 'c']));
  expect((await rig.client.fetch(name, [1])).map(offsetsIn)).toEqual([[0, 1, 2]]);
});

describe('limits', () => {
  test.each([
    ['the response', [0, 0], { maxBytes: 0 }],
    ['the partition', [0, 0].map((fetchOffset) => ({ fetchOffset, partitionMaxBytes: 1 })), {}],
  ])('only the first batch may pass the limit of %s', async (_, partitions, limits) => {
    const topic = await filled(2, [sizedBatch(100), sizedBatch(100)]);
    expect((await rig.client.fetch(topic, partitions, limits)).map(offsetsIn)).toEqual([[0], []]);
  });

  test('partitions take turns, though the client always names them in one order', async () => {
    const topic = await filled(3, [sizedBatch(100), sizedBatch(100)]);
    const offsets = [0, 0, 0];
    const served = [];
    while (served.length < 6) {
      const index = (await rig.client.fetch(topic, offsets, { maxBytes: 200 })).findIndex(
        ({ records }) => records.length > 0,
      );
      served.push(index);
      offsets[index]++;
    }
    expect(served).toEqual([0, 1, 2, 0, 1, 2]);
  });

  test('one response crosses segments, more of them than it may keep open', async () => {
    const batches = Array.from({ length: 150 }, (_, index) => batchOf([Buffer.alloc(40_000, index)]));
    const topic = await filled(1, batches, { 'segment.bytes': '50000' });
    await rig.cluster.stopBroker(1);
    await rig.cluster.startBroker(1);
    rig.client = await rig.connect();
    const [{ records }] = await rig.client.fetch(topic, [{ fetchOffset: 0, partitionMaxBytes: 2 ** 30 }]);
    const contentOf = (all) => Buffer.concat(all.map((batch) => batch.subarray(16)));
    expect(batchesIn(records)).toHaveLength(150);
    expect(contentOf(batchesIn(records)).equals(contentOf(batches))).toBe(true);
  });

  test('under any limits, a reader gets every record once, and no response but a lone batch is over them', async () => {
    const sizes = fc.sample(fc.integer({ min: 1, max: 20_000 }), { seed: 1, numRuns: 30 });
    const topic = await filled(3, sizes.map(sizedBatch), { 'segment.bytes': '100000' });
    const limit = fc.integer({ min: 0, max: 300_000 });
    const property = fc.asyncProperty(limit, limit, async (maxBytes, partitionMaxBytes) => {
      const read = [[], [], []];
      while (read.flat().length < 90) {
        const wanted = read.map(({ length }) => ({ fetchOffset: length, partitionMaxBytes }));
        const partitions = await rig.client.fetch(topic, wanted, { maxBytes });
        const over = partitions.filter(({ records }) => records.length > partitionMaxBytes);
        const count = partitions.flatMap(offsetsIn).length;
        expect(count).toBeGreaterThan(0);
        expect(over.flatMap(offsetsIn).length).toBeLessThanOrEqual(1);
        if (count > 1)
          expect(Buffer.concat(partitions.map(({ records }) => records)).length).toBeLessThanOrEqual(
            maxBytes,
          );
        for (const [index, partition] of partitions.entries()) read[index].push(...offsetsIn(partition));
      }
      expect(read).toEqual(Array(3).fill([...sizes.keys()]));
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });
});

describe('waiting', () => {
  test('lasts until the partitions together have the minimum', async () => {
    const topic = await filled(3, []);
    const held = (await rig.connect()).fetch(topic, [0, 0, 0], { minBytes: 2500, ...HELD });
    for (const index of [0, 2, 0]) await rig.client.produce(topic, sizedBatch(1000), { index });
    expect((await held).map(offsetsIn)).toEqual([[0, 1], [], [0]]);
  });

  test('ends with what there is when the time is up', async () => {
    const topic = await filled(1, [batchOf(['a'])]);
    expect((await rig.client.fetch(topic, [0], { minBytes: 1e6, maxWaitMs: 20 })).map(offsetsIn)).toEqual([
      [0],
    ]);
  });

  test('ends when the topic is deleted', async () => {
    const topic = await filled(1, []);
    const held = (await rig.connect()).fetch(topic, [0], HELD);
    await rig.client.call('DeleteTopics', { topicNames: [topic], timeoutMs: 30_000 }, 5);
    expect((await held).map(errorOf)).toEqual(['UNKNOWN_TOPIC_OR_PARTITION']);
  });
});

test('in a session, only changes are named', async () => {
  const topic = await filled(3, [batchOf(['a'])]);
  const client = await rig.connect();
  const fetch = (partitions, rest) => client.call('Fetch', fetchRequest(topic, partitions, rest), 12);
  const newsIn = ({ responses }) =>
    responses.flatMap(({ partitions }) => partitions.map((each) => [each.partitionIndex, offsetsIn(each)]));
  const { sessionId, ...opened } = await fetch([1, 1, 1], { sessionEpoch: 0 });
  expect(newsIn(opened)).toEqual([
    [0, []],
    [1, []],
    [2, []],
  ]);
  expect(newsIn(await fetch([], { sessionId, sessionEpoch: 1 }))).toEqual([]);

  const held = fetch([], {
    sessionId,
    sessionEpoch: 2,
    forgottenTopicsData: [{ topic, partitions: [1] }],
    ...HELD,
  });
  for (const index of [1, 2]) await rig.client.produce(topic, batchOf(['b']), { index });
  expect(newsIn(await held)).toEqual([[2, [1]]]);
  expect(newsIn(await fetch([0, { partition: 2, fetchOffset: 2 }], { sessionId, sessionEpoch: 3 }))).toEqual([
    [0, [0]],
  ]);

  expect(errorOf(await fetch([], { sessionId, sessionEpoch: 3 }))).toBe('INVALID_FETCH_SESSION_EPOCH');
  expect((await fetch([0], { sessionId, sessionEpoch: -1 })).sessionId).toBe(0);
  expect(errorOf(await fetch([], { sessionId, sessionEpoch: 4 }))).toBe('FETCH_SESSION_ID_NOT_FOUND');
});

test('a fetch in a compacted hole gets the next record, whatever its limits', async () => {
  const keyed = (key) => buildBatch([{ key, value: Buffer.alloc(600) }]);
  const config = { 'cleanup.policy': 'compact', 'max.compaction.lag.ms': '100ms', 'segment.bytes': '1024' };
  const topic = await filled(1, ['a', 'a', 'a', 'a', 'b'].map(keyed), config);
  await vi.waitFor(async () => expect(offsetsIn((await rig.client.fetch(topic, [0]))[0])).toEqual([3, 4]), {
    timeout: 30_000,
    interval: 100,
  });
  for (const fetchOffset of [0, 1, 2])
    expect((await rig.client.fetch(topic, [{ fetchOffset, partitionMaxBytes: 1 }])).map(offsetsIn)).toEqual([
      [3],
    ]);
});
