import { fromWireError } from '@tailrace/errors';
import { encodeDeliverTable, FrameType } from '@tailrace/protocol';
import { coordinatingPartition, GROUPS_TOPIC } from '@tailrace/rpc';
import { openTransaction, termsOf, transactionalBatch, until } from './rights.fixture.js';

const ok = () => 'OK';
const outcomeOf = ({ failure, error }) => (failure ? fromWireError(failure).code : (error?.code ?? 'OK'));
const shownIf = (isShown) => (isShown ? 'OK' : 'HIDDEN');
const calling =
  (name, requestOf = () => ({}), read = ok) =>
  async (client, scene) =>
    read(await client.call(name, requestOf(scene)), scene);
const firstPartition = ({ partitions }) => outcomeOf(partitions[0]);
const firstTopic = ({ topics }) => outcomeOf(topics[0]);
const commitOf = ({ group, at }) => ({ group, partitions: [{ ...at, position: { offset: 1 } }] });

const forServices = (run, prepare) => ({ needs: [], gives: 'NOT_AUTHORIZED', prepare, run });
const sending = (type) => (client) => client.connection.request(type, [encodeDeliverTable([])]).then(ok);

export const NATIVE_ROWS = {
  ping: { needs: [], run: calling('ping') },
  health: { needs: [], run: calling('health') },
  identify: { needs: [], run: calling('identify', () => ({ clientId: 'app' })) },
  authenticate: {
    needs: [],
    gives: 'AUTHENTICATION_FAILED',
    run: calling('authenticate', () => ({ mechanism: 'PLAIN', message: Buffer.from('\0admin\0wrong') })),
  },
  credit: {
    needs: [],
    // The refusal is a reply, which a client does not expect for this frame.
    beforeSignIn: 'PROTOCOL_VIOLATION',
    run(client) {
      client.grant();
      return client.call('ping').then(ok);
    },
  },

  metadata: {
    needs: ['describe topic'],
    run: calling('metadata', ({ topic }) => ({ topics: [topic] }), firstTopic),
  },
  'metadata, of a missing topic': {
    needs: ['describe fresh'],
    run: calling(
      'metadata',
      ({ fresh }) => ({ topics: [fresh] }),
      (reply) => firstTopic(reply).replace('UNKNOWN_TOPIC', 'OK'),
    ),
  },
  'metadata, with a hint': {
    needs: ['describe topic', 'describe fresh'],
    without: { 'describe topic': 'HIDDEN' },
    async prepare(scene) {
      scene.fresh = `${scene.topic}x`;
    },
    async run(client, scene) {
      const [{ failure }] = (await client.call('metadata', { topics: [scene.fresh] })).topics;
      const { code, message } = fromWireError(failure);
      return code === 'UNKNOWN_TOPIC' ? shownIf(message.includes(`"${scene.topic}"`)) : code;
    },
  },
  'metadata, creating a topic': {
    needs: ['describe fresh', 'create fresh'],
    or: ['create cluster'],
    changes: true,
    run: calling('metadata', ({ fresh }) => ({ topics: [fresh], createMissing: true }), firstTopic),
  },
  'metadata, to find a coordinator': {
    needs: [],
    run: calling('metadata', () => ({ topics: [GROUPS_TOPIC], createMissing: true }), firstTopic),
  },
  offsets: {
    needs: ['describe topic'],
    run: calling('offsets', ({ at }) => ({ partitions: [at] }), firstPartition),
  },
  producerId: { needs: ['write any-topic'], or: ['idempotent-write cluster'], run: calling('producerId') },
  'producerId, by the cluster': {
    needs: ['idempotent-write cluster'],
    or: ['write any-topic'],
    run: calling('producerId'),
  },
  produce: {
    needs: ['write topic'],
    changes: true,
    run: (client, { at }) => client.produce(at).then(outcomeOf),
  },
  'produce, in a transaction': {
    needs: ['write topic', 'write transactional-id'],
    changes: true,
    run: (client, { at, id, producer }) =>
      client.produce(at, transactionalBatch(producer), id).then(outcomeOf),
  },
  "produce, in another's transaction": {
    needs: [],
    gives: 'PRODUCER_FENCED',
    async prepare({ rig, id }) {
      await rig.service.call('transactionInit', { transactionalId: `${id}-own`, timeoutMs: 60_000 });
    },
    run: (client, { at, id, producer }) =>
      client.produce(at, transactionalBatch(producer), `${id}-own`).then(outcomeOf),
  },
  'produce, to __groups': {
    needs: [],
    gives: 'INVALID_ARGUMENT',
    run: (client, { rig }) => client.produce(rig.internal.groups).then(outcomeOf),
  },
  'produce, to __transactions': {
    needs: [],
    gives: 'INVALID_ARGUMENT',
    run: (client, { rig }) => client.produce(rig.internal.transactions).then(outcomeOf),
  },
  subscribe: {
    needs: ['read topic'],
    async run(client, { at }) {
      await client.subscribe(at);
      return until(() => outcomeOf(client.deliveries.shift()));
    },
  },
  verify: { needs: ['read topic'], run: calling('verify', ({ at }) => at) },

  groupHeartbeat: {
    needs: ['read group', 'read topic'],
    changes: true,
    run: calling('groupHeartbeat', ({ group, topic }) => ({
      group,
      memberId: 'm',
      terms: termsOf({ topics: [topic] }),
    })),
  },
  groupCommit: {
    needs: ['read group', 'read topic'],
    changes: true,
    run: calling('groupCommit', commitOf, firstPartition),
  },
  groupInspect: {
    needs: ['describe group', 'describe topic'],
    without: { 'describe topic': 'HIDDEN' },
    run: calling(
      'groupInspect',
      ({ group }) => ({ group }),
      ({ partitions }) => shownIf(partitions.length),
    ),
  },

  transactionInit: {
    needs: ['write transactional-id'],
    changes: true,
    run: calling('transactionInit', ({ id }) => ({ transactionalId: id, timeoutMs: 60_000 })),
  },
  transactionEnd: {
    needs: ['write transactional-id'],
    changes: true,
    prepare: openTransaction,
    run: calling('transactionEnd', ({ producer }) => ({ producer, commit: true })),
  },
  transactionOffsets: {
    needs: ['write transactional-id', 'read group', 'read topic'],
    changes: true,
    run: calling(
      'transactionOffsets',
      (scene) => ({ producer: scene.producer, commit: commitOf(scene) }),
      firstPartition,
    ),
  },

  deliver: forServices(sending(FrameType.deliver)),
  throttled: forServices(sending(FrameType.throttled)),
  refusal: forServices(sending(FrameType.refusal)),
  replicate: forServices(sending(FrameType.replicate)),
  reconcile: forServices(calling('reconcile', ({ at }) => ({ partitions: [at] }))),
  transactionEnlist: forServices(
    calling('transactionEnlist', ({ producer, at }) => ({ producer, partitions: [at] })),
  ),
  transactionMark: forServices(
    calling('transactionMark', ({ producer, at }) => ({
      markers: [{ ...producer, serial: 1, commit: true, partition: at }],
    })),
    openTransaction,
  ),
  groupList: forServices(
    calling('groupList', ({ group }) => ({ partitions: [coordinatingPartition(group, 16)] })),
  ),
  groupForget: forServices(calling('groupForget', ({ group }) => ({ group }))),
  transactionList: forServices(
    calling('transactionList', ({ id }) => ({ partitions: [coordinatingPartition(id, 16)] })),
  ),
  transactionInspect: forServices(calling('transactionInspect', ({ id }) => ({ transactionalId: id }))),
  transactionAbort: forServices(
    calling('transactionAbort', ({ id }) => ({ transactionalId: id })),
    openTransaction,
  ),
  openTransactions: forServices(calling('openTransactions', ({ at }) => ({ partitions: [at] }))),
};
