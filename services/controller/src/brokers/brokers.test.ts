import { expect, test } from 'vitest';
import { creation, registration, SimulatedCluster } from '../cluster.fixture.js';

const OTHER_ID = 'f'.repeat(32);

test('each registration takes the next broker epoch, and raises the epochs of that broker’s partitions only', async () => {
  const cluster = await SimulatedCluster.start();
  const [one, two] = [await cluster.addBroker(1), await cluster.addBroker(2)];
  await cluster.run(cluster.admin.createTopic(creation('t', { partitions: 2 })));
  const again = await cluster.run(cluster.control.register({ ...one.request, previousEpoch: 1 }));
  expect([one.run.brokerEpoch, two.run.brokerEpoch, again.brokerEpoch]).toEqual([1, 2, 3]);
  expect((await cluster.admin.describeTopic({ name: 't' })).partitions).toMatchObject([
    { leader: 1, leaderEpoch: 1, partitionEpoch: 1 },
    { leader: 2, leaderEpoch: 0, partitionEpoch: 0 },
  ]);

  const stale = { code: 'STALE_BROKER_EPOCH' };
  expect(await cluster.run(one.ended)).toMatchObject(stale);
  await expect(cluster.control.heartbeat(one)).rejects.toMatchObject(stale);
  await expect(cluster.control.unregister(one)).rejects.toMatchObject(stale);
});

test('a second process cannot take the id of one that is following the metadata', async () => {
  const cluster = await SimulatedCluster.start();
  const first = await cluster.addBroker(1);
  await expect(cluster.addBroker(1, { directoryId: OTHER_ID })).rejects.toMatchObject({
    code: 'UNAVAILABLE',
  });
  first.silence();
  expect((await cluster.addBroker(1, { directoryId: OTHER_ID })).run.brokerEpoch).toBe(2);
});

test('a stream that is reopened in time costs nothing, and a late heartbeat revives no dead broker', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  broker.silence();
  await cluster.simulation.runFor(250);
  const stop = new AbortController();
  await cluster.control.followMetadata(broker, stop).next();
  await cluster.simulation.runFor(1000);
  expect(await cluster.liveIds()).toEqual([1]);
  stop.abort();
  await cluster.simulation.runFor(350);
  await cluster.run(broker.heartbeat());
  expect(await cluster.liveIds()).toEqual([]);
});

test.each([
  { brokerId: -1, directoryId: OTHER_ID },
  { directoryId: '' },
  { clusterId: 'x' },
  { rack: 'a\nb' },
  { runId: '' },
  { shardCount: 0 },
  { shardCount: 1025 },
  { shards: [{}] },
  { shards: [{ main: { host: '', port: 1 } }] },
  { shards: [{ main: { host: 'a', port: 1 }, external: { host: 'a', port: 0 } }] },
])('a registration with %j is refused', async (change) => {
  const { control } = await SimulatedCluster.start();
  await expect(control.register(registration(1, change))).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});

test('a broker is not live after 3 s of silence until a heartbeat, nor ever after a clean stop', async () => {
  const cluster = await SimulatedCluster.start();
  const [silent, watcher] = [await cluster.addBroker(1), await cluster.addBroker(2)];
  silent.hang();
  await cluster.simulation.runFor(2900);
  expect(await cluster.liveIds()).toEqual([1, 2]);
  await cluster.simulation.runFor(500);
  expect(watcher.view.brokers.get(1).live).toBe(false);
  await cluster.run(silent.heartbeat());
  expect(await cluster.liveIds()).toEqual([1, 2]);
  await cluster.run(cluster.control.unregister(silent));
  await cluster.run(silent.heartbeat());
  expect(await cluster.liveIds()).toEqual([2]);
});

test('a new controller keeps epochs and versions, and gives each broker a full timeout', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  await cluster.run(cluster.admin.createTopic(creation('t')));
  broker.hang();
  await cluster.simulation.runFor(2500);
  const before = await cluster.snapshotFor(broker.run);
  await cluster.restart();
  await cluster.simulation.runFor(2900);
  expect(await cluster.liveIds()).toEqual([1]);
  await cluster.simulation.runFor(500);
  expect(await cluster.snapshotFor(broker.run)).toMatchObject({
    version: before.version + 2,
    partitions: before.partitions,
    brokers: [{ epoch: 1, live: false }],
  });
  expect((await cluster.addBroker(2)).run.brokerEpoch).toBe(2);
});

test('a controller that was paused blames no broker', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  broker.silence();
  cluster.process.pause();
  await cluster.simulation.runFor(60_000);
  cluster.process.resume();
  await cluster.simulation.runFor(100);
  await cluster.control.followMetadata(broker).next();
  await cluster.simulation.runFor(1000);
  expect(await cluster.liveIds()).toEqual([1]);
});

test('a follower that falls far behind gets one snapshot in place of its backlog', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  const slow = cluster.control.followMetadata(broker)[Symbol.asyncIterator]();
  await slow.next();
  for (const name of ['a', 'b', 'c'])
    await cluster.run(cluster.admin.createTopic(creation(name, { partitions: 6000 })));
  expect((await slow.next()).value.update).toMatchObject({ snapshot: true, version: broker.view.version });
  expect(broker.updates.map((update) => update.snapshot)).toEqual([true, false, false, false]);
  await cluster.run(cluster.admin.createTopic(creation('d')));
  expect((await slow.next()).value.update).toMatchObject({ snapshot: false, topics: [{ name: 'd' }] });
});
