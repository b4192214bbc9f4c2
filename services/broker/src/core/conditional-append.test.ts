import { expect, test } from 'vitest';
import { batchOf } from '../shard/shard.fixture.js';
import { TransactionCluster } from '../transactions/transactions.fixture.js';

async function append(cluster, expectedOffset, { producerId = 1, baseSequence = 0, ...options } = {}) {
  const batch = batchOf(10, { producerId, baseSequence });
  const { error, baseOffset } = await cluster.sendBatch(0, batch, { expectedOffset, ...options });
  return error ? [error.code, baseOffset] : baseOffset;
}

test('a batch is appended only at the offset that it expects, and a refusal uses up no sequence number', async () => {
  const cluster = await TransactionCluster.start();
  expect(await cluster.run(append(cluster, 1))).toEqual(['OFFSET_CONFLICT', 0]);
  expect(await cluster.run(append(cluster, 0))).toBe(0);
  expect(await cluster.run(append(cluster, 0, { baseSequence: 1 }))).toEqual(['OFFSET_CONFLICT', 1]);
  expect(await cluster.run(append(cluster, 1, { baseSequence: 1 }))).toBe(1);
  expect(await cluster.run(append(cluster, 2, { acks: 'leader' }))).toEqual(['INVALID_ARGUMENT', -1]);
});

test('a retry of a batch that was stored succeeds, after other records and under a new leader', async () => {
  const cluster = await TransactionCluster.start();
  await cluster.run(append(cluster, 0));
  await cluster.run(append(cluster, 1, { producerId: 2 }));
  await cluster.elect(cluster.orders[0], 3);
  expect([await cluster.run(append(cluster, 0)), await cluster.ends(0)]).toEqual([0, [2, 2]]);
});

test('a refusal never names an end that is then lost', async () => {
  const cluster = await TransactionCluster.start();
  cluster.cutOff(1);
  const racers = Promise.all([append(cluster, 0), append(cluster, 0, { producerId: 2 })]);
  expect(await cluster.outcomeAfter(1000, racers)).toBe('waiting');
  await cluster.elect(cluster.orders[0], 2, [2, 3]);
  await cluster.publish();
  expect(await cluster.run(racers)).toEqual([
    ['NOT_LEADER', -1],
    ['NOT_LEADER', -1],
  ]);
  expect(await cluster.run(append(cluster, 0, { producerId: 2 }))).toBe(0);
});

test('a leader that has been replaced does not refuse from its own stale end', async () => {
  const cluster = await TransactionCluster.start();
  const stale = { ...cluster.orders[0] };
  cluster.cutOff(1);
  await cluster.elect(cluster.orders[0], 2, [2, 3]);
  await cluster.run(append(cluster, 0));
  expect(await cluster.outcomeAfter(1000, append(cluster, 1, { producerId: 2, at: stale }))).toBe('waiting');
});
