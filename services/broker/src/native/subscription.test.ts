import { expect, test } from 'vitest';
import { batchOf, ShardRig, TOPIC_ID, topicUpdate } from '../shard/shard.fixture.js';

const BATCH = batchOf(1000);
const batches = (count) => Array.from({ length: count }, () => BATCH);

async function withBacklog(counts, update) {
  const rig = await ShardRig.start(update);
  const client = await rig.connect();
  for (const [partition, count] of counts.entries())
    await rig.run(client.produce(batches(count), { partition }));
  /** What arrives in this time: for each frame, each entry as `stream:from-to` or `stream:CODE`. */
  const received = async (durationMs = 50) => {
    await rig.simulation.runFor(durationMs);
    return client.frames
      .splice(0)
      .map((frame) =>
        frame.map((each) => `${each.streamId}:${each.error?.code ?? `${each.baseOffset}-${each.endOffset}`}`),
      );
  };
  return { rig, ...client, received };
}

test.each([
  ['memory', 0],
  ['segments', 3000],
])('from %s, credit is overdrawn by less than one batch', async (_, ageMs) => {
  const { subscribe, grant, received } = await withBacklog([10]);
  await received(ageMs);
  await subscribe([0]);
  expect(await received()).toEqual([]);
  grant(BATCH.length * 2);
  expect(await received()).toEqual([['0:0-2']]);
  grant(1);
  expect(await received()).toEqual([['0:2-3']]);
  grant(BATCH.length - 1);
  expect(await received()).toEqual([]);
});

test('partitions take turns, within both size limits', async () => {
  const { subscribe, grant, received } = await withBacklog([5, 3]);
  await subscribe([0, 0], { maxBytes: BATCH.length * 3, maxPartitionBytes: BATCH.length * 2 });
  grant(1e6);
  expect(await received()).toEqual([
    ['0:0-2', '1:0-1'],
    ['0:2-4', '1:1-2'],
    ['0:4-5', '1:2-3'],
  ]);
});

test('a batch larger than every limit arrives, alone', async () => {
  const { subscribe, grant, received } = await withBacklog([2, 1]);
  await subscribe([0, 0], { maxBytes: 10, maxPartitionBytes: 10 });
  grant(1e6);
  expect(await received()).toEqual([['0:0-1'], ['1:0-1'], ['0:1-2']]);
});

test('a frame waits for its minimum bytes, or until its oldest batch has waited long enough', async () => {
  const { rig, produce, subscribe, grant, received } = await withBacklog([]);
  await subscribe([0, 0], { minBytes: BATCH.length * 2, maxWaitMs: 500 });
  grant(1e6);
  await rig.run(produce(batches(1)));
  expect(await received(300)).toEqual([]);
  await rig.run(produce(batches(1), { partition: 1 }));
  expect(await received()).toEqual([['0:0-1', '1:0-1']]);

  await rig.run(produce(batches(1)));
  expect(await received(450)).toEqual([]);
  expect(await received(100)).toEqual([['0:1-2']]);
  expect(await received(60_000)).toEqual([]);
});

test('nothing is delivered before it is synced, and a reader past that point waits', async () => {
  const { rig, produce, subscribe, grant, received } = await withBacklog([1, 1]);
  rig.machine.drive.latencyMs = 5000;
  for (const partition of [0, 1]) await rig.run(produce(batches(2), { partition, acks: 'none' }));
  await subscribe([0, 2]);
  grant(1e6);
  expect(await received()).toEqual([['0:0-1']]);
  rig.machine.drive.latencyMs = 1;
  expect((await received(600_000)).flat().sort()).toEqual(['0:1-3', '1:2-3']);
});

test('a run goes on from a segment into memory with no gap', async () => {
  const { rig, produce, subscribe, grant, received } = await withBacklog([50]);
  await received(3000);
  await rig.run(produce(batches(2)));
  await subscribe([3]);
  grant(1e6);
  expect(await received()).toEqual([['0:3-50', '0:50-52']]);
});

test('errors end a stream and need no credit', async () => {
  const { rig, subscribe, received } = await withBacklog([1, 1]);
  await subscribe([2, 0]);
  expect(await received()).toEqual([['0:OFFSET_OUT_OF_RANGE']]);
  await rig.apply({ deletedTopicIds: [TOPIC_ID] });
  expect(await received()).toEqual([['1:NOT_LEADER']]);
});

test('a reader that retention has passed is told so', async () => {
  const { subscribe, grant, received } = await withBacklog(
    [3],
    topicUpdate({ config: { 'retention.ms': '1000' } }),
  );
  await subscribe([1]);
  expect(await received(20_000)).toEqual([]);
  grant(1e6);
  expect(await received()).toEqual([['0:OFFSET_LOST']]);
});

test('a disk that cannot be read fails the stream, not the connection or the broker', async () => {
  const { rig, subscribe, grant, received } = await withBacklog([100, 1]);
  await received(3000);
  rig.machine.drive.fail((call) => call.operation === 'warm' && call.path.endsWith('.log'));
  await subscribe([0, 0]);
  grant(1e6);
  expect((await received()).flat().sort()).toEqual(['0:DISK_FAILED', '1:0-1']);
  expect(rig.logged).toEqual([expect.stringContaining('could not read its log')]);
  expect(rig.failures).toEqual([]);
});

test('a reader that has stopped does not hold up producers', async () => {
  const { rig, subscribe, grant } = await withBacklog([]);
  await subscribe([0]);
  grant(2 ** 32 - 1);
  await rig.simulation.runFor(10);
  rig.clientProcess.pause();
  rig.clientProcess = rig.simulation.machine('other').start();
  const { produce } = await rig.connect();
  for (let round = 0; round < 40; round++)
    expect((await rig.run(produce(batches(100))))[0]).toBe(round * 100);
});

test('limits that could never deliver are refused', async () => {
  const { subscribe } = await withBacklog([]);
  await expect(subscribe([0], { maxBytes: 0 })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});
