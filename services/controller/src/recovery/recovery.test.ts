import { AccessUpdate, Acl, OfferRecoveryRequest, Partition, splitInventory } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { creation, registration, SimulatedCluster } from '../cluster.fixture.js';
import { isInHistory, withNewTerm } from '../metadata/history.js';
import { Offers } from './offers.js';

const NEEDS_RECOVERY = { code: 'NEEDS_RECOVERY' };
const STRAY = registration(7, {
  clusterId: 'f'.repeat(32),
  previousEpoch: 99,
  seen: { termId: 'x', version: 99 },
});

test.each([
  ['b', 12, true],
  ['b', 13, false],
  ['a', 9, true],
  ['a', 10, false],
  ['unlisted', 4, true],
  ['unlisted', 5, false],
])('version %s/%i is in the history: %s', (termId, version, expected) => {
  const terms = [
    { id: 'a', firstVersion: 5 },
    { id: 'b', firstVersion: 10 },
  ];
  expect(isInHistory({ version: 12, terms }, { termId, version })).toBe(expected);
});

test('the list of terms is bounded', () => {
  let cluster = { version: 0, terms: [] };
  for (let term = 1; term <= 100; term++) cluster = withNewTerm(cluster, String(term));
  expect([cluster.terms.length, isInHistory(cluster, { termId: '1', version: 1 })]).toEqual([32, true]);
});

test('a stray broker is refused, and a healthy cluster goes on and has nothing to recover', async () => {
  const cluster = await SimulatedCluster.start();
  await cluster.addBroker(1);
  await expect(cluster.run(cluster.control.register(STRAY))).rejects.toMatchObject(NEEDS_RECOVERY);
  expect(await cluster.run(cluster.control.offerRecovery({ broker: STRAY }))).toEqual({
    wantsInventory: false,
  });
  expect((await cluster.run(cluster.admin.recoverCluster({ acceptDataLoss: true }))).recovered).toBe(false);
  expect((await cluster.run(cluster.admin.createTopic(creation('t')))).created).toBe(true);
});

test.each([{ previousEpoch: 2 }, { seen: { termId: 'lost', version: 2 } }])(
  'a member that comes with %j halts the cluster, in later terms too',
  async (past) => {
    const cluster = await SimulatedCluster.start();
    const broker = await cluster.addBroker(1);
    const ahead = registration(2, { clusterId: broker.run.clusterId, ...past });
    await expect(cluster.run(cluster.control.register(ahead))).rejects.toMatchObject(NEEDS_RECOVERY);
    expect(await cluster.run(broker.ended)).toMatchObject(NEEDS_RECOVERY);
    await cluster.restart();
    await cluster.simulation.runFor(10_000);
    expect(await cluster.admin.describeCluster({})).toMatchObject({
      needsRecovery: true,
      brokers: [{ broker: { live: true } }],
    });
    await expect(cluster.run(cluster.control.heartbeat(broker))).rejects.toMatchObject(NEEDS_RECOVERY);
    await expect(cluster.run(cluster.admin.createTopic(creation('t')))).rejects.toMatchObject(NEEDS_RECOVERY);
  },
);

test('a wiped store is rebuilt from a broker, which then leads again', async () => {
  const lost = await SimulatedCluster.start();
  const { run, request, view } = await lost.addBroker(1);
  await lost.run(lost.admin.createTopic(creation('t')));
  const { topic, partitions } = view.topicNamed('t');
  const past = {
    clusterId: run.clusterId,
    previousEpoch: run.brokerEpoch,
    seen: run.applied,
    runId: request.runId,
  };
  const broker = { ...request, ...past };

  const cluster = new SimulatedCluster(2);
  await cluster.restart();
  const { control, admin } = cluster;
  await expect(cluster.run(control.heartbeat({ run }))).rejects.toMatchObject(NEEDS_RECOVERY);
  await expect(cluster.run(control.register(registration(5)))).rejects.toMatchObject(NEEDS_RECOVERY);
  expect(await cluster.run(control.offerRecovery({ broker }))).toEqual({ wantsInventory: true });
  await cluster.run(
    control.offerRecovery({ broker, inventory: { topics: [{ topic, version: 3 }], partitions } }),
  );
  expect(await cluster.run(control.offerRecovery({ broker }))).toEqual({ wantsInventory: false });
  expect(await admin.describeCluster({})).toMatchObject({ needsRecovery: true, waitingBrokerIds: [1] });

  expect(await cluster.run(admin.recoverCluster({}))).toMatchObject({ recovered: true, partitionCount: 1 });
  await expect(cluster.run(control.heartbeat({ run }))).rejects.toMatchObject({ code: 'STALE_BROKER_EPOCH' });
  const back = await cluster.addBroker(1, past);
  await cluster.simulation.runFor(5000);
  expect(back.view.topicNamed('t')).toMatchObject({ topic, partitions: [{ leader: 1, inSync: [1] }] });
  expect(await cluster.liveIds()).toEqual([1]);
});

test('a large inventory goes in requests that gRPC takes, and counts only once all have come in turn', () => {
  const topicId = 'a'.repeat(32);
  const partitions = Array.from({ length: 1200 }, (_, partition) => Partition.create({ topicId, partition }));
  const acls = Array.from({ length: 10_000 }, (_, index) =>
    Acl.create({ user: 'u'.repeat(200), resource: `${index}`.padEnd(249) }),
  );
  const inventory = { topics: [], partitions, access: AccessUpdate.create({ acls, decoySecret: 's' }) };
  const parts = splitInventory(inventory);
  const sizeOf = (part) => OfferRecoveryRequest.encode({ broker: STRAY, ...part }).finish().length;
  expect(sizeOf({ inventory })).toBeGreaterThan(4 * 2 ** 20);
  expect(Math.max(...parts.map(sizeOf))).toBeLessThan(2 ** 20);

  const offers = new Offers();
  const afterSending = (some) => some.map((part) => offers.add(STRAY, part, 0)).at(-1).inventory;
  expect(afterSending(parts.toSpliced(1, 1))).toBeUndefined();
  expect(afterSending(parts.slice(0, -1))).toBeUndefined();
  expect(JSON.stringify(afterSending(parts))).toBe(JSON.stringify(inventory));
});
