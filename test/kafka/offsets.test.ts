import { buildBatch } from '@tailrace/records';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { errorOf, offsetsIn, type Rig, startRig } from './data.fixture.js';

const timed = (...timestamps) =>
  buildBatch(
    timestamps.map((timestamp) => ({ value: 'v', timestamp })),
    { compression: 'lz4' },
  );

let rig: Rig;
let topic: string;
/** Offsets 0 to 2 are of the first, and 3 to 5 of the second. */
const epochs = [];

beforeAll(async () => {
  rig = await startRig();
  topic = await rig.topic();
  for (const batch of [timed(10, 90, 20), timed(70, 70, 30)]) {
    await rig.cluster.stopBroker(1);
    await rig.cluster.startBroker(1);
    rig.client = await rig.connect();
    await rig.client.produce(topic, batch);
    epochs.push((await rig.client.describe(topic)).partitions[0].leaderEpoch);
  }
});
afterAll(() => rig.close());

test.each([
  ['the latest', -1, [6, -1, 1]],
  ['the earliest', -2, [0, -1, 0]],
  ['the greatest timestamp', -3, [1, 90, 0]],
  ['the earliest local', -4, [0, -1, 0]],
  ['the latest tiered', -5, [-1, -1]],
  ['a time', 15, [1, 90, 0]],
  ['a time after the last', 91, [-1, -1]],
])('ListOffsets finds %s', async (_, asked, [offset, timestamp, term]) => {
  const leaderEpoch = epochs[term] ?? -1;
  expect(await rig.client.offsetAt(topic, asked)).toMatchObject({
    errorCode: 0,
    offset,
    timestamp,
    leaderEpoch,
  });
});

test('ListOffsets refuses what its version lacks, and a partition that is named twice', async () => {
  expect(errorOf(await rig.client.offsetAt(topic, -3, { version: 6 }))).toBe('UNSUPPORTED_VERSION');
  const topics = Array(2).fill({ name: topic, partitions: [{ partitionIndex: 0, timestamp: -1 }] });
  const response = await rig.client.call('ListOffsets', { replicaId: -1, topics });
  expect(errorOf(response.topics[0].partitions[0])).toBe('INVALID_REQUEST');
});

test('deleted records are neither found nor fetched', async () => {
  const own = await rig.topic();
  expect((await rig.client.offsetAt(own, -3)).offset).toBe(-1);
  await rig.client.produce(own, timed(9000, 20, 70, 70, 30));
  await rig.client.call('DeleteRecords', {
    timeoutMs: 30_000,
    topics: [{ name: own, partitions: [{ partitionIndex: 0, offset: 1 }] }],
  });
  expect(await rig.client.offsetAt(own, -3)).toMatchObject({ offset: 2, timestamp: 70 });
  expect((await rig.client.offsetAt(own, -2)).offset).toBe(1);
  expect((await rig.client.fetch(own, [0])).map(errorOf)).toEqual(['OFFSET_OUT_OF_RANGE']);
});

async function endOf(leaderEpoch, currentLeaderEpoch = -1) {
  const topics = [{ topic, partitions: [{ partition: 0, leaderEpoch, currentLeaderEpoch }] }];
  return (await rig.client.call('OffsetForLeaderEpoch', { topics })).topics[0].partitions[0];
}

test('an epoch ends where the next one starts', async () => {
  const [first, second] = epochs;
  const ends = await Promise.all(
    [first - 1, first, second - 1, second, second + 1, -1].map((epoch) => endOf(epoch)),
  );
  expect(ends.map(({ leaderEpoch, endOffset }) => [leaderEpoch, endOffset])).toEqual([
    [first - 1, 0],
    [first, 3],
    [first, 3],
    [second, 6],
    [-1, -1],
    [-1, -1],
  ]);
});

test.each([
  [-1, 'FENCED_LEADER_EPOCH'],
  [0, 'NONE'],
  [1, 'UNKNOWN_LEADER_EPOCH'],
])('a leader epoch that is off by %i gives %s', async (difference, name) => {
  const currentLeaderEpoch = epochs[1] + difference;
  const results = [
    await rig.client.offsetAt(topic, -1, { currentLeaderEpoch }),
    ...(await rig.client.fetch(topic, [{ fetchOffset: 0, currentLeaderEpoch }])),
    await endOf(epochs[0], currentLeaderEpoch),
  ];
  expect(results.map(errorOf)).toEqual([name, name, name]);
});

test('a fetch from past the end of its last epoch is told where the logs part', async () => {
  const [parted] = await rig.client.fetch(topic, [{ fetchOffset: 4, lastFetchedEpoch: epochs[0] }]);
  expect([parted.divergingEpoch, offsetsIn(parted)]).toEqual([{ epoch: epochs[0], endOffset: 3 }, []]);
  expect(
    (await rig.client.fetch(topic, [{ fetchOffset: 3, lastFetchedEpoch: epochs[0] }])).map(offsetsIn),
  ).toEqual([[3, 4, 5]]);
});
