import { afterAll, beforeAll, expect, test } from 'vitest';
import { batchOf, dataClient, errorOf, type Rig, startRig } from './data.fixture.js';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ shards: 2, autoCreateTopics: true, topics: [{ name: 'orders', partitions: 2 }] });
});
afterAll(() => rig.close());

const namesIn = ({ topics }) => topics.map(({ name }) => name);

test('each shard is a node that serves the partitions which it is said to lead, and points to the other', async () => {
  const { brokers, controllerId, clusterId, topics } = await rig.client.call('Metadata', {
    topics: [{ name: 'orders' }],
  });
  expect(brokers.map(({ nodeId }) => nodeId)).toEqual([1, 1_000_001]);
  expect(controllerId).toBe(1);
  expect(clusterId).toMatch(/^[\w-]{22}$/);
  expect(topics[0].partitions.map(({ leaderId }) => leaderId).sort()).toEqual([1, 1_000_001]);

  for (const node of brokers) {
    const client = await dataClient(node);
    for (const { partitionIndex: index, leaderId, leaderEpoch, replicaNodes, isrNodes } of topics[0]
      .partitions) {
      expect([replicaNodes, isrNodes]).toEqual([[leaderId], [leaderId]]);
      const result = await client.produce('orders', batchOf(['a']), { index });
      if (leaderId === node.nodeId) expect(errorOf(result)).toBe('NONE');
      else
        expect([errorOf(result), result.currentLeader]).toEqual([
          'NOT_LEADER_OR_FOLLOWER',
          { leaderId, leaderEpoch },
        ]);
    }
  }
});

test('null asks for every topic, and an empty list does so only in version 0', async () => {
  expect(namesIn(await rig.client.call('Metadata', { topics: null }))).toContain('orders');
  expect(namesIn(await rig.client.call('Metadata', { topics: [] }, 0))).toContain('orders');
  expect(namesIn(await rig.client.call('Metadata', { topics: [] }, 1))).toEqual([]);
});

test('topics can be asked for by id', async () => {
  const { topicId } = await rig.client.describe('orders');
  const { topics } = await rig.client.call('Metadata', {
    topics: [topicId, 'f'.repeat(32)].map((id) => ({ topicId: id, name: null })),
  });
  expect(topics.map((topic) => [topic.name, errorOf(topic)])).toEqual([
    ['orders', 'NONE'],
    [null, 'UNKNOWN_TOPIC_ID'],
  ]);
});

test('a topic is created only if the client and the cluster allow it, and its name is valid', async () => {
  const ask = async ({ client }, name) =>
    errorOf((await client.call('Metadata', { topics: [{ name }] })).topics[0]);
  expect(errorOf(await rig.client.describe('new'))).toBe('UNKNOWN_TOPIC_OR_PARTITION');
  expect(await ask(rig, 'new')).toBe('NONE');
  expect(await ask(rig, 'no spaces')).toBe('INVALID_TOPIC_EXCEPTION');
  const strict = await startRig();
  expect(await ask(strict, 'new')).toBe('UNKNOWN_TOPIC_OR_PARTITION');
  await strict.close();
});

test("the groups' topic is flagged as internal, and takes no records", async () => {
  const { topics } = await rig.client.call('Metadata', {
    topics: [{ name: '__groups' }, { name: 'orders' }],
  });
  expect(topics.map(({ isInternal }) => isInternal)).toEqual([true, false]);
  const index = topics[0].partitions.findIndex(({ leaderId }) => leaderId === 1);
  expect(errorOf(await rig.client.produce('__groups', batchOf(['a']), { index }))).toBe(
    'INVALID_TOPIC_EXCEPTION',
  );
});
