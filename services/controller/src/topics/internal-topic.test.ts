import { AlterTopicRequest, GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from '../cluster.fixture.js';

const testEach = test.each([GROUPS_TOPIC, TRANSACTIONS_TOPIC]);

async function withInternalTopic(name) {
  const cluster = await SimulatedCluster.start({ autoCreateTopics: false });
  await cluster.addBroker(1);
  await cluster.run(Promise.all([1, 2].map(() => cluster.control.ensureTopic({ name }))));
  return cluster;
}

testEach('%s is created on demand without auto-creation, and seen only by name', async (name) => {
  const { admin } = await withInternalTopic(name);
  expect((await admin.describeTopic({ name })).topic).toMatchObject({
    partitionCount: 16,
    config: { 'cleanup.policy': 'compact' },
  });
  expect(await admin.listTopics({})).toEqual({ topics: [] });
  expect(await admin.describeCluster({})).toMatchObject({ topicCount: 0 });
  await expect(admin.describeTopic({ name: name.slice(1) })).rejects.toThrow(/^There is no topic "_\w+".$/);
});

testEach('users can change the replica count of %s, and nothing that the brokers rely on', async (name) => {
  const cluster = await withInternalTopic(name);
  const { admin } = cluster;
  const alteration = (change) => AlterTopicRequest.create({ name, ...change });
  for (const attempt of [
    () => admin.createTopic(creation(name, { ifNotExists: true })),
    () => admin.deleteTopic({ name, topicId: '' }),
    () => admin.deleteRecords({ topic: name, partition: 0, beforeOffset: 0 }),
    () => admin.alterTopic(alteration({ partitions: 17 })),
    () => admin.alterTopic(alteration({ setConfig: { 'cleanup.policy': 'compact,delete' } })),
    () => admin.alterTopic(alteration({ resetConfig: ['max.message.bytes'] })),
  ])
    await expect(cluster.run(attempt())).rejects.toThrow('is an internal topic');
  await cluster.addBroker(2);
  expect((await cluster.run(admin.alterTopic(alteration({ replicas: 2 })))).topic.replicaCount).toBe(2);
});

testEach('with too few brokers %s is not created, and the error names the setting', async (name) => {
  const cluster = await SimulatedCluster.start({ defaultReplicas: 3 });
  await cluster.addBroker(1);
  await expect(cluster.run(cluster.control.ensureTopic({ name }))).rejects.toMatchObject({
    code: 'NOT_ENOUGH_BROKERS',
    message: expect.stringContaining('--default-replicas'),
  });
});
