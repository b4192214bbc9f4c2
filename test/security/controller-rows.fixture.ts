const TOPIC = { topic: 'seen', partition: 0 };
const ALTER = ['alter cluster'];
const DESCRIBE = ['describe cluster'];

/**
 * For each admin call: requests, the rights that each needs `or` that do in their place, what it gives to one who has them if that is no success,
 * and whether it is logged as a change. Each can be sent any number of times.
 */
export const ADMIN_ROWS = {
  createTopic: [
    {
      request: { name: 'seen', ifNotExists: true },
      needs: ['create topic seen'],
      or: ['create cluster'],
      changes: true,
    },
  ],
  listTopics: [{ needs: [] }],
  describeTopic: [{ request: { name: 'seen' }, needs: ['describe topic seen'] }],
  alterTopic: [
    {
      request: { name: 'seen', setConfig: { 'retention.ms': '1d' } },
      needs: ['alter-configs topic seen'],
      changes: true,
    },
    { request: { name: 'seen', validateOnly: true }, needs: ['alter-configs topic seen'] },
    { request: { name: 'seen', partitions: 1 }, needs: ['alter topic seen'], changes: true },
    {
      request: { name: 'seen', replicas: 1, resetConfig: ['segment.ms'] },
      needs: [...ALTER, 'alter-configs topic seen'],
      changes: true,
    },
  ],
  deleteTopic: [
    { request: { name: 'none' }, needs: ['delete topic none'], gives: 'UNKNOWN_TOPIC', changes: true },
  ],
  listOffsets: [{ request: TOPIC, needs: ['describe topic seen'] }],
  deleteRecords: [{ request: TOPIC, needs: ['delete topic seen'], changes: true }],

  listGroups: [{ needs: [] }],
  describeGroup: [{ request: { name: 'seen' }, needs: ['describe group seen'] }],
  resetGroup: [
    {
      request: { group: 'seen', topic: 'seen', earliest: true },
      needs: ['describe group seen', 'describe topic seen'],
    },
    {
      request: { group: 'seen', topic: 'seen', earliest: true, execute: true },
      needs: ['read group seen', 'read topic seen'],
      changes: true,
    },
    {
      request: { group: 'seen', earliest: true, execute: true },
      needs: ['read group seen', 'read topic seen'],
      changes: true,
    },
  ],
  deleteGroup: [{ request: { name: 'none' }, needs: ['delete group none'], changes: true }],

  listTransactions: [{ needs: [] }],
  describeTransaction: [{ request: { transactionalId: 'seen' }, needs: ['describe transactional-id seen'] }],
  abortTransaction: [
    {
      request: { transactionalId: 'none' },
      needs: ['write transactional-id none'],
      gives: 'UNKNOWN_TRANSACTION',
      changes: true,
    },
  ],
  listOpenTransactions: [{ needs: [] }, { request: TOPIC, needs: ['read topic seen'] }],
  abortHangingTransactions: [
    { request: TOPIC, needs: ALTER, gives: 'INVALID_TRANSACTION_STATE', changes: true },
  ],

  describeCluster: [{ needs: DESCRIBE }],
  watch: [{ needs: DESCRIBE }],

  reassign: [{ request: { ...TOPIC, brokerIds: [1] }, needs: ALTER, changes: true }],
  listReassignments: [{ needs: DESCRIBE }, { request: TOPIC, needs: [...DESCRIBE, 'describe topic seen'] }],
  cancelReassignment: [{ request: TOPIC, needs: ALTER, changes: true }],
  rebalance: [{ needs: ALTER, changes: true }],
  drainBroker: [{ request: { brokerId: 1, undo: true }, needs: ALTER, changes: true }],
  removeBroker: [{ request: { brokerId: 9 }, needs: ALTER, changes: true }],
  electLeader: [
    { request: TOPIC, needs: ALTER },
    { request: { ...TOPIC, acceptDataLoss: true }, needs: ALTER, changes: true },
  ],

  createUser: [{ request: { name: 'other', ifNotExists: true }, needs: ALTER, changes: true }],
  alterUser: [{ request: { name: 'other', password: 'battery staple' }, needs: ALTER, changes: true }],
  deleteUser: [{ request: { name: 'none' }, needs: ALTER, gives: 'UNKNOWN_USER', changes: true }],
  listUsers: [{ needs: DESCRIBE }],
  createAcls: [{ needs: ALTER, changes: true }],
  deleteAcls: [{ request: { filters: [{ user: 'none' }] }, needs: ALTER, changes: true }],
  listAcls: [{ needs: DESCRIBE }],
  alterQuotas: [{ needs: ['alter-configs cluster'], changes: true }],
  listQuotas: [{ needs: ['describe-configs cluster'] }],

  // Last, since it waits for the controller to be 3 s old.
  recoverCluster: [{ needs: ALTER, changes: true }],
};

/** What a service gets for an empty request. */
export const CONTROL_ROWS = {
  register: 'INVALID_ARGUMENT',
  heartbeat: 'INVALID_ARGUMENT',
  followMetadata: 'INVALID_ARGUMENT',
  unregister: 'INVALID_ARGUMENT',
  ensureTopic: 'INVALID_ARGUMENT',
  reportReplicas: 'INVALID_ARGUMENT',
  abandonShard: 'ok',
  offerRecovery: 'INVALID_ARGUMENT',
};
