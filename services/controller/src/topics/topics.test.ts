import { MAX_PARTITIONS } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from '../cluster.fixture.js';
import { Layout } from '../placement/layout.fixture.js';
import { newTopic } from './topic-decisions.js';

const deletion = (name, topicId = '') => ({ name, topicId });
const alteration = (name, setConfig, resetConfig = []) => ({ name, setConfig, resetConfig });

async function withBroker(options?) {
  const cluster = await SimulatedCluster.start(options);
  const broker = await cluster.addBroker(1);
  const create = (name, overrides?) => cluster.run(cluster.admin.createTopic(creation(name, overrides)));
  return { cluster, broker, create };
}

test('every change returns only when the slowest live broker has it', async () => {
  const { cluster, create } = await withBroker();
  const { view } = await cluster.addBroker(2, { applyMs: 700 });
  await create('a', { config: { 'retention.ms': '1h', 'segment.bytes': '1MiB' } });
  expect(view.topicNamed('a').partitions).toHaveLength(1);
  await cluster.run(
    cluster.admin.alterTopic(alteration('a', { 'retention.bytes': '1KiB' }, ['segment.bytes'])),
  );
  expect(view.topicNamed('a').topic.config).toEqual({ 'retention.ms': '3600000', 'retention.bytes': '1024' });
  await cluster.run(Promise.all([1, 2].map(() => cluster.control.ensureTopic({ name: 'b' }))));
  expect(view.topics.size).toBe(2);
  await cluster.run(cluster.admin.deleteTopic(deletion('a')));
  expect(view.topicNamed('a')).toBeUndefined();
});

test('a broker that never applies a change, or has died, does not hold it up for good', async () => {
  const { cluster, broker, create } = await withBroker();
  broker.silence();
  expect(await create('a')).toMatchObject({ created: true });
  await cluster.addBroker(2, { applyMs: 1e9 });
  expect(await create('b')).toMatchObject({ created: true });
});

test('with no live broker, creating waits briefly for one', async () => {
  const cluster = await SimulatedCluster.start();
  await expect(cluster.run(cluster.admin.createTopic(creation('t')))).rejects.toMatchObject({
    code: 'NOT_ENOUGH_BROKERS',
  });
  const creating = cluster.admin.createTopic(creation('t'));
  await cluster.simulation.runFor(1000);
  await cluster.addBroker(1);
  expect(await cluster.run(creating)).toMatchObject({ created: true });
});

test('a repeated create gives the first answer, even from a new controller', async () => {
  const { cluster, create } = await withBroker();
  const first = await create('t', { requestId: 'one' });
  await cluster.restart();
  expect(await create('t', { requestId: 'one' })).toEqual(first);
  expect(await create('t', { ifNotExists: true })).toEqual({ ...first, created: false });
  await expect(create('t', { requestId: 'two' })).rejects.toMatchObject({ code: 'TOPIC_EXISTS' });
});

test('a repeated delete spares a new topic of the same name', async () => {
  const { cluster, broker, create } = await withBroker();
  const { topic: old } = await create('t');
  await cluster.run(cluster.admin.deleteTopic(deletion('t', old.id)));
  const { topic } = await create('t');
  await cluster.run(cluster.admin.deleteTopic(deletion('t', old.id)));
  expect(topic.id).not.toBe(old.id);
  expect(broker.view.topicNamed('t').topic).toEqual(topic);
});

test('a tombstone lasts, across restarts, until the last holder has applied it', async () => {
  const { cluster, broker, create } = await withBroker();
  const down = await cluster.addBroker(2);
  const { topic } = await create('t', { partitions: 2 });
  down.silence();
  await cluster.run(cluster.admin.deleteTopic(deletion('t')));
  await cluster.restart();
  await cluster.run(down.heartbeat());
  await cluster.simulation.runFor(60_000);
  const back = await cluster.addBroker(2);
  expect(back.updates[0]).toMatchObject({ snapshot: true, topics: [], deletedTopicIds: [topic.id] });
  await cluster.simulation.runFor(1000);
  await cluster.restart();
  expect((await cluster.snapshotFor(broker.run)).deletedTopicIds).toEqual([]);
});

test('placement skips brokers that are down, and counts what deletions have freed', async () => {
  const { cluster, create } = await withBroker();
  await cluster.addBroker(2, { shardCount: 2 });
  const down = await cluster.addBroker(3);
  down.silence();
  await cluster.run(cluster.control.unregister({ run: down.run }));
  for (const name of ['a', 'b', 'c', 'd']) await create(name);
  await cluster.run(cluster.admin.deleteTopic(deletion('b')));
  await create('e');
  const { brokers, partitionCount } = await cluster.admin.describeCluster({});
  expect([partitionCount, ...brokers.map((load) => load.shardReplicas)]).toEqual([4, [2], [1, 1], [0]]);
});

test.each([
  { change: { name: '..' }, cause: 'not a topic name' },
  { change: { partitions: 0 }, cause: 'cannot have 0 partitions' },
  { change: { partitions: 2 ** 32 - 1 }, cause: `1 to ${MAX_PARTITIONS}` },
  { change: { replicas: 0 }, cause: 'cannot have 0 replicas' },
  { change: { config: { 'segment.byte': '1MiB' } }, cause: 'Did you mean "segment.bytes"?' },
  { change: { requestId: 'x'.repeat(65) }, cause: 'at most 64' },
])('a topic with $change is refused', ({ change, cause }) => {
  expect(() => newTopic(creation('t', change), 'id', 1)).toThrow(cause);
});

test('the partition limit counts every topic', () => {
  const layout = new Layout(1);
  layout.create('a', MAX_PARTITIONS - 1, 1);
  expect(() => layout.create('b', 2, 1)).toThrow('no room for 2 more');
  expect(layout.create('b', 1, 1)).toHaveLength(1);
  expect(() => layout.alter('b', { partitions: 2 })).toThrow('no room for 1 more');
});

test('an unknown topic is named with the nearest, and is not created unless auto-creation is on', async () => {
  const { cluster, create } = await withBroker({ autoCreateTopics: false });
  await create('orders');
  const { admin, control } = cluster;
  for (const call of [admin.describeTopic, admin.alterTopic, admin.deleteTopic, control.ensureTopic]) {
    await expect(call({ ...alteration('ordres', {}), topicId: '' })).rejects.toMatchObject({
      code: 'UNKNOWN_TOPIC',
      message: 'There is no topic "ordres". Did you mean "orders"?',
    });
  }
});

test('on a full disk a broker can register and a topic can be deleted, and only growth is refused', async () => {
  const { cluster, broker, create } = await withBroker();
  const { drive } = cluster.machine;
  await create('large', { partitions: 5000 });
  drive.capacityBytes = drive.usedBytes;
  await cluster.restart();
  let running = broker;
  for (let restarts = 0; restarts < 5; restarts++) {
    running.silence();
    running = await cluster.addBroker(1);
  }
  await expect(create('more', { partitions: 5000 })).rejects.toMatchObject({ code: 'DISK_FULL' });
  await cluster.run(cluster.admin.deleteTopic(deletion('large')));
  await create('more', { partitions: 4000 });
  await cluster.restart();
  expect((await cluster.admin.listTopics({})).topics).toMatchObject([{ name: 'more' }]);
});
