import { KafkaError, ZERO_UUID } from '@tailrace/kafka-protocol';
import { Producer } from '@tailrace/producer';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failure, pairs, topic, useCluster } from './admin.fixture.js';
import { WireClient } from './wire-client.fixture.js';

const rig = useCluster({ size: 2, shards: 2 });
const timeoutMs = 30_000;

const placed = (name, ...lists) =>
  topic(name, { assignments: lists.map((brokerIds, partitionIndex) => ({ partitionIndex, brokerIds })) });
const names = async () => (await rig.admin.listTopics()).map(({ name }) => name);
const replicasOf = async (name) =>
  (await rig.admin.describeTopic(name)).partitions.map((each) => each.replicas);

async function connect(address) {
  const client = await WireClient.connect(address);
  onTestFinished(() => client.close());
  return client;
}

async function send(name, count) {
  await using producer = new Producer({ brokers: rig.cluster.brokers, compression: 'none' });
  for (let sent = 0; sent < count; sent++)
    await producer.send({ topic: name, partition: 0, key: `${sent}`, value: 'x'.repeat(1000) });
}

test('a created topic has the defaults for -1, and its id and settings are in the reply', async () => {
  const created = await rig.create(topic('plain', { configs: pairs({ 'retention.ms': '1000' }) }));
  const { id } = await rig.admin.describeTopic('plain');
  expect(created).toMatchObject({ errorCode: 0, topicId: id, numPartitions: 1, replicationFactor: 2 });
  expect(created.configs).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'retention.ms', value: '1000', configSource: 1 }),
      expect.objectContaining({ name: 'cleanup.policy', value: 'delete', configSource: 5 }),
    ]),
  );
  expect(await rig.create(topic('plain'))).toMatchObject(failure('TOPIC_ALREADY_EXISTS', 'plain'));
});

test.each([
  [topic('a/b'), 'INVALID_TOPIC_EXCEPTION', 'not a topic name'],
  [topic('__groups'), 'INVALID_TOPIC_EXCEPTION', 'internal'],
  [topic('bad', { numPartitions: 0 }), 'INVALID_PARTITIONS', '0 partitions'],
  [topic('bad', { numPartitions: -2 }), 'INVALID_PARTITIONS', '-2 partitions'],
  [topic('bad', { replicationFactor: -2 }), 'INVALID_REPLICATION_FACTOR', '-2 replicas'],
  [topic('bad', { configs: pairs({ 'retension.ms': '1' }) }), 'INVALID_CONFIG', 'Did you mean'],
  [topic('bad', { configs: pairs({ 'retention.ms': null }) }), 'INVALID_CONFIG', 'needs a value'],
  [topic('bad', { configs: pairs({ 'compression.type': 'gzip' }) }), 'INVALID_CONFIG', 'compression.type'],
  [topic('bad', { configs: pairs({ 'min.insync.replicas': '3' }) }), 'INVALID_CONFIG', 'replica count'],
  [{ ...placed('bad', [1]), numPartitions: 1 }, 'INVALID_REQUEST', 'give -1'],
  [placed('bad', [9]), 'INVALID_REPLICA_ASSIGNMENT', 'no broker 9'],
  [placed('bad', []), 'INVALID_REPLICA_ASSIGNMENT', 'one or more'],
  [placed('bad', [1, 1_000_001]), 'INVALID_REPLICA_ASSIGNMENT', 'different brokers'],
  [placed('bad', [1, 2], [1]), 'INVALID_REPLICA_ASSIGNMENT', 'Partition 1'],
  [
    topic('bad', { assignments: [{ partitionIndex: 1, brokerIds: [1] }] }),
    'INVALID_REPLICA_ASSIGNMENT',
    '0 to 0',
  ],
])('creation %# is refused with $1', async (wanted, code, message) => {
  for (const validateOnly of [true, false])
    expect(await rig.create(wanted, { validateOnly })).toMatchObject(failure(code, message));
  expect(await names()).not.toContain(wanted.name);
});

test('a request ends at its timeout, and without enough brokers in the end', async () => {
  const wide = topic('wide', { replicationFactor: 3 });
  expect(await rig.create(wide, { timeoutMs: 50 })).toMatchObject(failure('REQUEST_TIMED_OUT'));
  expect(await rig.create(wide, { timeoutMs: 0 })).toMatchObject(
    failure('INVALID_REPLICATION_FACTOR', 'has 2'),
  );
});

test('validating creates nothing', async () => {
  const validated = await rig.create(topic('dry', { numPartitions: 3 }), { validateOnly: true });
  expect(validated).toMatchObject({ errorCode: 0, numPartitions: 3 });
  expect(await names()).not.toContain('dry');
});

test('a name given twice is refused once, and the other topics are created', async () => {
  const { topics } = await rig.kafka.call(
    'CreateTopics',
    { topics: ['twice', 'once', 'twice'].map((name) => topic(name)) },
    2,
  );
  expect(topics).toMatchObject([
    { name: 'twice', ...failure('INVALID_REQUEST') },
    { name: 'once', errorCode: 0 },
  ]);
  expect((await names()).filter((name) => name.endsWith('ce'))).toEqual(['once']);
});

test('one request creates and deletes more topics than are in flight at once, up to a limit', async () => {
  const many = (length) =>
    Array.from({ length }, (_, index) => topic(`many-${index}`, { replicationFactor: 1 }));
  const codes = (results) => [...new Set(results.map(({ errorCode }) => errorCode))];
  const create = async (count) => (await rig.kafka.call('CreateTopics', { topics: many(count) })).topics;
  expect(codes(await create(10_001))).toEqual([KafkaError.POLICY_VIOLATION]);
  expect(codes(await create(300))).toEqual([0]);
  const topicNames = (await names()).filter((name) => name.startsWith('many-'));
  expect(topicNames).toHaveLength(300);
  expect(codes((await rig.kafka.call('DeleteTopics', { topicNames, timeoutMs }, 5)).responses)).toEqual([0]);
  expect(await names()).not.toContain('many-299');
});

test('partitions are added, where an assignment says if there is one', async () => {
  await rig.create(placed('grown', [2, 1], [2, 1]));
  const grow = async (wanted, validateOnly = false) =>
    (
      await rig.kafka.call('CreatePartitions', {
        topics: [{ name: 'grown', ...wanted }],
        timeoutMs,
        validateOnly,
      })
    ).results[0];
  const assignments = [{ brokerIds: [2, 1] }];
  expect(await grow({ count: 9 }, true)).toMatchObject({ errorCode: 0 });
  for (const count of [-1, 1, 2]) expect(await grow({ count })).toMatchObject(failure('INVALID_PARTITIONS'));
  expect(await grow({ count: 4, assignments })).toMatchObject(
    failure('INVALID_REPLICA_ASSIGNMENT', '2 to 3'),
  );
  expect(await grow({ name: 'nope', count: 4 })).toMatchObject(failure('UNKNOWN_TOPIC_OR_PARTITION'));
  await grow({ count: 3, assignments });
  expect(await replicasOf('grown')).toEqual(Array(3).fill([2, 1]));
  await grow({ count: 5 });
  expect(await replicasOf('grown')).toHaveLength(5);
});

test('topics are deleted by name or by id', async () => {
  const [first, second] = [await rig.create(topic('first')), await rig.create(topic('second'))];
  const topics = [
    { name: 'first' },
    { topicId: second.topicId },
    { name: 'nope' },
    { topicId: 'f'.repeat(32) },
    { name: 'both', topicId: first.topicId },
    { topicId: ZERO_UUID },
  ];
  expect((await rig.kafka.call('DeleteTopics', { topics, timeoutMs })).responses).toMatchObject([
    { name: 'first', topicId: first.topicId, errorCode: 0 },
    { name: 'second', topicId: second.topicId, errorCode: 0 },
    failure('UNKNOWN_TOPIC_OR_PARTITION', 'nope'),
    failure('UNKNOWN_TOPIC_ID'),
    failure('INVALID_REQUEST'),
    failure('INVALID_REQUEST'),
  ]);
  expect((await names()).filter((name) => name === 'first' || name === 'second')).toEqual([]);
});

test('records are deleted up to an offset or the end, at the leader', async () => {
  await rig.create(placed('cut', [1], [2]));
  await rig.create({ ...placed('kept', [1]), configs: pairs({ 'cleanup.policy': 'compact' }) });
  await send('cut', 5);
  const cut = async (name, partitionIndex, offset) => {
    const topics = [{ name, partitions: [{ partitionIndex, offset }] }];
    const { errorCode, lowWatermark } = (await rig.kafka.call('DeleteRecords', { topics, timeoutMs }))
      .topics[0].partitions[0];
    return [errorCode, lowWatermark];
  };
  expect([await cut('cut', 0, 2), await cut('cut', 0, 1), await cut('cut', 0, -1)]).toEqual([
    [0, 2],
    [0, 2],
    [0, 5],
  ]);
  expect(await rig.admin.listOffsets('cut', { partitions: [0] })).toMatchObject([{ startOffset: 5 }]);
  for (const [code, ...request] of [
    ['OFFSET_OUT_OF_RANGE', 'cut', 0, 6],
    ['OFFSET_OUT_OF_RANGE', 'cut', 0, -2],
    ['NOT_LEADER_OR_FOLLOWER', 'cut', 1, 0],
    ['UNKNOWN_TOPIC_OR_PARTITION', 'cut', -1, 0],
    ['UNKNOWN_TOPIC_OR_PARTITION', 'nope', 0, 0],
    ['POLICY_VIOLATION', 'kept', 0, 0],
  ])
    expect(await cut(...request)).toEqual([KafkaError[code], -1]);
});

test('each shard gives the sizes of its own logs', async () => {
  await rig.create(placed('sized', [1_000_002], [1_000_002], [2]));
  await send('sized', 3);
  const { brokers } = await rig.kafka.call('DescribeCluster', {});
  const shard = await connect(brokers.find(({ brokerId }) => brokerId === 1_000_002));
  const sizes = async (topics) => {
    const [folder] = (await shard.call('DescribeLogDirs', { topics })).results;
    expect(folder.usableBytes).toBeGreaterThan(0);
    const { partitions } = folder.topics.find(({ name }) => name === 'sized');
    return Object.fromEntries(partitions.map((each) => [each.partitionIndex, each.partitionSize]));
  };
  // A batch's header is 61 bytes, and the record's own fields and key are 10.
  expect(await sizes(null)).toEqual({ 0: 3 * 1071, 1: 0 });
  expect(await sizes([{ topic: 'sized', partitions: [1, 2] }])).toEqual({ 1: 0 });
});

test('the cluster is described as Metadata has it, and has no ACLs', async () => {
  const { clusterId, controllerId, brokers } = await rig.kafka.call('Metadata', { topics: [] }, 12);
  expect(await rig.kafka.call('DescribeCluster', { includeClusterAuthorizedOperations: true })).toMatchObject(
    {
      clusterId,
      controllerId,
      brokers: brokers.map(({ nodeId, host, port }) => ({ brokerId: nodeId, host, port })),
      clusterAuthorizedOperations: 8096,
    },
  );
  expect(await rig.kafka.call('DescribeCluster', { endpointType: 2 })).toMatchObject(
    failure('MISMATCHED_ENDPOINT_TYPE'),
  );
  const filter = { resourceTypeFilter: 1, operation: 1, permissionType: 1 };
  expect(await rig.kafka.call('DescribeAcls', filter)).toMatchObject(failure('SECURITY_DISABLED'));
  const disabled = [failure('SECURITY_DISABLED')];
  expect((await rig.kafka.call('DeleteAcls', { filters: [filter] })).filterResults).toMatchObject(disabled);
  expect((await rig.kafka.call('CreateAcls', { creations: [{}] })).results).toMatchObject(disabled);
});

test('a broker that is down is fenced, takes no topic alone, and holds up a move', async () => {
  await rig.create(placed('moving', [2], [1]));
  await rig.cluster.stopBroker(2);
  const idsOf = async (includeFencedBrokers) =>
    (await rig.kafka.call('DescribeCluster', { includeFencedBrokers })).brokers.map((each) => [
      each.brokerId,
      each.isFenced,
    ]);
  expect(await idsOf(false)).toEqual([
    [1, false],
    [1_000_001, false],
  ]);
  expect(await idsOf(true)).toContainEqual([2, true]);
  expect(await rig.create(placed('orphan', [2]))).toMatchObject(
    failure('INVALID_REPLICA_ASSIGNMENT', 'live'),
  );

  await rig.admin.reassign({ topic: 'moving', partition: 0, replicas: [1] });
  const list = async (topics) => (await rig.kafka.call('ListPartitionReassignments', { topics })).topics;
  const added = expect.toBeOneOf([1, 1_000_001]);
  const move = { partitionIndex: 0, replicas: [2, added], addingReplicas: [added], removingReplicas: [2] };
  await vi.waitFor(
    async () => expect(await list(null)).toContainEqual({ name: 'moving', partitions: [move] }),
    { timeout: 10_000 },
  );
  expect(await list([{ name: 'moving', partitionIndexes: [1] }])).toEqual([]);
});
