import { Connection, clientSettings } from '@tailrace/connection';
import { startCluster } from '@tailrace/embedded';
import { parseAddress } from '@tailrace/platform';
import { TlsCredentials } from '@tailrace/platform/tls';
import { decodeDeliver, decodeProduceReply, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import {
  AdminServiceDefinition,
  Credit,
  DataCalls,
  encodeMessage,
  GROUPS_TOPIC,
  Operation,
  ResourceType,
  TRANSACTIONS_TOPIC,
} from '@tailrace/rpc';
import { connectService } from '@tailrace/rpc/grpc';
import { DEFAULT_SERVICE_NAME } from '@tailrace/security';
import { afterAll, beforeAll, vi } from 'vitest';
import { batchOf } from '../kafka/data.fixture.js';
import { WireClient } from '../kafka/wire-client.fixture.js';

const USER = 'tester';
const LIMITS = { minBytes: 1, maxWaitMs: 0, maxBytes: 1e6, maxPartitionBytes: 1e6 };

export const EVERYTHING = ['topic', 'group', 'transactional-id', 'cluster'].map((kind) => `all ${kind} *`);

export const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

export const termsOf = (terms) => ({ sessionTimeoutMs: 300_000, releaseTimeoutMs: 60_000, ...terms });

const constantOf = (word) => word.toUpperCase().replaceAll('-', '_');

/** From `read topic orders`, or `deny write group team-*` for a prefix. */
function aclOf(text) {
  const [operation, kind, name] = text.replace('deny ', '').split(' ');
  const prefixed = name.length > 1 && name.endsWith('*');
  return {
    user: USER,
    resourceType: ResourceType[`RESOURCE_TYPE_${constantOf(kind)}`],
    resource: prefixed ? name.slice(0, -1) : name,
    prefixed,
    operation: Operation[`OPERATION_${constantOf(operation)}`],
    denies: text.startsWith('deny '),
  };
}

/** One connection that speaks our protocol, with no retries. Requests may leave out fields. */
class NativeClient {
  deliveries = [];

  static async connect(address, tls) {
    const client = new NativeClient();
    const onPush = (frame) => client.deliveries.push(...decodeDeliver(frame.body));
    // With no introduction, so that the first frame is the test's own.
    const settings = { ...clientSettings({ brokers: address, tls }), security: undefined };
    client.connection = await Connection.open(parseAddress(address), settings, { onPush });
    return client;
  }

  call(name, request = {}) {
    return this.connection.call(DataCalls[name], DataCalls[name].request.fromPartial(request));
  }

  async produce(at, batch = batchOf(['x']), transactionalId = undefined) {
    const request = encodeProduceRequest({ acks: 'all', transactionalId, entries: [{ ...at, batch }] });
    return decodeProduceReply(await this.connection.request(FrameType.produce, request))[0];
  }

  /** Reads each partition from its start, as the stream of its index. */
  async subscribe(...partitions) {
    const add = partitions.map((at, streamId) => ({ ...at, streamId }));
    await this.call('subscribe', { limits: LIMITS, add });
    this.grant();
  }

  grant() {
    this.connection.notify(FrameType.credit, [encodeMessage(Credit, { bytes: 1e6 })]);
  }

  close() {
    this.connection.close();
  }
}

/** A secured cluster for one test file, with a user whose ACLs the tests change, and a service's view of it all. */
export function useRights() {
  let sceneCount = 0;
  let granted = [];
  const rig = {
    native: (tls = rig.tls) => NativeClient.connect(rig.cluster.brokers[0], tls),

    kafka: (tls = rig.tls) => WireClient.connect(rig.cluster.brokers[0], 'test', tls),

    get clientOptions() {
      return { brokers: rig.cluster.brokers, tls: rig.tls };
    },

    async add(...acls) {
      const missing = acls.filter((acl) => !granted.includes(acl));
      if (missing.length > 0) await rig.admin('createAcls', { acls: missing.map(aclOf) });
      granted.push(...missing);
    },

    /** Replaces the user's ACLs. */
    async grant(...acls) {
      const unwanted = granted.filter((acl) => !acls.includes(acl)).map(aclOf);
      if (unwanted.length > 0) await rig.admin('deleteAcls', { filters: unwanted });
      granted = granted.filter((acl) => acls.includes(acl));
      await rig.add(...acls);
    },

    admin: (name, request = {}) =>
      rig.controller[name](AdminServiceDefinition.methods[name].requestType.fromPartial(request)),

    /** Gives the first partition, once it has a leader. */
    locate: (name) =>
      until(async () => {
        const { topics } = await rig.service.call('metadata', { topics: [name], createMissing: true });
        const [{ id: topicId, partitions }] = topics;
        const all = partitions.map(({ leaderEpoch }, partition) => ({ topicId, partition, leaderEpoch }));
        const answers = (await rig.service.call('offsets', { partitions: all })).partitions;
        if (all.length === 0 || answers.some(({ failure }) => failure))
          throw new Error(`${name} is not ready.`);
        return all[0];
      }),

    /** A new topic with one record, a group with an offset in it, and a transactional id with a producer. */
    async scene() {
      const [topic, group, id, fresh] = ['topic', 'group', 'id', 'fresh'].map(
        (kind) => `${kind}-${sceneCount}-x`,
      );
      sceneCount++;
      const at = await rig.locate(topic);
      const [{ producer }] = await Promise.all([
        rig.service.call('transactionInit', { transactionalId: id, timeoutMs: 600_000 }),
        rig.service.call('groupCommit', { group, partitions: [{ ...at, position: { offset: 0 } }] }),
        rig.service.produce(at),
      ]);
      return { rig, topic, group, id, fresh, at, producer };
    },

    /** All that a request about the scene could change. */
    async stateOf({ at, group, id }) {
      const ask = (name, request) => rig.service.call(name, request).catch(({ code }) => code);
      const { version } = await rig.service.call('metadata');
      return Promise.all([
        version,
        ask('offsets', { partitions: [at] }),
        ask('groupInspect', { group }),
        ask('transactionInspect', { transactionalId: id }),
      ]);
    },
  };

  beforeAll(async () => {
    const security = { user: 'admin', password: 'a password for tests' };
    rig.cluster = await startCluster({ security, shards: 1, autoCreateTopics: true });
    const service = await rig.cluster.issueCertificate(DEFAULT_SERVICE_NAME);
    rig.tls = await rig.cluster.issueCertificate(USER);
    rig.controller = connectService(AdminServiceDefinition, [rig.cluster.admin], {
      tls: { credentials: new TlsCredentials(service) },
    });
    await rig.admin('createUser', { name: USER });
    rig.service = await rig.native(service);
    rig.serviceKafka = await rig.kafka(service);
    // Until its first request, a connection has only so long.
    await rig.serviceKafka.call('DescribeCluster', {});
    rig.internal = {
      groups: await rig.locate(GROUPS_TOPIC),
      transactions: await rig.locate(TRANSACTIONS_TOPIC),
    };
    const partitions = Array.from({ length: 16 }, (_, index) => index);
    for (const name of ['groupList', 'transactionList'])
      await until(() => rig.service.call(name, { partitions }));
  });
  afterAll(async () => {
    rig.service?.close();
    rig.controller?.close();
    await rig.serviceKafka?.close();
    await rig.cluster?.close();
  });
  return rig;
}

/** A batch of the scene's transactional producer. */
export function transactionalBatch({ producerId, epoch }, baseSequence = 0) {
  return batchOf(['t'], { producerId, producerEpoch: epoch, baseSequence, transactional: true });
}

export function openTransaction({ rig, at, id, producer }) {
  return rig.service.produce(at, transactionalBatch(producer), id);
}
