import { decodeProduceReply, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { buildBatch } from '@tailrace/records';
import { expect, test } from 'vitest';
import { GROUPS_ID, GroupCluster, idOf } from './groups.fixture.js';

const at = (offset, partitions = [0, 1]) =>
  Object.fromEntries(partitions.map((each) => [`orders/${each}`, offset]));
const reset = (offset, partition = 0, topic = 'orders') => ({
  partitions: [{ topicId: idOf(topic), partition, position: { offset } }],
});

async function withMember(options = {}) {
  const cluster = await GroupCluster.start({ topics: { orders: 2 }, ...options });
  return { cluster, a: await cluster.join('a') };
}

test('a member commits to a partition until it has let go, and never again under that grant', async () => {
  const { cluster, a } = await withMember();
  const first = a.grants;
  const b = await cluster.join('b');
  await a.beat();
  expect(await a.commit(1, first)).toEqual(['ok', 'ok']);
  expect(await b.commit(9, first)).toEqual(['PARTITION_REVOKED', 'PARTITION_REVOKED']);
  await cluster.settle([a, b]);
  expect(await a.commit(2, first)).toEqual(['ok', 'PARTITION_REVOKED']);

  await b.beat({ leave: true });
  await cluster.settle([a]);
  expect(a.grants).toHaveLength(2);
  expect(await a.commit(3, first)).toEqual(['ok', 'PARTITION_REVOKED']);
  expect(await cluster.committed()).toEqual({ 'orders/0': 3, 'orders/1': 1 });
});

test('a member that has been removed cannot commit', async () => {
  const { cluster, a } = await withMember();
  await a.commit(1);
  await cluster.wait(7000);
  expect(await a.commit(2)).toEqual(['PARTITION_REVOKED', 'PARTITION_REVOKED']);
  expect(await cluster.committed()).toEqual(at(1));
});

test('a late commit undoes no later one, even across a failover', async () => {
  const { cluster, a } = await withMember({ size: 3 });
  await a.commit(20, a.grants.slice(0, 1), 2);
  await cluster.elect(2);
  expect(await a.commit(10, a.grants, 1)).toEqual(['ok', 'ok']);
  expect(await cluster.committed()).toEqual({ 'orders/0': 20, 'orders/1': 10 });
  await a.commit(0, a.grants, 3);
  expect(await cluster.committed()).toEqual(at(0));
});

test('an operator resets or forgets a group only while it has no live member', async () => {
  const { cluster, a } = await withMember();
  await expect(cluster.call('groupCommit', reset(5))).rejects.toMatchObject({ code: 'GROUP_NOT_EMPTY' });
  await expect(cluster.call('groupForget')).rejects.toMatchObject({ code: 'GROUP_NOT_EMPTY' });
  await a.beat({ leave: true });
  await cluster.call('groupCommit', reset(5));
  expect(await cluster.committed()).toEqual(at(5, [0]));
  expect([await cluster.call('groupForget'), await cluster.call('groupForget')]).toEqual([
    { deleted: true },
    { deleted: false },
  ]);
  expect((await cluster.join('b')).grants.map(({ committed }) => committed)).toEqual([undefined, undefined]);
});

test('a reset names a partition that exists, and an offset of 0 or more', async () => {
  const cluster = await GroupCluster.start();
  const failureOf = async (request) =>
    (await cluster.call('groupCommit', request)).partitions[0].failure.message;
  expect(await failureOf(reset(1, 4))).toContain('no partition 4');
  expect(await failureOf(reset(1, 0, 'other'))).toContain('no topic');
  await expect(failureOf(reset(-1))).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  expect(await cluster.logEnd()).toBe(0);
});

test('offsets outlast metadata that lacks their topic, and go only with its deletion', async () => {
  const { cluster, a } = await withMember();
  await a.commit(4);
  cluster.topics = {};
  await cluster.publish({ snapshot: true });
  await cluster.settle([a]);
  cluster.topics = { orders: 2 };
  await cluster.publish();
  await cluster.settle([a]);
  expect(a.grants.map(({ committed }) => committed.offset)).toEqual([4, 4]);

  cluster.topics = {};
  await cluster.publish({ deletedTopicIds: [idOf('orders')] });
  expect(await a.commit(5)).toEqual(['PARTITION_REVOKED', 'PARTITION_REVOKED']);
  await a.beat({ leave: true });
  await expect(cluster.committed()).rejects.toMatchObject({ code: 'UNKNOWN_GROUP' });
});

test('a topic of the same name does not inherit the offsets of a deleted one', async () => {
  const { cluster, a } = await withMember();
  await a.commit(4);
  const topics = [{ id: idOf('again'), name: 'orders', partitionCount: 1 }];
  await cluster.publish({ deletedTopicIds: [idOf('orders')], topics });
  await cluster.settle([a]);
  expect(a.grants).toMatchObject([{ topicId: idOf('again'), committed: undefined, addedLater: true }]);
});

test('clients cannot produce to the internal topic', async () => {
  const cluster = await GroupCluster.start();
  const { connection } = await cluster.brokers[1].connect();
  const entries = [{ topicId: GROUPS_ID, partition: 0, leaderEpoch: 1, batch: buildBatch([{ key: 'k' }]) }];
  const reply = await cluster.run(
    connection.request(FrameType.produce, encodeProduceRequest({ acks: 'all', entries })),
  );
  expect(decodeProduceReply(reply)[0].error.message).toBe('Only brokers write to __groups.');
});
