import { expect, test } from 'vitest';
import { connect as connectAsKafka } from '../kafka/session.fixture.js';
import { Trio } from '../replication/trio.fixture.js';
import { batchOf, LIMITS, ShardRig } from './shard.fixture.js';

const KIB = 1024;
/** Memory for 32 commits. */
const limits = { ...LIMITS, chunkBytes: 256 * KIB, bufferBytes: 8192 * KIB, writeAheadBytes: Infinity };
const batch = batchOf(16_000);

/** Makes the disk slow, and counts the journal's commits. */
function slowDown({ machine: { drive } }) {
  const commits = { count: 0 };
  drive.latencyMs = 500;
  // An action runs only once, so the counting is done by a match that never succeeds.
  drive.when(({ operation, path }) => {
    if (operation === 'write' && path.endsWith('.journal')) commits.count++;
    return false;
  }, expect.unreachable);
  return commits;
}

async function flood(rig, options) {
  const sent = [];
  for (let count = 0; count < 3; count++)
    sent.push((await rig.connect()).produce(Array(150).fill(batch), options));
  await rig.simulation.runFor(2000);
  return sent;
}

test('a light producer of either protocol passes heavy ones, with all the requests that it has sent', async () => {
  const rig = await ShardRig.start(undefined, { limits });
  const ours = await rig.connect();
  const kafka = await connectAsKafka(rig);
  const commits = slowDown(rig);
  // The store learns of the slowness from a commit.
  await rig.run(ours.produce([batch]));
  const heavy = await flood(rig, { partition: 1 });

  const before = commits.count;
  for (let count = 0; count < 5; count++) kafka.produce(batch);
  await rig.run(Promise.all(Array.from({ length: 5 }, () => ours.produce([batch]))));
  while (kafka.replies.length < 5) await rig.simulation.runFor(10);
  expect(commits.count - before).toBeLessThanOrEqual(4);

  expect(new Set((await rig.run(Promise.all(heavy))).flat()).size).toBe(450);
  // Full commits, so that holding the heavy ones back has cost the disk little.
  expect(commits.count).toBeGreaterThanOrEqual((450 * batch.length) / limits.chunkBytes);
  expect(commits.count).toBeLessThan(40);
});

test('replication is not held back as a heavy client is', async () => {
  const trio = await Trio.start({}, {}, { limits });
  const { produce } = await trio.brokers[1].connect();
  const follower = trio.brokers[2];
  slowDown(follower);
  await follower.run(produce([batch]));
  void produce(Array(300).fill(batch));
  await trio.simulation.runFor(1000);
  expect(follower.shard.budget.usedBytes).toBe(0);
});
