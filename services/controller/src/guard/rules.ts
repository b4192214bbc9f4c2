import { TailraceError } from '@tailrace/errors';
import {
  type Acl,
  type AdminServiceDefinition,
  type AlterTopicRequest,
  type AlterUserRequest,
  type ControlServiceDefinition,
  type CreateUserRequest,
  Operation,
  ResourceType,
} from '@tailrace/rpc';
import { type Right, wordFor } from '@tailrace/security';
import { type Asker, CLUSTER, GROUP, TOPIC, TRANSACTION } from './asker.js';
import type { Rule, Rules } from './guard.js';
import { seesTopic, shownGroup, shownSample, shownTopic, shownTopics } from './visibility.js';

const reads = (): false => false;
const asAsked = (request: object) => request;
const withOutcome = (request: object, response?: object) => ({ ...request, ...response });
const signedIn = (user: Asker) => user.require();
const altersCluster = (user: Asker) => user.require(CLUSTER.alter());
const describesCluster = (user: Asker) => user.require(CLUSTER.describe());

const forServices = {
  check() {
    throw new TailraceError('NOT_AUTHORIZED', 'Only brokers may make this call, whatever the ACLs say.');
  },
  change: reads,
} satisfies Rule<unknown, unknown>;

export const CONTROL_RULES: Rules<typeof ControlServiceDefinition> = {
  register: forServices,
  heartbeat: forServices,
  followMetadata: forServices,
  unregister: forServices,
  ensureTopic: forServices,
  reportReplicas: forServices,
  abandonShard: forServices,
  offerRecovery: forServices,
};

/** Each call needs what its like needs in Kafka. */
export const ADMIN_RULES: Rules<typeof AdminServiceDefinition> = {
  createTopic: {
    check: (user, { name }) => user.may(CLUSTER.create()) || user.require(TOPIC.create(name)),
    show: (user, { topic, created }) => ({ topic: shownTopic(user, topic), created }),
    change: ({ requestId: _, validateOnly, ...request }, response) =>
      !validateOnly && { ...request, id: response?.topic?.id, created: response?.created },
  },
  listTopics: {
    check: signedIn,
    show: (user, { topics }) => ({ topics: shownTopics(user, topics) }),
    change: reads,
  },
  describeTopic: {
    check: (user, { name }) => user.require(TOPIC.describe(name)),
    show: (user, response) => ({
      ...response,
      topic: shownTopic(user, response.topic),
      settingsHidden: !user.may(TOPIC.describeConfigs(response.topic?.name)),
    }),
    change: reads,
  },
  alterTopic: {
    check: (user, request) => user.require(...rightsToAlter(request)),
    show: (user, { topic }) => ({ topic: shownTopic(user, topic) }),
    change: (request) => !request.validateOnly && request,
  },
  deleteTopic: { check: (user, { name }) => user.require(TOPIC.delete(name)), change: asAsked },
  listOffsets: { check: (user, { topic }) => user.require(TOPIC.describe(topic)), change: reads },
  deleteRecords: { check: (user, { topic }) => user.require(TOPIC.delete(topic)), change: asAsked },

  listGroups: {
    check: signedIn,
    show: (user, { groups, failures }) => ({
      groups: groups.filter(({ name }) => user.may(GROUP.describe(name))),
      failures,
    }),
    change: reads,
  },
  describeGroup: {
    check: (user, { name }) => user.require(GROUP.describe(name)),
    show: shownGroup,
    change: reads,
  },
  // With no topic named, the handler chooses among the group's and checks those.
  resetGroup: {
    check(user, { group, topic, execute }) {
      const operation = execute ? 'read' : 'describe';
      user.require(GROUP[operation](group), ...(topic === '' ? [] : [TOPIC[operation](topic)]));
    },
    change: (request) => request.execute && request,
  },
  deleteGroup: { check: (user, { name }) => user.require(GROUP.delete(name)), change: withOutcome },

  listTransactions: {
    check: signedIn,
    show: (user, { transactions, failures }) => ({
      transactions: transactions.filter(({ producer }) =>
        user.may(TRANSACTION.describe(producer?.transactionalId ?? '')),
      ),
      failures,
    }),
    change: reads,
  },
  describeTransaction: {
    check: (user, { transactionalId }) => user.require(TRANSACTION.describe(transactionalId)),
    show: (user, { summary, partitions, groups }) => ({
      summary,
      partitions: partitions.filter(seesTopic(user)),
      groups: groups.filter((name) => user.may(GROUP.describe(name))),
    }),
    change: reads,
  },
  abortTransaction: {
    check: (user, { transactionalId }) => user.require(TRANSACTION.write(transactionalId)),
    change: withOutcome,
  },
  // With no topic named, the handler asks only of those that the user may read.
  listOpenTransactions: {
    check: (user, { topic }) => topic === '' || user.require(TOPIC.read(topic)),
    show: (user, { transactions, failures }) => ({
      transactions: transactions.map((each) =>
        user.may(TRANSACTION.describe(each.transactionalId)) ? each : { ...each, transactionalId: '' },
      ),
      failures,
    }),
    change: reads,
  },
  abortHangingTransactions: { check: altersCluster, change: withOutcome },

  describeCluster: {
    check: describesCluster,
    show: (user, response) => ({
      ...response,
      offline: shownSample(user, response.offline),
      underReplicated: shownSample(user, response.underReplicated),
      belowMinimum: shownSample(user, response.belowMinimum),
    }),
    change: reads,
    servesRecovery: true,
  },
  // What it shows depends on what it has shown, so the handler filters it.
  watch: { check: describesCluster, change: reads },

  reassign: { check: altersCluster, change: asAsked },
  listReassignments: {
    check: (user, { topic }) =>
      user.require(CLUSTER.describe(), ...(topic === '' ? [] : [TOPIC.describe(topic)])),
    show: (user, { reassignments }) => ({ reassignments: reassignments.filter(seesTopic(user)) }),
    change: reads,
  },
  cancelReassignment: {
    check: altersCluster,
    change: (request, response) => ({ ...request, cancelled: response?.cancelled }),
  },
  rebalance: { check: altersCluster, change: withOutcome },
  drainBroker: { check: altersCluster, change: asAsked },
  removeBroker: {
    check: altersCluster,
    show: (user, response) => ({ ...response, lost: shownSample(user, response.lost) }),
    change: withOutcome,
  },

  electLeader: {
    check: altersCluster,
    change: (request, response) =>
      request.acceptDataLoss && {
        ...request,
        elected: response?.elected,
        leader: response?.partition?.leader,
      },
  },
  recoverCluster: { check: altersCluster, change: withOutcome, servesRecovery: true },

  createUser: {
    check: altersCluster,
    change: (request, response) => ({ ...withoutSecrets(request), created: response?.created }),
  },
  alterUser: {
    // A user that has only a certificate must not outlast it by giving itself a password.
    check: (user, { name, removeMechanisms }) =>
      (user.hasPasswordAs(name) && removeMechanisms.length === 0) || altersCluster(user),
    change: (request) => ({ ...withoutSecrets(request), removeMechanisms: request.removeMechanisms }),
  },
  deleteUser: { check: altersCluster, change: withOutcome },
  listUsers: { check: describesCluster, change: reads },
  createAcls: { check: altersCluster, change: ({ acls }) => ({ acls: acls.map(inWords) }) },
  deleteAcls: {
    check: altersCluster,
    change: ({ filters }, response) => ({
      filters,
      removed: response?.removed.flatMap(({ acls }) => acls).map(inWords),
    }),
  },
  listAcls: { check: describesCluster, change: reads },
  alterQuotas: {
    check: (user) => user.require(CLUSTER.alterConfigs()),
    change: (request) => !request.validateOnly && request,
  },
  listQuotas: { check: (user) => user.require(CLUSTER.describeConfigs()), change: reads },
};

/** A request that changes nothing still tells whether the topic exists, and so needs a right on it. */
function rightsToAlter({ name, setConfig, resetConfig, partitions, replicas }: AlterTopicRequest): Right[] {
  const rights = [
    ...(partitions === undefined ? [] : [TOPIC.alter(name)]),
    ...(replicas === undefined ? [] : [CLUSTER.alter()]),
  ];
  const namesSettings = Object.keys(setConfig).length + resetConfig.length > 0;
  return namesSettings || rights.length === 0 ? [...rights, TOPIC.alterConfigs(name)] : rights;
}

function withoutSecrets({ name, password, credentials }: CreateUserRequest | AlterUserRequest) {
  return { name, setsPassword: password !== undefined || credentials.length > 0 };
}

function inWords({ user, denies, operation, resourceType, prefixed, resource }: Acl) {
  const kind = wordFor(ResourceType, resourceType);
  return {
    user,
    [denies ? 'deny' : 'allow']: wordFor(Operation, operation),
    [prefixed ? `${kind}-prefix` : kind]: resource,
  };
}
