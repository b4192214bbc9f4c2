import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from '../cluster.fixture.js';

/** The brokers come in the order of the first partition's replicas. */
async function clusterOfThree(partitions = 1) {
  const cluster = await SimulatedCluster.start();
  const byId = {};
  for (const id of [1, 2, 3]) byId[id] = await cluster.addBroker(id);
  await cluster.run(cluster.admin.createTopic(creation('t', { replicas: 3, partitions })));
  const brokers = (await cluster.partition()).replicas.map(({ brokerId }) => ({
    ...byId[brokerId],
    id: brokerId,
  }));
  return { cluster, brokers };
}

const adding = (partition, { run }) => ({ inSyncChanges: [{ ...partition, add: [run] }] });

test('2,000 partitions fail over in one change, 300 ms after the stream closes', async () => {
  const { cluster, brokers } = await clusterOfThree(2000);
  const [dead, survivor] = brokers;
  survivor.updates.length = 0;
  dead.silence();
  await cluster.simulation.runFor(290);
  expect(survivor.updates).toEqual([]);
  await cluster.simulation.runFor(60);
  expect(survivor.updates.map((update) => update.partitions.length)).toEqual([2000]);
  const { partitions } = survivor.view.topicNamed('t');
  expect(partitions.filter((each) => each.leader === dead.id || each.inSync.length !== 2)).toEqual([]);
});

test('brokers that fall silent together are fenced together', async () => {
  const { cluster, brokers } = await clusterOfThree();
  for (const broker of brokers) await cluster.run(broker.heartbeat());
  for (const broker of brokers) broker.hang();
  const before = await cluster.partition();
  await cluster.simulation.runFor(4000);
  expect([await cluster.liveIds(), await cluster.partition()]).toEqual([[], before]);
});

test('a clean stop returns once the others know their new leader', async () => {
  const { cluster, brokers } = await clusterOfThree();
  await cluster.run(cluster.control.unregister({ run: brokers[0].run }));
  expect(brokers[2].view.topicNamed('t').partitions[0].leader).toBe(brokers[1].id);
});

test('concurrent reports share a write', async () => {
  const { cluster, brokers } = await clusterOfThree(300);
  const { partitions } = await cluster.admin.describeTopic({ name: 't' });
  brokers[0].updates.length = 0;
  const shrink = (each) =>
    brokers.find(({ id }) => id === each.leader).report({ inSyncChanges: [{ ...each, remove: [1, 2, 3] }] });
  await cluster.run(Promise.all(partitions.map(shrink)));
  await cluster.simulation.runFor(10);
  expect(brokers[0].updates.length).toBeLessThanOrEqual(2);
  expect(brokers[0].view.topicNamed('t').partitions.filter((each) => each.inSync.length > 1)).toEqual([]);
});

test('leadership returns to the preferred replica after it has been in sync for a while', async () => {
  const { cluster, brokers } = await clusterOfThree();
  brokers[0].silence();
  await cluster.simulation.runFor(400);
  const back = await cluster.addBroker(brokers[0].id);
  await cluster.simulation.runFor(10_000);
  await cluster.run(brokers[1].report(adding(await cluster.partition(), back)));
  await cluster.simulation.runFor(2500);
  expect((await cluster.partition()).leader).toBe(brokers[1].id);
  await cluster.simulation.runFor(2000);
  expect(await cluster.partition()).toMatchObject({ leader: brokers[0].id, leaderEpoch: 2 });
});

test('rebalancing returns leadership without that wait', async () => {
  const { cluster, brokers } = await clusterOfThree();
  brokers[0].silence();
  const back = await cluster.addBroker(brokers[0].id, { tornShards: [0] });
  await cluster.run(brokers[1].report(adding(await cluster.partition(), back)));
  expect((await cluster.partition()).leader).toBe(brokers[1].id);
  await cluster.run(cluster.admin.rebalance({}));
  expect((await cluster.partition()).leader).toBe(brokers[0].id);
});

test('after a power cut tears every journal, the longest log leads', async () => {
  const { cluster, brokers } = await clusterOfThree();
  await cluster.restart();
  const runs = [];
  for (const { id } of brokers) runs.push(await cluster.addBroker(id, { tornShards: [0] }));
  const vacant = await cluster.partition();
  for (const [index, endOffset] of [5, 7, 6].entries()) {
    expect((await cluster.partition()).leader).toBe(-1);
    await cluster.run(runs[index].report({ ends: [{ ...vacant, endOffset }] }));
  }
  expect(await cluster.partition()).toMatchObject({ leader: brokers[1].id, inSync: [brokers[1].id] });
});

test('a replica from outside the eligible set leads only when data loss is accepted', async () => {
  const { cluster, brokers } = await clusterOfThree();
  const [leader, follower, behind] = brokers;
  await cluster.run(
    leader.report({ inSyncChanges: [{ ...(await cluster.partition()), remove: [behind.id] }] }),
  );
  const elect = (fields) => cluster.run(cluster.admin.electLeader({ topic: 't', partition: 0, ...fields }));
  expect(await elect({ acceptDataLoss: true })).toMatchObject({
    elected: false,
    partition: { leader: leader.id },
  });

  leader.silence();
  follower.silence();
  await cluster.simulation.runFor(1000);
  await expect(elect({ acceptDataLoss: true })).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  await cluster.run(
    behind.report({ ends: [{ ...(await cluster.partition()), lastEpoch: 0, endOffset: 4 }] }),
  );
  expect(await elect({})).toMatchObject({
    elected: false,
    replicas: [
      { eligible: true, live: false },
      { eligible: true },
      { eligible: false, live: true, endOffset: 4 },
    ],
  });
  await expect(elect({ acceptDataLoss: true, brokerId: leader.id })).rejects.toThrow('is not live');
  await expect(elect({ acceptDataLoss: true, brokerId: 9 })).rejects.toThrow('has no replica');
  expect(await elect({ acceptDataLoss: true })).toMatchObject({
    elected: true,
    partition: { leader: behind.id, inSync: [behind.id], eligible: [] },
  });
});
