import { expect, onTestFinished, test, vi } from 'vitest';
import { batchOf, errorOf, offsetsIn, startRig } from './data.fixture.js';

test('after a failover, clients are sent to the new leader, which recognizes a retry', async () => {
  const rig = await startRig({ size: 3 });
  onTestFinished(() => rig.close());
  const topic = await rig.topic();
  const {
    topicId,
    partitions: [before],
  } = await rig.client.describe(topic);
  const batch = (baseSequence) => batchOf(['a'], { producerId: 7, baseSequence });
  const old = await rig.connect(before.leaderId);
  await vi.waitFor(async () => expect((await old.produce(topic, batch(0))).baseOffset).toBe(0), 20_000);
  await rig.cluster.stopBroker(before.leaderId);

  const survivors = before.replicaNodes.filter((id) => id !== before.leaderId);
  const clients = new Map(await Promise.all(survivors.map(async (id) => [id, await rig.connect(id)])));
  const settled = (client) =>
    vi.waitFor(async () => {
      const [after] = (await client.describe(topic)).partitions;
      expect(after).toMatchObject({ isrNodes: survivors, offlineReplicas: [before.leaderId] });
      return after;
    }, 20_000);
  const [{ leaderId, leaderEpoch }] = await Promise.all([...clients.values()].map(settled));
  const follower = clients.get(survivors.find((id) => id !== leaderId));
  const partitions = [
    { partition: 0, fetchOffset: 0, partitionMaxBytes: 1, currentLeaderEpoch: before.leaderEpoch },
  ];
  const { responses, nodeEndpoints } = await follower.call('Fetch', {
    minBytes: 1,
    maxWaitMs: 0,
    topics: [{ topicId, partitions }],
  });
  expect(errorOf(responses[0].partitions[0])).toBe('FENCED_LEADER_EPOCH');
  expect(responses[0].partitions[0].currentLeader).toEqual({ leaderId, leaderEpoch });
  expect(nodeEndpoints.map(({ host, port }) => `${host}:${port}`)).toEqual([
    rig.cluster.brokers[leaderId - 1],
  ]);

  const leader = clients.get(leaderId);
  await vi.waitFor(async () => expect((await leader.produce(topic, batch(0))).baseOffset).toBe(0), 20_000);
  expect((await leader.produce(topic, batch(1))).baseOffset).toBe(1);
  expect((await leader.fetch(topic, [0])).map(offsetsIn)).toEqual([[0, 1]]);
});

test('a broker that has gone is listed for a while, so that clients find out by failing to reach it', async () => {
  const rig = await startRig({ size: 2 });
  onTestFinished(() => rig.close());
  const name = await rig.topic();
  const metadata = async () => {
    const { brokers, topics } = await rig.client.call('Metadata', { topics: [{ name }] });
    return { listed: brokers.map(({ nodeId }) => nodeId), offline: topics[0].partitions[0].offlineReplicas };
  };
  await rig.cluster.stopBroker(2);

  const first = await vi.waitUntil(() => metadata().then((each) => each.offline.length > 0 && each), 20_000);
  expect(first).toEqual({ listed: [1, 2], offline: [2] });
  await vi.waitFor(async () => expect(await metadata()).toEqual({ listed: [1], offline: [2] }), 30_000);
});
