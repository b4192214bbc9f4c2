import { Admin, IncompleteListError } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { coordinatingPartition, GROUPS_TOPIC } from '@tailrace/rpc';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/eventually.js';

const HOUR_MS = 3_600_000;
const cluster = await startCluster({ size: 2 });
const { brokers } = cluster;
const admin = new Admin({ brokers });
const producer = new Producer({ brokers, compression: 'gzip' });
afterAll(async () => {
  await Promise.all([admin.close(), producer.close()]);
  await cluster.close();
});

const failure = (code, message = '') => ({ code, message: expect.stringContaining(message) });
const move = (group, topic, to, partition?) =>
  admin.resetGroup({ group, topic, partition, to, execute: true });
const committed = async (group) =>
  (await admin.describeGroup(group)).partitions.map((each) => each.committedOffset);

/** Ten records in one compressed batch for each partition. The one at offset n is 10 - n hours old. */
async function createAged(name, spec = {}) {
  const { partitionCount } = await admin.createTopic({ name, ...spec });
  const nowMs = Date.now();
  const records = Array.from({ length: 10 * partitionCount }, (_, index) => ({
    partition: Math.floor(index / 10),
    key: `k${index % 10}`,
    value: 'x'.repeat(200),
    timestamp: nowMs - (10 - (index % 10)) * HOUR_MS,
  }));
  await producer.sendMany(name, records);
}

async function lagsOf(group) {
  const { partitions } = await admin.describeGroup(group);
  return partitions.map(({ lag, lagMs }) => ({
    lag,
    hours: lagMs === null ? null : Math.round(lagMs / HOUR_MS),
  }));
}

test('before any group, there is nothing to list and a preview creates nothing, but a reset prepares a group', async () => {
  await createAged('first');
  await expect(admin.describeGroup('early')).rejects.toMatchObject(failure('UNKNOWN_GROUP'));
  expect(await admin.resetGroup({ group: 'early', topic: 'first', to: 'latest' })).toMatchObject({
    executed: false,
    newGroup: true,
    partitions: [{ oldOffset: null, newOffset: 10, difference: null }],
  });
  expect(await admin.listGroups()).toEqual([]);

  await move('early', 'first', { offset: 8 });
  expect(await admin.listGroups()).toEqual([{ name: 'early', state: 'empty', memberCount: 0 }]);
  await using consumer = new Consumer({ brokers, topics: ['first'], group: 'early' });
  const offsets = [];
  for await (const { offset } of consumer.records({ untilEnd: true })) offsets.push(offset);
  expect(offsets).toEqual([8, 9]);
});

test('lag is exact inside a compressed batch, and counts from the start without a commit or past a lost one', async () => {
  await createAged('aged', { partitions: 4 });
  await move('lagging', 'aged', { offset: 7 }, 0);
  await move('lagging', 'aged', 'latest', 1);
  await move('lagging', 'aged', { offset: 2 }, 3);
  await admin.deleteRecords({ topic: 'aged', partition: 3, beforeOffset: 5 });
  expect(await committed('lagging')).toEqual([7, 10, null, 2]);
  expect(await lagsOf('lagging')).toEqual([
    { lag: 3, hours: 3 },
    { lag: 0, hours: 0 },
    { lag: 10, hours: 10 },
    { lag: 5, hours: 5 },
  ]);
  const { lag, lagMs } = await admin.describeGroup('lagging');
  expect([lag, Math.round(lagMs / HOUR_MS)]).toEqual([18, 10]);
});

test('in a compacted hole, the lag in time is that of the next record that survives', async () => {
  const config = { 'cleanup.policy': 'compact', 'segment.bytes': 1024, 'min.cleanable.dirty.ratio': '0' };
  await admin.createTopic({ name: 'holed', config });
  const send = (key, hours) =>
    producer.send({
      topic: 'holed',
      key,
      value: crypto.getRandomValues(new Uint8Array(600)),
      timestamp: Date.now() - hours * HOUR_MS,
    });
  for (const hours of [9, 8, 7, 6]) await send('same', hours);
  for (const key of ['a', 'b', 'c']) await send(key, 1);
  await move('in-hole', 'holed', { offset: 1 });
  await eventually(async () => expect(await lagsOf('in-hole')).toEqual([{ lag: 6, hours: 6 }]));
});

test('a reset reaches a whole group, a topic or a partition, and only when executed', async () => {
  await createAged('left', { partitions: 2 });
  await createAged('right');
  await move('both', 'left', { offset: 4 });
  await move('both', 'right', 'latest');
  const to = { timestamp: new Date(Date.now() - 3.5 * HOUR_MS) };
  expect((await admin.resetGroup({ group: 'both', to })).partitions).toEqual([
    { topic: 'left', partition: 0, oldOffset: 4, newOffset: 7, difference: 3 },
    { topic: 'left', partition: 1, oldOffset: 4, newOffset: 7, difference: 3 },
    { topic: 'right', partition: 0, oldOffset: 10, newOffset: 7, difference: -3 },
  ]);
  expect(await committed('both')).toEqual([4, 4, 10]);
  await move('both', undefined, to);
  await move('both', 'left', { offset: 0 }, 1);
  expect(await committed('both')).toEqual([7, 0, 7]);
  await move('both', 'right', { timestamp: Date.now() + HOUR_MS });
  await admin.deleteRecords({ topic: 'left', partition: 1, beforeOffset: 3 });
  await move('both', 'left', 'earliest');
  expect(await committed('both')).toEqual([0, 3, 10]);

  const cases = [
    [() => move('both', 'left', { offset: 11 }), 'OFFSET_OUT_OF_RANGE', 'left/0 has no offset 11'],
    [() => move('both', 'left', { offset: 2 }), 'OFFSET_OUT_OF_RANGE', 'from 3 to its end, 10'],
    [() => move('bothh', undefined, 'latest'), 'UNKNOWN_GROUP', 'Did you mean "both"?'],
    [() => admin.deleteGroup('bothh'), 'UNKNOWN_GROUP', 'Did you mean "both"?'],
    [() => move('both', 'lefft', 'latest'), 'UNKNOWN_TOPIC', 'Did you mean "left"?'],
    [() => move('both', 'left', 'latest', 2), 'UNKNOWN_PARTITION', 'from 0 to 1'],
    [() => move('both', undefined, 'latest', 0), 'INVALID_ARGUMENT', 'Name the topic'],
    [() => move('both', 'left', 5), 'INVALID_ARGUMENT', '{ offset }'],
  ];
  for (const [call, code, message] of cases)
    await expect(call()).rejects.toMatchObject(failure(code, message));
  expect(await committed('both')).toEqual([0, 3, 10]);

  await admin.deleteTopic('right');
  expect(await committed('both')).toEqual([0, 3]);
  await admin.deleteGroup('both');
  await expect(admin.describeGroup('both')).rejects.toMatchObject(failure('UNKNOWN_GROUP'));
});

test('a stuck partition names its record, owner and error, and a live member bars a reset and a deletion', async () => {
  await createAged('jobs');
  const worker = new Consumer({
    brokers,
    topics: ['jobs'],
    group: 'busy',
    clientId: 'worker-1',
    sessionTimeoutMs: 1500,
  });
  onTestFinished(() => worker.close());
  const startedAtMs = Date.now();
  const running = worker.run(
    ({ offset }) => {
      if (offset === 4) throw new Error('no such customer');
    },
    { retries: 1000 },
  );

  const group = await eventually(async () => {
    const described = await admin.describeGroup('busy');
    expect(described.partitions).toMatchObject([
      {
        committedOffset: 4,
        lag: 6,
        stuck: { offset: 4, lastError: expect.stringContaining('no such customer') },
      },
    ]);
    return described;
  });
  const [{ owner, stuck }] = group.partitions;
  expect(stuck.attempts).toBeGreaterThan(0);
  expect(stuck.sinceMs).toBeGreaterThanOrEqual(startedAtMs);
  expect(group).toMatchObject({
    state: 'stable',
    members: [{ id: owner, clientId: 'worker-1', partitions: [{ topic: 'jobs', partition: 0 }] }],
  });
  expect(await admin.resetGroup({ group: 'busy', to: 'latest' })).toMatchObject({ liveMemberCount: 1 });
  await expect(move('busy', 'jobs', 'latest')).rejects.toMatchObject(failure('GROUP_NOT_EMPTY'));
  await expect(admin.deleteGroup('busy')).rejects.toMatchObject(failure('GROUP_NOT_EMPTY'));

  await worker.close({ drainMs: 0 });
  await running;
  await move('busy', 'jobs', { offset: 5 });
  expect((await admin.describeGroup('busy')).partitions).toMatchObject([{ committedOffset: 5, stuck: null }]);
});

test('a group of more partitions than one request holds is reset and described', async () => {
  await createAged('wide', { partitions: 600, replicas: 1 });
  await move('wide', 'wide', { offset: 9 });
  expect(await lagsOf('wide')).toEqual(Array(600).fill({ lag: 1, hours: 1 }));
  await admin.deleteTopic('wide');
});

test('a coordinator or a leader that is down is said, and hides nothing else', async () => {
  await createAged('split', { partitions: 2, replicas: 1 });
  await admin.alterTopic(GROUPS_TOPIC, { replicas: 1 });
  await admin.waitForMoves();
  const { partitions } = await admin.describeTopic(GROUPS_TOPIC);
  const names = Array.from({ length: 50 }, (_, index) => `split-${index}`);
  const [near, far] = [1, 2].map((id) =>
    names.find((name) => partitions[coordinatingPartition(name, partitions.length)].leader === id),
  );
  for (const name of [near, far]) await move(name, 'split', { offset: 6 });
  await cluster.stopBroker(2);

  const error = await admin.listGroups().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(IncompleteListError);
  expect(error.message).toContain('Broker 2 is down.');
  expect(error.found.map(({ name }) => name).filter((name) => names.includes(name))).toEqual([near]);

  const described = await admin.describeGroup(near);
  expect(described).toMatchObject({ lag: null, lagMs: null });
  expect(described.partitions.toSorted((a, b) => b.lag - a.lag)).toMatchObject([
    { committedOffset: 6, lag: 4 },
    { committedOffset: 6, endOffset: null, lag: null, lagMs: null, error: 'Broker 2 is down.' },
  ]);
  await using hasty = new Admin({ brokers, requestTimeoutMs: 1000 });
  await Promise.all([
    expect(hasty.describeGroup(far)).rejects.toMatchObject(failure('UNAVAILABLE', 'Broker 2 is down.')),
    expect(hasty.resetGroup({ group: near, to: 'latest', execute: true })).rejects.toMatchObject(
      failure('UNAVAILABLE', 'Nothing was reset'),
    ),
  ]);
  expect(await committed(near)).toEqual([6, 6]);
});
