import { buildBatch, readBatchHeader } from '@tailrace/records';
import { GROUPS_TOPIC } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { batchOf, topicUpdate } from '../shard/shard.fixture.js';
import { GROUPS_ID, GroupCluster, SESSION_MS } from './groups.fixture.js';
import { GROUP_RECORD_CODEC, put } from './records.js';

async function withMember(options = {}) {
  const cluster = await GroupCluster.start({ size: 3, topics: { orders: 1 }, ...options });
  return { cluster, a: await cluster.join('a') };
}

const segmentsOf = ({ machine }) => machine.drive.listFiles('/data').filter((path) => path.endsWith('.log'));

async function restart(cluster) {
  cluster.state.leaderEpoch++;
  cluster.state.partitionEpoch++;
  await cluster.startBroker(1);
}

test('only the leader coordinates', async () => {
  const { cluster } = await withMember();
  await expect(cluster.call('groupInspect', {}, 2)).rejects.toMatchObject({ code: 'NOT_LEADER' });
  await expect(cluster.call('groupList', { partitions: [0, 1] })).rejects.toMatchObject({
    code: 'NOT_LEADER',
  });
});

test('a new coordinator knows every member and offset, and gives each member a whole session', async () => {
  const { cluster, a } = await withMember();
  await a.commit(3);
  await cluster.wait(SESSION_MS - 1000);
  cluster.brokers[1].machine.powerCut();
  await cluster.elect(2, { inSync: [2, 3] }, [2, 3]);
  await cluster.wait(SESSION_MS - 1000);
  expect(await cluster.committed()).toEqual({ 'orders/0': 3 });
  expect(await a.beat()).toEqual({ memberEpoch: 1 });
  expect(await a.commit(4)).toEqual(['ok']);
});

test('a new coordinator removes dead members unasked, and finishes a handover', async () => {
  const { cluster, a } = await withMember({ topics: { orders: 2 } });
  const b = await cluster.join('b');
  await cluster.elect(2);
  await cluster.settle([a, b]);
  expect([a.partitions, b.partitions]).toEqual([['orders/0'], ['orders/1']]);
  await cluster.elect(3);
  await cluster.wait(SESSION_MS);
  await expect(cluster.memberIds()).rejects.toMatchObject({ code: 'UNKNOWN_GROUP' });
});

test('a commit that the followers had not heard was committed is replayed too', async () => {
  const { cluster, a } = await withMember();
  await a.commit(3);
  cluster.brokers[1].machine.powerCut();
  await cluster.elect(2, { inSync: [2, 3] }, [2, 3]);
  expect(await cluster.committed()).toEqual({ 'orders/0': 3 });
});

test('no reply tells of what has not committed, and stepping down fails them all and discards the state', async () => {
  const { cluster, a } = await withMember();
  await a.commit(1);
  const heal = cluster.cutOff(1);
  const replies = [a.sendCommit(2), cluster.send('groupInspect'), cluster.send('groupForget'), a.send()];
  const outcomes = (ms) => cluster.outcomeAfter(ms, Promise.race(replies));
  expect(await outcomes(500)).toBe('waiting');
  await cluster.elect(2);
  for (const reply of replies) expect(await cluster.outcomeAfter(0, reply)).toBe('NOT_LEADER');

  heal();
  await cluster.wait(3000);
  await cluster.elect(1);
  expect(await cluster.committed()).toEqual({ 'orders/0': 1 });
});

test.each([
  { reach: 'can', outcome: 'NOT_LEADER' },
  { reach: 'cannot', outcome: 'waiting' },
])(
  'a coordinator that was replaced unawares and $reach reach its followers renews no session',
  async ({ reach, outcome }) => {
    const { cluster, a } = await withMember();
    await cluster.wait(1000);
    if (reach === 'cannot') cluster.cutOff(1);
    const held = a.send().catch((error) => error.code);
    await cluster.elect(2, { inSync: [2, 3] }, [2, 3]);
    expect(await cluster.outcomeAfter(3000, held)).toBe(outcome);
  },
);

test('a coordinator that is alone in sync renews no session once an eligible replica may have replaced it', async () => {
  const { cluster, a } = await withMember();
  await cluster.wait(1000);
  cluster.cutOff(1);
  await cluster.change({ inSync: [1], eligible: [2] });
  const held = a.send().catch((error) => error.code);
  await cluster.elect(2, { inSync: [2, 3], eligible: [] }, [2, 3]);
  expect(await cluster.outcomeAfter(3000, held)).toBe('waiting');
});

test('a follower that holds up heartbeats is proposed for removal, and costs no member its session', async () => {
  const { cluster, a } = await withMember();
  await cluster.wait(1000);
  cluster.cutOff(3);
  const held = a.send();
  expect(await cluster.outcomeAfter(SESSION_MS + 1000, held)).toBe('waiting');
  expect(cluster.brokers[1].reports.at(-1).inSyncChanges).toMatchObject([{ remove: [3] }]);
  await cluster.change({ inSync: [1, 2] }, [1, 2]);
  expect(await cluster.run(held)).toEqual({ memberEpoch: 1 });
  expect(await a.commit(1)).toEqual(['ok']);
});

test('with too few replicas in sync, changes are refused, members stay, and expiry waits', async () => {
  const { cluster, a } = await withMember();
  await cluster.join('dead');
  cluster.cutOff(1);
  await cluster.change({ inSync: [1] });
  await expect(a.commit(1)).rejects.toMatchObject({ code: 'NOT_ENOUGH_REPLICAS' });
  await cluster.keepAlive([a], 2 * SESSION_MS);
  expect(await cluster.memberIds()).toEqual(['a', 'dead']);
  await cluster.change({ minInSync: 1 });
  await cluster.keepAlive([a], 1000);
  expect(await cluster.memberIds()).toEqual(['a']);
});

test('a commit of 10,000 partitions is one batch, and nothing is served until it has been replayed', async () => {
  const { cluster, a } = await withMember({ size: 1, topics: { orders: 10_000 } });
  const [broker] = Object.values(cluster.brokers);
  const batchCountBefore = (await storedBatches(cluster)).length;
  await a.commit(7);
  expect((await storedBatches(cluster)).slice(batchCountBefore)).toEqual([10_000]);

  let early = [];
  broker.machine.drive.when(
    ({ operation, path }) => operation === 'read' && path.endsWith('.log') && early.length === 0,
    () => {
      early = [cluster.send('groupInspect').catch((error) => error.code)];
    },
  );
  await cluster.elect(1);
  expect(await Promise.all(early)).toEqual(['UNAVAILABLE']);
  expect(Object.values(await cluster.committed())).toEqual(Array(10_000).fill(7));
});

/** The record count of each. */
async function storedBatches(cluster) {
  await cluster.wait(2000);
  const broker = cluster.brokers[1];
  const bytes = Buffer.concat(segmentsOf(broker).map((path) => broker.machine.drive.readFile(path)));
  const counts = [];
  for (let position = 0; position < bytes.length; position += readBatchHeader(bytes, position).sizeBytes)
    counts.push(readBatchHeader(bytes, position).recordCount);
  return counts;
}

test('groups that commit together share batches', async () => {
  const cluster = await GroupCluster.start({ topics: { orders: 1 } });
  const members = Array.from({ length: 200 }, (_, index) => cluster.member('a', { group: `g${index}` }));
  await cluster.run(Promise.all(members.map((member) => member.send())));
  const countBefore = (await storedBatches(cluster)).length;
  await cluster.run(Promise.all(members.map((member) => member.sendCommit(1))));
  expect((await storedBatches(cluster)).length - countBefore).toBeLessThan(20);
});

test('a compacted log stays short, and gives the same state after a power cut', async () => {
  const { cluster, a } = await withMember({ size: 1, config: { 'segment.bytes': '1024' } });
  for (let offset = 1; offset <= 200; offset++) await a.commit(offset);
  await cluster.keepAlive([a], 20_000);
  expect((await storedBatches(cluster)).reduce((sum, count) => sum + count)).toBeLessThan(30);
  cluster.brokers[1].machine.powerCut();
  await restart(cluster);
  await cluster.wait(300);
  expect(await cluster.committed()).toEqual({ 'orders/0': 200 });
  expect(await a.beat()).toEqual({ memberEpoch: 1 });
});

test('commits go on when the disk refuses records, and fail clearly once the reserve is used', async () => {
  const { cluster, a } = await withMember({ size: 1 });
  const broker = cluster.brokers[1];
  const { drive } = broker.machine;
  const { topics, partitions } = topicUpdate();
  await broker.apply({ topics: [{ ...topics[0], name: 'other' }], partitions });
  const { produce } = await broker.connect();
  await cluster.keepAlive([a], 2000);
  drive.capacityBytes = Math.round(drive.usedBytes / 0.955);
  await cluster.keepAlive([a], 1000);
  expect(await cluster.run(produce([batchOf(1)]))).toEqual([[-1, 'DISK_FULL']]);
  expect(await a.commit(1)).toEqual(['ok']);

  drive.capacityBytes = drive.usedBytes;
  await cluster.keepAlive([a], 1000);
  // The journal has its blocks already, so some more are taken.
  let last = 1;
  const commitAll = async () => {
    for (; last < 5000; last++) expect(await a.commit(last + 1)).toEqual(['ok']);
  };
  await expect(commitAll()).rejects.toMatchObject({ code: 'DISK_FULL' });
  await cluster.wait(1500);
  expect(last).toBeGreaterThan(1);
  expect(await cluster.committed()).toEqual({ 'orders/0': last });
  drive.capacityBytes *= 2;
  await cluster.keepAlive([a], 1000);
  expect(await a.commit(last + 1)).toEqual(['ok']);
});

test('a damaged batch stops its coordinator with a clear error, and no offset is taken for missing', async () => {
  const { cluster, a } = await withMember({ size: 1 });
  await a.commit(1);
  const broker = cluster.brokers[1];
  await cluster.run(broker.shard.close());
  const [segment] = segmentsOf(broker);
  broker.machine.drive.flipByte(segment, broker.machine.drive.readFile(segment).length - 3);
  broker.machine.powerCut();
  await restart(cluster);
  await cluster.wait(5000);
  await expect(cluster.join('b')).rejects.toMatchObject({
    code: 'CORRUPT_DATA',
    message: expect.stringContaining('damaged'),
  });
});

const { key } = GROUP_RECORD_CODEC.encode(put('epoch', { group: 'g' }, undefined));

test.each([
  { record: { key, value: Buffer.of(2) }, cause: 'its version, 2, is unknown' },
  { record: { key: Buffer.of(8, 99), value: Buffer.of(1) }, cause: 'its kind, 99, is unknown' },
  { record: { key, value: Buffer.of(1, 8) }, cause: 'cannot be decoded' },
])('a record of which $cause is never skipped', async ({ record, cause }) => {
  const cluster = await GroupCluster.start();
  const broker = cluster.brokers[1];
  // Only under another name does the partition take a client's records.
  const { topics, partitions } = topicUpdate();
  await broker.apply({ topics, partitions });
  await cluster.run((await broker.connect()).produce([buildBatch([record])]));
  await broker.apply({
    deletedTopicIds: [GROUPS_ID],
    topics: [{ ...topics[0], name: GROUPS_TOPIC, partitionCount: 1 }],
  });
  await cluster.wait(5000);
  await expect(cluster.join('a')).rejects.toMatchObject({
    code: 'CORRUPT_DATA',
    message: expect.stringContaining(cause),
  });
  expect(broker.logged).toEqual([expect.stringContaining('offset 0')]);
});
