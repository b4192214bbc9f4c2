import { MAX_PARTITIONS } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from '../cluster.fixture.js';
import { replicaIds } from '../placement/cluster-load.js';

const FIRST = { topic: 't', partition: 0 };

async function start(brokerCount, topic) {
  const cluster = await SimulatedCluster.start();
  const brokers = [];
  for (let id = 1; id <= brokerCount; id++) brokers[id] = await cluster.addBroker(id);
  await cluster.run(cluster.admin.createTopic(creation('t', topic)));
  const describe = () => cluster.admin.describeTopic({ name: 't' });
  return { cluster, brokers, describe, first: async () => (await describe()).partitions[0] };
}

test('a move outlives its controller, and ends as soon as the new replica is in sync', async () => {
  const { cluster, brokers, first } = await start(2, { replicas: 1 });
  await cluster.run(cluster.admin.reassign({ ...FIRST, brokerIds: [2] }));
  await cluster.restart();
  const { reassignments } = await cluster.run(cluster.admin.listReassignments({ topic: '' }));
  expect(reassignments).toMatchObject([
    { ...FIRST, origin: [1], progress: [{ brokerId: 2, inSync: false }] },
  ]);

  const change = { ...(await first()), add: [brokers[2].run], remove: [] };
  await cluster.run(
    cluster.control.reportReplicas({ run: brokers[1].run, inSyncChanges: [change], ends: [], damage: [] }),
  );
  await cluster.simulation.runFor(100);
  expect(await first()).toMatchObject({ leader: 2, inSync: [2], target: [] });
});

test('a removed broker stays removed, and no tombstone waits for it', async () => {
  const { cluster, brokers, first } = await start(3, { replicas: 2 });
  await cluster.run(cluster.admin.createTopic(creation('gone', { partitions: 3 })));
  brokers[2].silence();
  await cluster.run(cluster.admin.deleteTopic({ name: 'gone', topicId: '' }));
  await cluster.run(cluster.admin.removeBroker({ brokerId: 2, acceptDataLoss: false }));
  await cluster.simulation.runFor(1000);
  expect([...brokers[1].view.brokers.keys()]).toEqual([1, 3]);
  await cluster.restart();
  expect(await cluster.snapshotFor(brokers[1].run)).toMatchObject({
    brokers: [{ id: 1 }, { id: 3 }],
    deletedTopicIds: [],
  });
  expect(replicaIds(await first())).toEqual([1, 3]);
});

test('health follows the brokers as they go down', async () => {
  const { cluster, brokers, describe } = await start(3, { replicas: 3 });
  expect((await describe()).minInSync).toBe(2);
  const seen = [];
  for (const id of [3, 2, 1]) {
    brokers[id].silence();
    await cluster.simulation.runFor(5000);
    const { underReplicated, belowMinimum, offline } = await cluster.admin.describeCluster({});
    expect(underReplicated.partitions).toEqual([FIRST]);
    seen.push([belowMinimum.count, offline.count]);
  }
  expect(seen).toEqual([
    [0, 0],
    [1, 0],
    [1, 1],
  ]);
});

test('with its leader out of reach, a partition has a failure for offsets and none of its records is deleted', async () => {
  const { cluster, first } = await start(1, {});
  const { partitions } = await cluster.run(cluster.admin.listOffsets({ topic: 't', partitions: [] }));
  expect(partitions).toMatchObject([{ partition: 0, failure: { message: expect.any(String) } }]);
  await expect(cluster.run(cluster.admin.deleteRecords({ ...FIRST, beforeOffset: 1 }))).rejects.toMatchObject(
    {
      // UNREACHABLE would tell the client that this controller is away.
      code: 'UNAVAILABLE',
      message: expect.stringContaining('Nothing was deleted'),
    },
  );
  expect((await first()).deletedBelow).toBe(0);
});

test('a request for the offsets of more partitions than a cluster can have is refused', async () => {
  const { cluster } = await start(1, {});
  const partitions = Array(MAX_PARTITIONS + 1).fill(0);
  const outcome = cluster.admin.listOffsets({ topic: 't', partitions }).then(() => 'answered');
  await expect(cluster.run(outcome)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});

test('a watch gives a snapshot and then each change, and fails retriably when its controller stops', async () => {
  const { cluster } = await start(1, {});
  const stream = cluster.admin.watch({})[Symbol.asyncIterator]();
  const next = async () => (await cluster.run(stream.next())).value.update;
  expect(await next()).toMatchObject({ snapshot: true, topics: [{ name: 't' }] });
  await cluster.run(cluster.admin.alterTopic({ name: 't', partitions: 2, setConfig: {}, resetConfig: [] }));
  expect(await next()).toMatchObject({ topics: [{ partitionCount: 2 }], partitions: [{ partition: 1 }] });
  await cluster.run(cluster.controller.close());
  await expect(next()).rejects.toMatchObject({ retriable: true });
});
