import { kafkaErrorName } from '@tailrace/kafka-protocol';
import { GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { batchOf, fetchRequest, produceRequest } from '../kafka/data.fixture.js';
import { openTransaction, termsOf, transactionalBatch } from './rights.fixture.js';

const TOPIC = 2;
const BROKER = 4;
const NO_BYTES = Buffer.alloc(0);
const READ_BIT = 1 << 3;
const ALTER_BIT = 1 << 7;

/** The first error anywhere in a response. */
export function errorIn(value) {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return undefined;
  const code = value.errorCode || value.topicConfigErrorCode;
  return code ? kafkaErrorName(code) : Object.values(value).map(errorIn).find(Boolean);
}

/** In the newest version, unless another is given. `shows` says whether the response has what was asked for. */
const calling =
  (name, requestOf, { version, shows = () => true } = {}) =>
  async (client, scene, prepared) => {
    const response = await client.call(name, requestOf(scene, prepared), version);
    return errorIn(response) ?? (shows(response, scene) ? 'OK' : 'HIDDEN');
  };
const naming = (what) => (response, scene) => JSON.stringify(response).includes(`"${scene[what]}"`);
const hidden = (...needs) => Object.fromEntries(needs.map((need) => [need, 'HIDDEN']));

const identityOf = ({ id, producer }) => ({
  transactionalId: id,
  producerId: producer.producerId,
  producerEpoch: producer.epoch,
});
const commitsOf = ({ topic, at }) => [
  { name: topic, topicId: at.topicId, partitions: [{ partitionIndex: 0, committedOffset: 1 }] },
];
const settingOf = (resourceType, resourceName, configs) => ({
  resources: [{ resourceType, resourceName, configs }],
});
const RETENTION = [{ name: 'retention.ms', value: '123456789', configOperation: 0 }];

export const joinOf = ({ group }) => ({
  groupId: group,
  sessionTimeoutMs: 300_000,
  rebalanceTimeoutMs: 300_000,
  memberId: '',
  protocolType: 'test',
  protocols: [{ name: 'p', metadata: NO_BYTES }],
});
const syncOf = ({ group }, member) => ({ groupId: group, ...member, assignments: [] });
async function join(scene) {
  const { memberId, generationId } = await scene.rig.serviceKafka.call('JoinGroup', joinOf(scene), 3);
  return { memberId, generationId };
}
export const beatOf = ({ group, topic }) => ({
  groupId: group,
  memberId: 'm',
  memberEpoch: 0,
  rebalanceTimeoutMs: 60_000,
  subscribedTopicNames: [topic],
  topicPartitions: [],
});
const joinConsumerGroup = ({ rig, group, topic }) =>
  rig.service.call('groupHeartbeat', { group, memberId: 'm', terms: termsOf({ topics: [topic] }) });

/** One row for the last version that names topics, and one for the newest, which gives ids. */
const byNameAndId = (name, lastByName, { requestOf, shows, ...row }) => ({
  [name]: { ...row, run: calling(name, requestOf, { version: lastByName, shows }) },
  [`${name}, by topic id`]: { ...row, run: calling(name, requestOf, { shows }) },
});

const aclOf = ({ fresh }) => ({
  resourceType: TOPIC,
  resourceName: fresh,
  principal: 'User:other',
  host: '*',
  operation: 3,
  permissionType: 3,
});
const aclFilterOf = ({ fresh }) => ({
  resourceTypeFilter: TOPIC,
  resourceNameFilter: fresh,
  operation: 1,
  permissionType: 1,
});
const createAcl = (scene) => scene.rig.serviceKafka.call('CreateAcls', { creations: [aclOf(scene)] });

export const KAFKA_ROWS = {
  ApiVersions: { needs: [], beforeSignIn: 'OK', run: calling('ApiVersions', () => ({}), { version: 0 }) },
  SaslHandshake: {
    needs: [],
    beforeSignIn: 'OK',
    run: calling('SaslHandshake', () => ({ mechanism: 'PLAIN' })),
  },
  SaslAuthenticate: {
    needs: [],
    beforeSignIn: 'SASL_AUTHENTICATION_FAILED',
    gives: 'SASL_AUTHENTICATION_FAILED',
    run: calling('SaslAuthenticate', () => ({ authBytes: NO_BYTES })),
  },

  Metadata: {
    needs: ['describe topic'],
    run: calling('Metadata', ({ topic }) => ({ topics: [{ name: topic }], allowAutoTopicCreation: false })),
  },
  'Metadata, by topic id': {
    needs: ['describe topic'],
    run: calling('Metadata', ({ at }) => ({ topics: [{ name: null, topicId: at.topicId }] })),
  },
  'Metadata, of all topics': {
    needs: ['describe topic'],
    without: hidden('describe topic'),
    run: calling('Metadata', () => ({ topics: null }), { shows: naming('topic') }),
  },
  'Metadata, creating a topic': {
    needs: ['describe fresh', 'create fresh'],
    or: ['create cluster'],
    changes: true,
    run: calling('Metadata', ({ fresh }) => ({ topics: [{ name: fresh }], allowAutoTopicCreation: true })),
  },
  'Metadata, with authorized operations': {
    needs: ['read topic'],
    without: hidden('read topic'),
    run: calling(
      'Metadata',
      ({ topic }) => ({ topics: [{ name: topic }], includeTopicAuthorizedOperations: true }),
      {
        shows: ({ topics }) => topics[0].topicAuthorizedOperations & READ_BIT,
      },
    ),
  },
  ...byNameAndId('Produce', 12, {
    needs: ['write topic'],
    changes: true,
    requestOf: ({ topic, at }) => ({
      ...produceRequest(),
      topicData: [
        { name: topic, topicId: at.topicId, partitionData: [{ index: 0, records: batchOf(['x']) }] },
      ],
    }),
  }),
  'Produce, in a transaction': {
    needs: ['write topic', 'write transactional-id'],
    changes: true,
    run: calling(
      'Produce',
      ({ topic, id, producer }) =>
        produceRequest(topic, transactionalBatch(producer), { transactionalId: id }),
      { version: 12 },
    ),
  },
  "Produce, outside another's open transaction with its producer id": {
    needs: [],
    gives: 'INVALID_TXN_STATE',
    prepare: openTransaction,
    run: calling(
      'Produce',
      ({ topic, producer: { producerId, epoch } }) =>
        produceRequest(topic, batchOf(['x'], { producerId, producerEpoch: epoch + 1, baseSequence: 0 })),
      { version: 12 },
    ),
  },
  ...Object.fromEntries(
    [GROUPS_TOPIC, TRANSACTIONS_TOPIC].map((name) => [
      `Produce, to ${name}`,
      {
        needs: [],
        gives: 'INVALID_TOPIC_EXCEPTION',
        run: calling('Produce', () => produceRequest(name, batchOf(['x'])), { version: 12 }),
      },
    ]),
  ),
  ...byNameAndId('Fetch', 12, {
    needs: ['read topic'],
    requestOf({ topic, at }) {
      const request = fetchRequest(topic, [0]);
      return { ...request, topics: [{ ...request.topics[0], topicId: at.topicId }] };
    },
    shows: ({ responses }) => responses[0].partitions[0].records.length > 0,
  }),
  'Fetch, claiming to be a replica': {
    needs: ['read topic'],
    run: calling('Fetch', ({ topic }) => fetchRequest(topic, [0], { replicaId: 2 }), { version: 12 }),
  },
  ListOffsets: {
    needs: ['describe topic'],
    run: calling('ListOffsets', ({ topic }) => ({
      replicaId: -1,
      topics: [{ name: topic, partitions: [{ partitionIndex: 0, timestamp: -1 }] }],
    })),
  },
  OffsetForLeaderEpoch: {
    needs: ['describe topic'],
    run: calling('OffsetForLeaderEpoch', ({ topic }) => ({
      topics: [{ topic, partitions: [{ partition: 0, leaderEpoch: 0 }] }],
    })),
  },

  FindCoordinator: {
    needs: ['describe group'],
    run: calling('FindCoordinator', ({ group }) => ({ key: group, keyType: 0 }), { version: 3 }),
  },
  'FindCoordinator, of a transactional id': {
    needs: ['describe transactional-id'],
    run: calling('FindCoordinator', ({ id }) => ({ coordinatorKeys: [id], keyType: 1 })),
  },
  JoinGroup: { needs: ['read group'], changes: true, run: calling('JoinGroup', joinOf, { version: 3 }) },
  SyncGroup: { needs: ['read group'], changes: true, prepare: join, run: calling('SyncGroup', syncOf) },
  Heartbeat: { needs: ['read group'], prepare: join, run: calling('Heartbeat', syncOf) },
  LeaveGroup: {
    needs: ['read group'],
    changes: true,
    prepare: join,
    run: calling('LeaveGroup', syncOf, { version: 2 }),
  },
  ConsumerGroupHeartbeat: {
    needs: ['read group', 'describe topic'],
    changes: true,
    run: calling('ConsumerGroupHeartbeat', beatOf),
  },
  ...byNameAndId('OffsetCommit', 9, {
    needs: ['read group', 'read topic'],
    changes: true,
    requestOf: (scene) => ({ groupId: scene.group, topics: commitsOf(scene) }),
  }),
  ...byNameAndId('OffsetFetch', 9, {
    needs: ['describe group', 'describe topic'],
    requestOf: ({ group, topic, at }) => ({
      groups: [{ groupId: group, topics: [{ name: topic, topicId: at.topicId, partitionIndexes: [0] }] }],
    }),
  }),
  'OffsetFetch, of all topics': {
    needs: ['describe group', 'describe topic'],
    without: hidden('describe topic'),
    run: calling('OffsetFetch', ({ group }) => ({ groupId: group, topics: null }), {
      version: 7,
      shows: naming('topic'),
    }),
  },
  OffsetDelete: {
    needs: ['delete group', 'read topic'],
    changes: true,
    run: calling('OffsetDelete', (scene) => ({ groupId: scene.group, topics: commitsOf(scene) })),
  },
  DescribeGroups: {
    needs: ['describe group', 'describe topic', 'read group'],
    without: hidden('read group'),
    prepare: joinConsumerGroup,
    run: calling('DescribeGroups', ({ group }) => ({ groups: [group], includeAuthorizedOperations: true }), {
      shows: ({ groups }) => groups[0].authorizedOperations & READ_BIT,
    }),
  },
  ConsumerGroupDescribe: {
    needs: ['describe group', 'describe topic'],
    prepare: joinConsumerGroup,
    run: calling('ConsumerGroupDescribe', ({ group }) => ({ groupIds: [group] })),
  },
  ListGroups: {
    needs: ['describe group'],
    without: hidden('describe group'),
    run: calling('ListGroups', () => ({}), { shows: naming('group') }),
  },
  DeleteGroups: {
    needs: ['delete group'],
    changes: true,
    run: calling('DeleteGroups', ({ group }) => ({ groupsNames: [group] })),
  },

  InitProducerId: {
    needs: ['write any-topic'],
    or: ['idempotent-write cluster'],
    without: { 'write any-topic': 'CLUSTER_AUTHORIZATION_FAILED' },
    run: calling('InitProducerId', () => ({ transactionalId: null, transactionTimeoutMs: 0 }), {
      version: 5,
    }),
  },
  'InitProducerId, with a transactional id': {
    needs: ['write transactional-id'],
    changes: true,
    run: calling('InitProducerId', ({ id }) => ({ transactionalId: id, transactionTimeoutMs: 60_000 }), {
      version: 5,
    }),
  },
  AddPartitionsToTxn: {
    needs: ['write transactional-id', 'write topic'],
    changes: true,
    run: calling('AddPartitionsToTxn', (scene) => ({
      ...identityOf(scene),
      topics: [{ name: scene.topic, partitions: [0] }],
    })),
  },
  'AddPartitionsToTxn, of an internal topic': {
    needs: [],
    gives: 'TOPIC_AUTHORIZATION_FAILED',
    run: calling('AddPartitionsToTxn', (scene) => ({
      ...identityOf(scene),
      topics: [{ name: GROUPS_TOPIC, partitions: [0] }],
    })),
  },
  AddOffsetsToTxn: {
    needs: ['write transactional-id', 'read group'],
    changes: true,
    run: calling('AddOffsetsToTxn', (scene) => ({ ...identityOf(scene), groupId: scene.group })),
  },
  ...byNameAndId('TxnOffsetCommit', 5, {
    needs: ['write transactional-id', 'read group', 'read topic'],
    changes: true,
    requestOf: (scene) => ({ ...identityOf(scene), groupId: scene.group, topics: commitsOf(scene) }),
  }),
  EndTxn: {
    needs: ['write transactional-id'],
    changes: true,
    prepare: openTransaction,
    run: calling('EndTxn', (scene) => ({ ...identityOf(scene), committed: true })),
  },
  WriteTxnMarkers: {
    needs: ['alter cluster', 'describe topic'],
    run: calling('WriteTxnMarkers', (scene) => markerOf(scene, false)),
  },
  'WriteTxnMarkers, to commit': {
    needs: [],
    gives: 'INVALID_REQUEST',
    prepare: openTransaction,
    run: calling('WriteTxnMarkers', (scene) => markerOf(scene, true)),
  },
  DescribeProducers: {
    needs: ['read topic'],
    run: calling('DescribeProducers', ({ topic }) => ({ topics: [{ name: topic, partitionIndexes: [0] }] })),
  },
  DescribeTransactions: {
    needs: ['describe transactional-id', 'describe topic'],
    without: hidden('describe topic'),
    prepare: openTransaction,
    run: calling('DescribeTransactions', ({ id }) => ({ transactionalIds: [id] }), {
      shows: naming('topic'),
    }),
  },
  ListTransactions: {
    needs: ['describe transactional-id'],
    without: hidden('describe transactional-id'),
    run: calling('ListTransactions', () => ({}), { shows: naming('id') }),
  },

  CreateTopics: {
    needs: ['create fresh'],
    or: ['create cluster'],
    changes: true,
    run: calling('CreateTopics', newTopicOf, { version: 4 }),
  },
  'CreateTopics, by the cluster': {
    needs: ['create cluster'],
    or: ['create fresh'],
    without: { 'create cluster': 'TOPIC_AUTHORIZATION_FAILED' },
    changes: true,
    run: calling('CreateTopics', newTopicOf, { version: 4 }),
  },
  'CreateTopics, with the settings in its response': {
    needs: ['create fresh', 'describe-configs fresh'],
    or: ['create cluster'],
    run: calling('CreateTopics', (scene) => ({ ...newTopicOf(scene), validateOnly: true })),
  },
  DeleteTopics: {
    needs: ['delete topic', 'describe topic'],
    changes: true,
    run: calling('DeleteTopics', ({ topic }) => ({ topicNames: [topic], timeoutMs: 0 }), { version: 5 }),
  },
  'DeleteTopics, by topic id': {
    needs: ['delete topic', 'describe topic'],
    changes: true,
    run: calling('DeleteTopics', ({ at }) => ({
      topics: [{ name: null, topicId: at.topicId }],
      timeoutMs: 0,
    })),
  },
  DeleteRecords: {
    needs: ['delete topic'],
    changes: true,
    run: calling('DeleteRecords', ({ topic }) => ({
      topics: [{ name: topic, partitions: [{ partitionIndex: 0, offset: 1 }] }],
      timeoutMs: 0,
    })),
  },
  CreatePartitions: {
    needs: ['alter topic'],
    changes: true,
    run: calling('CreatePartitions', ({ topic }) => ({ topics: [{ name: topic, count: 2 }], timeoutMs: 0 })),
  },
  DescribeConfigs: {
    needs: ['describe-configs topic'],
    run: calling('DescribeConfigs', ({ topic }) => settingOf(TOPIC, topic)),
  },
  'DescribeConfigs, of a broker': {
    needs: ['describe-configs cluster'],
    run: calling('DescribeConfigs', () => settingOf(BROKER, '1')),
  },
  ...Object.fromEntries(
    ['AlterConfigs', 'IncrementalAlterConfigs'].flatMap((name) => [
      [
        name,
        {
          needs: ['alter-configs topic'],
          changes: true,
          run: calling(name, ({ topic }) => settingOf(TOPIC, topic, RETENTION)),
        },
      ],
      [
        `${name}, of a broker`,
        { needs: ['alter-configs cluster'], run: calling(name, () => settingOf(BROKER, '1', [])) },
      ],
    ]),
  ),
  DescribeLogDirs: {
    needs: ['describe cluster', 'describe topic'],
    without: hidden('describe topic'),
    run: calling('DescribeLogDirs', () => ({ topics: null }), { shows: naming('topic') }),
  },
  ListPartitionReassignments: {
    needs: ['describe cluster'],
    run: calling('ListPartitionReassignments', () => ({ topics: null })),
  },
  DescribeCluster: { needs: [], run: calling('DescribeCluster', () => ({})) },
  'DescribeCluster, with authorized operations': {
    needs: ['describe cluster', 'alter cluster'],
    without: hidden('describe cluster', 'alter cluster'),
    run: calling('DescribeCluster', () => ({ includeClusterAuthorizedOperations: true }), {
      shows: ({ clusterAuthorizedOperations }) => clusterAuthorizedOperations & ALTER_BIT,
    }),
  },

  DescribeAcls: {
    needs: ['describe cluster'],
    prepare: createAcl,
    run: calling('DescribeAcls', aclFilterOf, { shows: naming('fresh') }),
  },
  CreateAcls: {
    needs: ['alter cluster'],
    changes: true,
    run: calling('CreateAcls', (scene) => ({ creations: [aclOf(scene)] })),
  },
  DeleteAcls: {
    needs: ['alter cluster'],
    changes: true,
    prepare: createAcl,
    run: calling('DeleteAcls', (scene) => ({ filters: [aclFilterOf(scene)] })),
  },
  DescribeUserScramCredentials: {
    needs: ['describe cluster'],
    run: calling('DescribeUserScramCredentials', () => ({ users: null })),
  },
  AlterUserScramCredentials: {
    needs: ['alter cluster'],
    changes: true,
    run: calling('AlterUserScramCredentials', ({ fresh }) => ({
      deletions: [],
      upsertions: [
        {
          name: fresh,
          mechanism: 1,
          iterations: 4096,
          salt: Buffer.alloc(16, 1),
          saltedPassword: Buffer.alloc(32, 2),
        },
      ],
    })),
  },
  DescribeClientQuotas: {
    needs: ['describe-configs cluster'],
    run: calling('DescribeClientQuotas', () => ({ components: [] })),
  },
  AlterClientQuotas: {
    needs: ['alter-configs cluster'],
    changes: true,
    run: calling('AlterClientQuotas', ({ fresh }) => ({
      entries: [
        {
          entity: [{ entityType: 'client-id', entityName: fresh }],
          ops: [{ key: 'producer_byte_rate', value: 1e6 }],
        },
      ],
    })),
  },
};

function newTopicOf({ fresh }) {
  return { topics: [{ name: fresh, numPartitions: 1, replicationFactor: 1 }] };
}

function markerOf(scene, transactionResult) {
  const topics = [{ name: scene.topic, partitionIndexes: [0] }];
  return { markers: [{ ...identityOf(scene), transactionResult, topics, coordinatorEpoch: 0 }] };
}
