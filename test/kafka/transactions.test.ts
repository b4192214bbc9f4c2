import { GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { batchOf, errorOf, fetchRequest, type Rig, startRig } from './data.fixture.js';
import { abortAsKafkasTool, contentsOf, NEWER, OLDER, WireProducer } from './transactions.fixture.js';

const COMMITTED = { isolationLevel: 1 };
const LATEST = -1;

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

async function setUp(protocol = NEWER, timeoutMs = undefined) {
  const topic = await rig.topic({ partitions: 2 });
  const producer = await new WireProducer(rig.client, topic, protocol).start(timeoutMs);
  const read = async (offset = 0, options = COMMITTED) =>
    (await rig.client.fetch(topic, [offset], options))[0];
  return { topic, producer, read };
}

test('the newer protocol is advertised as a feature, and the internal topic is marked so', async () => {
  const software = { clientSoftwareName: 'test', clientSoftwareVersion: '1' };
  expect(await rig.client.call('ApiVersions', software, 4)).toMatchObject({
    finalizedFeaturesEpoch: 0,
    finalizedFeatures: [{ name: 'transaction.version', maxVersionLevel: 2 }],
  });
  await setUp();
  expect((await rig.client.describe(TRANSACTIONS_TOPIC)).isInternal).toBe(true);
});

describe.each([OLDER, NEWER])('in the $name protocol', (protocol) => {
  test('readers of committed records wait for the end, and are told what was aborted', async () => {
    const { topic, producer, read } = await setUp(protocol);
    await rig.client.produce(topic, batchOf(['before']));
    await producer.write('dropped');
    await producer.write('elsewhere', 1);
    await rig.client.produce(topic, batchOf(['behind']));
    expect(await read()).toMatchObject({ highWatermark: 3, lastStableOffset: 1, abortedTransactions: [] });
    expect(contentsOf(await read())).toEqual(['before']);
    // On the same connection, from where the last read ended.
    expect(contentsOf(await read(1, {}))).toEqual(['dropped', 'behind']);
    expect([errorOf(await read(2)), contentsOf(await read(2))]).toEqual(['NONE', []]);

    expect(await producer.end(false)).toBe('NONE');
    await producer.write('kept');
    expect(await producer.end(true)).toBe('NONE');
    expect(producer.producerEpoch).toBe(protocol === NEWER ? 2 : 0);
    const [first, second] = await rig.client.fetch(topic, [0, 0], COMMITTED);
    expect(contentsOf(first)).toEqual(['before', 'dropped', 'behind', 'ABORT', 'kept', 'COMMIT']);
    expect(first.abortedTransactions).toEqual([{ producerId: producer.producerId, firstOffset: 1 }]);
    expect(contentsOf(second)).toEqual(['elsewhere', 'ABORT']);
    expect((await read(4)).abortedTransactions).toEqual([]);
    expect((await read(0, {})).abortedTransactions).toBeNull();
  });

  test('an end can be repeated but not reversed, and a late batch opens nothing', async () => {
    const { producer, read } = await setUp(protocol);
    expect(await producer.end(true)).toBe('INVALID_TXN_STATE');
    await producer.write('a');
    const as = producer.identity;
    expect([await producer.end(true), await producer.end(true, { as })]).toEqual(['NONE', 'NONE']);
    expect(await producer.end(false, { as })).toBe('INVALID_TXN_STATE');
    expect(await producer.send('late', { as })).toBe(
      protocol === NEWER ? 'INVALID_PRODUCER_EPOCH' : 'TRANSACTION_ABORTABLE',
    );
    expect(await read()).toMatchObject({ highWatermark: 2, lastStableOffset: 2 });
  });

  test('a successor aborts the open transaction, and fences its producer', async () => {
    const { topic, producer, read } = await setUp(protocol);
    await producer.write('a');
    await new WireProducer(rig.client, topic, protocol, producer.transactionalId).start();
    expect(contentsOf(await read())).toEqual(['a', 'ABORT']);
    expect([await producer.send('b'), await producer.send('b', { index: 1 })]).toEqual(
      Array(2).fill('INVALID_PRODUCER_EPOCH'),
    );
    expect([
      await producer.end(true),
      await producer.end(false),
      await producer.init(producer.identity),
    ]).toEqual(Array(3).fill('PRODUCER_FENCED'));
  });

  test('a transaction that has timed out cannot commit, and its producer can take a new epoch', async () => {
    const { producer, read } = await setUp(protocol, 1);
    await producer.add([0]);
    await vi.waitFor(
      async () => expect((await producer.describe()).transactionState).toBe('CompleteAbort'),
      20_000,
    );
    expect(await producer.end(true)).toBe(protocol === NEWER ? 'INVALID_TXN_STATE' : 'PRODUCER_FENCED');
    expect([await producer.init(producer.identity), producer.producerEpoch]).toEqual(['NONE', 1]);
    expect(await producer.describe()).toMatchObject({
      transactionState: 'Empty',
      transactionTimeoutMs: 60_000,
    });
    await producer.write('a');
    expect(await producer.end(true)).toBe('NONE');
    expect(contentsOf(await read())).toEqual(['ABORT', 'a', 'COMMIT']);
  });
});

test('versions from before a code existed get the one that they know', async () => {
  const { producer } = await setUp(OLDER);
  expect(await producer.send('never added', { version: 10 })).toBe('INVALID_TXN_STATE');
  producer.producerEpoch++;
  const addGroup = (version) =>
    rig.client.call('AddOffsetsToTxn', { ...producer.identity, groupId: 'g' }, version);
  const codesAt = async (version) => [
    ...(await producer.add([0], version)),
    errorOf(await addGroup(version)),
    await producer.end(true, { version }),
    await producer.init(producer.identity, version + 2),
  ];
  expect(await codesAt(1)).toEqual(Array(4).fill('INVALID_PRODUCER_EPOCH'));
  expect(await codesAt(2)).toEqual(Array(4).fill('PRODUCER_FENCED'));
});

test('mistaken requests have their codes, and begin no transaction', async () => {
  const { topic, producer } = await setUp();
  for (const transactionTimeoutMs of [-1, 0, 900_001])
    expect(await producer.init({ transactionTimeoutMs })).toBe('INVALID_TRANSACTION_TIMEOUT');
  expect(await producer.init({ transactionalId: '' })).toBe('INVALID_REQUEST');
  expect(await producer.add([0, 2])).toEqual(['OPERATION_NOT_ATTEMPTED', 'UNKNOWN_TOPIC_OR_PARTITION']);
  expect(await new WireProducer(rig.client, TRANSACTIONS_TOPIC).add([0])).toEqual([
    'TOPIC_AUTHORIZATION_FAILED',
  ]);
  expect(await producer.send('a', { acks: 1 })).toBe('INVALID_REQUIRED_ACKS');
  const as = { ...producer.identity, transactionalId: 'unknown' };
  expect([await producer.send('a', { as }), await producer.end(true, { as })]).toEqual(
    Array(2).fill('INVALID_PRODUCER_ID_MAPPING'),
  );
  expect(await producer.describe()).toMatchObject({ transactionState: 'Empty', transactionStartTimeMs: -1 });
  expect(errorOf(await new WireProducer(rig.client, topic).describe())).toBe('TRANSACTIONAL_ID_NOT_FOUND');
});

test('a held fetch in a session sleeps through an open transaction, and wakes at its commit', async () => {
  const { topic, producer } = await setUp();
  await producer.write('a');
  const reader = await rig.connect();
  const { sessionId } = await reader.call(
    'Fetch',
    fetchRequest(topic, [0], { ...COMMITTED, sessionEpoch: 0 }),
    12,
  );
  const request = { ...COMMITTED, sessionId, sessionEpoch: 1, minBytes: 1, maxWaitMs: 600_000, topics: [] };
  const held = reader.call('Fetch', request, 12);
  await producer.write('b');
  await producer.end(true);
  const [partition] = (await held).responses[0].partitions;
  expect([partition.lastStableOffset, contentsOf(partition)]).toEqual([3, ['a', 'b', 'COMMIT']]);
});

test('ListOffsets gives a reader of committed records nothing from the stable offset on', async () => {
  const { topic, producer } = await setUp();
  await producer.write('a');
  const offsetsFor = (isolationLevel) =>
    Promise.all(
      [LATEST, 0, -3].map(async (timestamp) => {
        const topics = [{ name: topic, partitions: [{ partitionIndex: 0, timestamp }] }];
        const reply = await rig.client.call('ListOffsets', { replicaId: -1, isolationLevel, topics });
        return reply.topics[0].partitions[0].offset;
      }),
    );
  expect([await offsetsFor(0), await offsetsFor(1)]).toEqual([
    [1, 0, 0],
    [0, -1, -1],
  ]);
});

test('tools see an open transaction, and cannot tear it', async () => {
  const { topic, producer, read } = await setUp(OLDER);
  const { transactionalId, producerId, producerEpoch } = producer;
  await producer.write('a');
  await producer.write('b');
  await rig.client.call('FindCoordinator', { key: 'g' }, 3);
  await rig.client.call('AddOffsetsToTxn', { ...producer.identity, groupId: 'g' });
  expect(await producer.describe()).toMatchObject({
    ...producer.identity,
    transactionState: 'Ongoing',
    topics: [{ topic, partitions: [0] }, { topic: GROUPS_TOPIC }],
  });
  const { topics } = await rig.client.call('DescribeProducers', {
    topics: [{ name: topic, partitionIndexes: [0, 9] }],
  });
  expect(topics[0].partitions).toMatchObject([
    { activeProducers: [{ producerId, producerEpoch, lastSequence: 1, currentTxnStartOffset: 0 }] },
    { errorCode: 3 },
  ]);

  const list = (filters) =>
    rig.client.call('ListTransactions', { producerIdFilters: [producerId], ...filters });
  expect(await list({ stateFilters: ['Ongoing', 'Odd'], transactionalIdPattern: 'id-\\d+' })).toMatchObject({
    unknownStateFilters: ['Odd'],
    transactionStates: [{ transactionalId, producerId, transactionState: 'Ongoing' }],
  });
  for (const filter of [
    { stateFilters: ['Empty'] },
    { durationFilter: 600_000 },
    { transactionalIdPattern: 'id' },
  ])
    expect((await list(filter)).transactionStates).toEqual([]);
  expect(errorOf(await list({ transactionalIdPattern: '(' }))).toBe('INVALID_REGULAR_EXPRESSION');

  const abort = (change) => abortAsKafkasTool(rig.cluster.brokers[0], topic, change);
  expect([
    await abort(),
    await abort({ transactionResult: true }),
    await abort({ producerEpoch: -1 }),
  ]).toEqual(['INVALID_TXN_STATE', 'INVALID_REQUEST', 'INVALID_PRODUCER_EPOCH']);
  expect(await read()).toMatchObject({ highWatermark: 2, lastStableOffset: 0 });
});
