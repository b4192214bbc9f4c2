import { expect, test } from 'vitest';
import { creation, registration, SimulatedCluster } from '../cluster.fixture.js';

const OTHER_ID = 'f'.repeat(32);

test('each registration takes the next broker epoch, and raises the epochs of that broker’s partitions only', async () => {
  const cluster = await SimulatedCluster.start();
  const [one, two] = [await cluster.addBroker(1), await cluster.addBroker(2)];
  await cluster.run(cluster.admin.createTopic(creation('t', { partitions: 2 })));
  const again = await cluster.run(cluster.control.register(registration(1)));
  expect([one.run.brokerEpoch, two.run.brokerEpoch, again.brokerEpoch]).toEqual([1, 2, 3]);
  expect((await cluster.admin.describeTopic({ name: 't' })).partitions).toMatchObject([
    { leader: 1, leaderEpoch: 1, partitionEpoch: 1 },
    { leader: 2, leaderEpoch: 0, partitionEpoch: 0 },
  ]);

  const stale = { code: 'STALE_BROKER_EPOCH' };
  expect(await cluster.run(one.ended)).toMatchObject(stale);
  await expect(cluster.control.heartbeat({ ...one.run, appliedVersion: 0 })).rejects.toMatchObject(stale);
  await expect(cluster.control.unregister(one.run)).rejects.toMatchObject(stale);
});

test.each([
  { live: true, holds: false, change: { clusterId: OTHER_ID }, cause: `belongs to cluster ${OTHER_ID}` },
  { live: true, holds: false, change: { directoryId: OTHER_ID }, cause: 'is running in data directory' },
  {
    live: false,
    holds: true,
    change: { directoryId: OTHER_ID },
    cause: 'holds 1 partition in data directory',
  },
  { live: true, holds: false, change: { shardCount: 1 }, cause: 'Start it with 2 shards' },
  { live: false, holds: true, change: { shardCount: 1 }, cause: 'Start it with 2 shards' },
  { live: false, holds: false, change: { directoryId: OTHER_ID, shardCount: 1 }, cause: undefined },
  { live: true, holds: true, change: { shardCount: 3 }, cause: undefined },
])(
  'a known broker (live: $live, holds: $holds) comes back with $change',
  async ({ live, holds, change, cause }) => {
    const cluster = await SimulatedCluster.start();
    const broker = await cluster.addBroker(1, { shardCount: 2 });
    if (holds) await cluster.run(cluster.admin.createTopic(creation('t')));
    broker.silence();
    if (!live) await cluster.run(cluster.control.unregister(broker.run));
    const outcome = await cluster.run(
      cluster.control.register(registration(1, { shardCount: 2, ...change })).catch((error) => error),
    );
    expect(outcome).toMatchObject(
      cause ? { code: 'WRONG_DATA_DIRECTORY', message: expect.stringContaining(cause) } : { brokerEpoch: 2 },
    );
  },
);

test.each([
  { brokerId: -1, directoryId: OTHER_ID },
  { directoryId: '' },
  { clusterId: 'x' },
  { rack: 'a\nb' },
  { shardCount: 0 },
  { shardCount: 1025 },
  { shards: [{}] },
  { shards: [{ main: { host: '', port: 1 } }] },
  { shards: [{ main: { host: 'a', port: 1 }, external: { host: 'a', port: 0 } }] },
])('a registration with %j is refused', async (change) => {
  const { control } = await SimulatedCluster.start();
  await expect(control.register(registration(1, change))).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});

test('a broker is not live after 3 s of silence or a clean stop, and a heartbeat brings it back', async () => {
  const cluster = await SimulatedCluster.start();
  const [silent, watcher] = [await cluster.addBroker(1), await cluster.addBroker(2)];
  silent.silence();
  await cluster.simulation.runFor(2900);
  expect(await cluster.liveIds()).toEqual([1, 2]);
  await cluster.simulation.runFor(500);
  expect(watcher.view.brokers.get(1).live).toBe(false);
  await cluster.run(silent.heartbeat());
  expect(await cluster.liveIds()).toEqual([1, 2]);
  await cluster.run(cluster.control.unregister(silent.run));
  expect(await cluster.liveIds()).toEqual([2]);
});

test('a new controller keeps epochs and versions, and gives each broker a full timeout', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  await cluster.run(cluster.admin.createTopic(creation('t')));
  broker.silence();
  await cluster.simulation.runFor(2500);
  const before = await cluster.snapshotFor(broker.run);
  await cluster.restart();
  await cluster.simulation.runFor(2900);
  expect(await cluster.snapshotFor(broker.run)).toEqual(before);
  await cluster.simulation.runFor(500);
  expect(await cluster.snapshotFor(broker.run)).toMatchObject({
    version: before.version + 1,
    brokers: [{ live: false }],
  });
  expect((await cluster.addBroker(2)).run.brokerEpoch).toBe(2);
});

test('a controller that was paused blames no broker', async () => {
  const cluster = await SimulatedCluster.start();
  (await cluster.addBroker(1)).silence();
  cluster.process.pause();
  await cluster.simulation.runFor(60_000);
  cluster.process.resume();
  await cluster.simulation.runFor(1000);
  expect(await cluster.liveIds()).toEqual([1]);
});

test('a follower that falls far behind gets one snapshot in place of its backlog', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  const slow = cluster.control.followMetadata(broker.run)[Symbol.asyncIterator]();
  await slow.next();
  for (const name of ['a', 'b', 'c'])
    await cluster.run(cluster.admin.createTopic(creation(name, { partitions: 6000 })));
  expect((await slow.next()).value.update).toMatchObject({ snapshot: true, version: broker.view.version });
  expect(broker.updates.map((update) => update.snapshot)).toEqual([true, false, false, false]);
  await cluster.run(cluster.admin.createTopic(creation('d')));
  expect((await slow.next()).value.update).toMatchObject({ snapshot: false, topics: [{ name: 'd' }] });
});
