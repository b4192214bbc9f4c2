import {
  type ClientOptions,
  type ClientSettings,
  checkOptions,
  checkValue,
  clientSettings,
  is,
  Router,
  type Rules,
} from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { randomId, withSignals } from '@tailrace/platform';
import { type AdminApi, checkTopicName } from '@tailrace/rpc';
import {
  type Acl,
  aclOf,
  type Quota,
  quotaOf,
  removedAclsOf,
  type UserDescription,
  userOf,
} from './access-descriptions.js';
import {
  ACL_LIST_RULES,
  type AclFilter,
  type AclListOptions,
  type AclSpec,
  alterUserRequestOf,
  passwordOf,
  type QuotaChange,
  USER_RULES,
  type UserChanges,
  type UserSpec,
  wireAclsOf,
  wireFilterOf,
  wireFiltersOf,
  wireQuotaChangesOf,
} from './access-options.js';
import { ChangeReader, type ClusterChange, isEmpty } from './changes.js';
import {
  type ClusterDescription,
  clusterOf,
  type Election,
  electionOf,
  type Recovery,
  type Removal,
  sampleOf,
} from './cluster-descriptions.js';
import { ControllerLink } from './controller-link.js';
import {
  descriptionOf,
  type OffsetsDescription,
  offsetsOf,
  type PartitionState,
  partitionStateOf,
  present,
  summaryOf,
  type TopicDescription,
  type TopicSummary,
} from './descriptions.js';
import {
  type GroupDescription,
  type GroupReset,
  type GroupSummary,
  groupListOf,
  groupOf,
  offsetChangeOf,
} from './group-descriptions.js';
import {
  REPLAY_RULES,
  REPLAY_SPEC_RULES,
  RESET_RULES,
  type Replay,
  type ReplayOptions,
  type ReplaySpec,
  type ResetSpec,
  resetRequestOf,
} from './group-options.js';
import { type Move, moveOf, waitForMoves } from './moves.js';
import {
  ADMIN_RULES,
  type AdminCallOptions,
  type AdminOptions,
  ASSIGNMENT_RULES,
  type Assignment,
  BROKER_ID,
  CALL_RULES,
  CHANGE_RULES,
  DATA_LOSS_RULES,
  type DataLossOptions,
  DELETION_RULES,
  DRAIN_RULES,
  type DrainOptions,
  ELECTION_RULES,
  type ElectionOptions,
  type MoveWaitOptions,
  OFFSETS_RULES,
  type OffsetsOptions,
  PARTITION_RULES,
  type PartitionName,
  type RecordDeletion,
  splitConfig,
  TOPIC_FILTER_RULES,
  type TopicChanges,
  type TopicFilterOptions,
  type TopicSpec,
  TRANSACTION_LIST_RULES,
  type TransactionListOptions,
  WAIT_RULES,
} from './options.js';
import { createTopicRequest } from './topic-request.js';
import {
  type OpenTransaction,
  openTransactionListOf,
  openTransactionOf,
  type TransactionDescription,
  type TransactionSummary,
  transactionListOf,
  transactionOf,
} from './transaction-descriptions.js';

/** Manages a cluster and what it holds. It connects on first use. A change resolves once the live brokers have it. */
export class Admin implements AsyncDisposable {
  readonly #clientOptions: ClientOptions;
  readonly #settings: ClientSettings;
  readonly #router: Router;
  readonly #controller: ControllerLink;

  constructor(options: AdminOptions) {
    checkOptions('Admin', options, ADMIN_RULES);
    const { admin, ...clientOptions } = options;
    this.#clientOptions = clientOptions;
    this.#settings = clientSettings(options);
    this.#router = new Router(this.#settings);
    const adminAddresses = admin === undefined ? undefined : clientSettings({ brokers: admin }).brokers;
    this.#controller = new ControllerLink(this.#router, this.#settings, adminAddresses);
  }

  /** Fails with `TOPIC_EXISTS`, unless `ifNotExists` is set: then `created` is false. */
  async createTopic(
    spec: TopicSpec,
    options: AdminCallOptions = {},
  ): Promise<TopicSummary & { created: boolean }> {
    const request = createTopicRequest(spec, this.#settings.platform.random);
    const { topic, created } = await this.#call('createTopic', options, (api) =>
      api.createTopic(request, options),
    );
    return { ...summaryOf(topic), created };
  }

  /** In name order. */
  async listTopics(options: AdminCallOptions = {}): Promise<TopicSummary[]> {
    const { topics } = await this.#call('listTopics', options, (api) => api.listTopics({}, options));
    return topics.map(summaryOf);
  }

  /** Partitions whose broker is down are described too, without their offsets. */
  async describeTopic(name: string, options: AdminCallOptions = {}): Promise<TopicDescription> {
    checkTopicName(name);
    const response = await this.#call('describeTopic', options, (api) =>
      api.describeTopic({ name }, options),
    );
    const offsets = await this.listOffsets(name, options);
    // A topic has fewer partitions than before only if it has been deleted and made again.
    return offsets.length < response.partitions.length
      ? this.describeTopic(name, options)
      : descriptionOf(response, offsets);
  }

  async alterTopic(
    name: string,
    changes: TopicChanges,
    options: AdminCallOptions = {},
  ): Promise<TopicSummary> {
    checkTopicName(name);
    checkOptions('alterTopic', changes, CHANGE_RULES);
    const { set, reset } = splitConfig(changes.config);
    const { partitions, replicas } = changes;
    const request = { name, setConfig: set, resetConfig: reset, partitions, replicas };
    const { topic } = await this.#call('alterTopic', options, (api) => api.alterTopic(request, options));
    return summaryOf(topic);
  }

  /** Removes the topic and its records for good. */
  async deleteTopic(name: string, options: AdminCallOptions = {}): Promise<void> {
    checkTopicName(name);
    // By id, so that a repeated request neither fails nor hits a new topic of the same name.
    const { topic } = await this.#call('deleteTopic', options, (api) => api.describeTopic({ name }, options));
    const request = { name, topicId: present(topic).id };
    await this.#call('deleteTopic', options, (api) => api.deleteTopic(request, options));
  }

  /** As the controller hears them from the leaders. A partition whose leader is down has an `error` instead. */
  async listOffsets(topic: string, options: OffsetsOptions = {}): Promise<OffsetsDescription[]> {
    checkTopicName(topic);
    const ask = (api: AdminApi) =>
      api.listOffsets(
        {
          topic,
          partitions: [...(options.partitions ?? [])],
          timestamp: options.timestamp,
          withTimestampBound: options.withTimestampBound,
        },
        options,
      );
    return (await this.#call('listOffsets', options, ask, OFFSETS_RULES)).partitions.map(offsetsOf);
  }

  /** Removes a partition's records below an offset for good, and gives the offset at which it now starts. */
  async deleteRecords(
    deletion: RecordDeletion,
    options: AdminCallOptions = {},
  ): Promise<{ startOffset: number }> {
    checkOptions('deleteRecords', deletion, DELETION_RULES);
    return this.#call('deleteRecords', options, (api) => api.deleteRecords(deletion, options));
  }

  /** In name order. While a coordinator is down it fails with an `IncompleteListError`, which has the other groups. */
  async listGroups(options: AdminCallOptions = {}): Promise<GroupSummary[]> {
    return groupListOf(await this.#call('listGroups', options, (api) => api.listGroups({}, options)));
  }

  /** A partition whose leader is down has an `error` in place of its offsets and lag. */
  async describeGroup(name: string, options: AdminCallOptions = {}): Promise<GroupDescription> {
    checkValue("The group's name", name, is.text);
    return groupOf(await this.#call('describeGroup', options, (api) => api.describeGroup({ name }, options)));
  }

  /** Shows where the group's offsets would go. With `execute` it moves them, or fails with `GROUP_NOT_EMPTY`. */
  async resetGroup(spec: ResetSpec, options: AdminCallOptions = {}): Promise<GroupReset> {
    checkOptions('resetGroup', spec, RESET_RULES);
    const request = resetRequestOf(spec);
    const { partitions, ...before } = await this.#call('resetGroup', options, (api) =>
      api.resetGroup(request, options),
    );
    return {
      group: spec.group,
      executed: request.execute,
      ...before,
      partitions: partitions.map(offsetChangeOf),
    };
  }

  /** Forgets a group and its offsets. Fails with `GROUP_NOT_EMPTY` while it has a live member. */
  async deleteGroup(name: string, options: AdminCallOptions = {}): Promise<void> {
    checkValue("The group's name", name, is.text);
    // The deletion may be repeated and so takes a missing group for done, which would hide a mistyped name.
    await this.#call('deleteGroup', options, (api) => api.describeGroup({ name }, options));
    await this.#call('deleteGroup', options, (api) => api.deleteGroup({ name }, options));
  }

  /** Sends the dead letters that are there now, and have not been replayed to this destination, as they were before. */
  async replayDeadLetters(spec: ReplaySpec, options: ReplayOptions = {}): Promise<Replay> {
    checkOptions('replayDeadLetters', spec, REPLAY_SPEC_RULES);
    checkOptions('replayDeadLetters', options, REPLAY_RULES);
    // No other call needs the consumer, the producer or their codecs.
    const { replay } = await import('./replay/replay.js');
    return withSignals([this.#router.closing, options.signal], (signal) =>
      replay(this, { ...this.#clientOptions, requestTimeoutMs: this.#settings.requestTimeoutMs }, spec, {
        ...options,
        signal,
      }),
    );
  }

  /** In order of id. While a coordinator is down it fails with an `IncompleteListError`, which has the others. */
  async listTransactions(options: TransactionListOptions = {}): Promise<TransactionSummary[]> {
    const ask = (api: AdminApi) => api.listTransactions({ unfinished: options.unfinished ?? false }, options);
    return transactionListOf(await this.#call('listTransactions', options, ask, TRANSACTION_LIST_RULES));
  }

  async describeTransaction(
    transactionalId: string,
    options: AdminCallOptions = {},
  ): Promise<TransactionDescription> {
    checkValue('The transactional id', transactionalId, is.text);
    const ask = (api: AdminApi) => api.describeTransaction({ transactionalId }, options);
    return transactionOf(await this.#call('describeTransaction', options, ask));
  }

  /** Aborts the id's open transaction, as its timeout would. `aborted` is false when none was open. */
  async abortTransaction(
    transactionalId: string,
    options: AdminCallOptions = {},
  ): Promise<{ aborted: boolean }> {
    checkValue('The transactional id', transactionalId, is.text);
    return this.#call('abortTransaction', options, (api) =>
      api.abortTransaction({ transactionalId }, options),
    );
  }

  /** What partitions hold open. While a leader or a coordinator is down it fails with an `IncompleteListError`. */
  async openTransactions(options: TopicFilterOptions = {}): Promise<OpenTransaction[]> {
    const ask = (api: AdminApi) => api.listOpenTransactions({ topic: options.topic ?? '' }, options);
    return openTransactionListOf(await this.#call('openTransactions', options, ask, TOPIC_FILTER_RULES));
  }

  /** Gives those that it aborted. It fails with `INVALID_TRANSACTION_STATE` when some are open and none hangs. */
  async abortHangingTransactions(
    name: PartitionName,
    options: AdminCallOptions = {},
  ): Promise<OpenTransaction[]> {
    checkOptions('abortHangingTransactions', name, PARTITION_RULES);
    const ask = (api: AdminApi) => api.abortHangingTransactions(name, options);
    return (await this.#call('abortHangingTransactions', options, ask)).aborted.map(openTransactionOf);
  }

  async describeCluster(options: AdminCallOptions = {}): Promise<ClusterDescription> {
    return clusterOf(await this.#call('describeCluster', options, (api) => api.describeCluster({}, options)));
  }

  /** A snapshot, then each change. It outlasts a change of controller, after which it gives a new snapshot. */
  async *watch(options: AdminCallOptions = {}): AsyncGenerator<ClusterChange, void> {
    checkOptions('watch', options, CALL_RULES);
    const reader = new ChangeReader();
    for await (const { update } of this.#controller.stream(options.signal, (api) => api.watch({}, options))) {
      const change = reader.read(present(update));
      if (!isEmpty(change)) yield change;
    }
  }

  /** Starts moving a partition to other brokers. `waitForMoves` follows it. */
  async reassign(assignment: Assignment, options: AdminCallOptions = {}): Promise<PartitionState> {
    checkOptions('reassign', assignment, ASSIGNMENT_RULES);
    const request = { ...assignment, brokerIds: [...assignment.replicas] };
    const { partition } = await this.#call('reassign', options, (api) => api.reassign(request, options));
    return partitionStateOf(partition);
  }

  async listMoves(options: TopicFilterOptions = {}): Promise<Move[]> {
    const ask = (api: AdminApi) => api.listReassignments({ topic: options.topic ?? '' }, options);
    return (await this.#call('listMoves', options, ask, TOPIC_FILTER_RULES)).reassignments.map(moveOf);
  }

  /** Sends a moving partition back to where it was. `cancelled` is false when it was not moving. */
  async cancelMove(
    name: PartitionName,
    options: AdminCallOptions = {},
  ): Promise<PartitionState & { cancelled: boolean }> {
    checkOptions('cancelMove', name, PARTITION_RULES);
    const { partition, cancelled } = await this.#call('cancelMove', options, (api) =>
      api.cancelReassignment(name, options),
    );
    return { ...partitionStateOf(partition), cancelled };
  }

  /** Resolves when the moves have ended, however long they take. Aborting it cancels none. */
  async waitForMoves(options: MoveWaitOptions = {}): Promise<void> {
    checkOptions('waitForMoves', options, WAIT_RULES);
    const { topic, partition } = options;
    if (partition !== undefined && topic === undefined) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'The waitForMoves option partition needs the option topic.',
      );
    }
    await withSignals([this.#router.closing, options.signal], (signal) => {
      const source = {
        moves: () => this.listMoves({ topic, signal }),
        brokers: async () => (await this.describeCluster({ signal })).brokers,
      };
      return waitForMoves(source, this.#settings.platform.clock, { ...options, signal });
    });
  }

  /** Starts evening out replicas and preferred leaders, those placed by `reassign` too. */
  async rebalance(
    options: AdminCallOptions = {},
  ): Promise<{ movingPartitionCount: number; preferredLeadersChanged: number }> {
    return this.#call('rebalance', options, (api) => api.rebalance({}, options));
  }

  /** Starts emptying a broker, and gives the number of replicas still on it. */
  async drainBroker(brokerId: number, options: DrainOptions = {}): Promise<{ replicaCount: number }> {
    checkValue('The broker id', brokerId, BROKER_ID);
    const ask = (api: AdminApi) => api.drainBroker({ brokerId, undo: options.undo ?? false }, options);
    return this.#call('drainBroker', options, ask, DRAIN_RULES);
  }

  /** Forgets a broker that is dead or empty, and replaces its replicas. It can fail with `WOULD_LOSE_DATA`. */
  async removeBroker(brokerId: number, options: DataLossOptions = {}): Promise<Removal> {
    checkValue('The broker id', brokerId, BROKER_ID);
    const ask = (api: AdminApi) =>
      api.removeBroker({ brokerId, acceptDataLoss: options.acceptDataLoss ?? false }, options);
    const removal = await this.#call('removeBroker', options, ask, DATA_LOSS_RULES);
    return { ...removal, lost: sampleOf(removal.lost) };
  }

  /** Shows the replicas of a partition that has no leader. Only with `acceptDataLoss` does it make one the leader. */
  async electLeader(name: PartitionName, options: ElectionOptions = {}): Promise<Election> {
    checkOptions('electLeader', name, PARTITION_RULES);
    const ask = (api: AdminApi) =>
      api.electLeader(
        { ...name, acceptDataLoss: options.acceptDataLoss ?? false, brokerId: options.broker },
        options,
      );
    return electionOf(await this.#call('electLeader', options, ask, ELECTION_RULES));
  }

  /** Rebuilds lost or outdated metadata from the brokers. It fails with `WOULD_LOSE_DATA` while some are missing. */
  async recoverCluster(options: DataLossOptions = {}): Promise<Recovery> {
    const ask = (api: AdminApi) =>
      api.recoverCluster({ acceptDataLoss: options.acceptDataLoss ?? false }, options);
    const { brokerIds, missingBrokerIds, ...counts } = await this.#call(
      'recoverCluster',
      options,
      ask,
      DATA_LOSS_RULES,
    );
    return { ...counts, brokers: brokerIds, missingBrokers: missingBrokerIds };
  }

  /** It has no rights yet. Fails with `USER_EXISTS`, unless `ifNotExists` is set: then `created` is false. */
  async createUser(
    spec: UserSpec,
    options: AdminCallOptions = {},
  ): Promise<UserDescription & { created: boolean }> {
    checkOptions('createUser', spec, USER_RULES);
    const { name, ifNotExists = false } = spec;
    const requestId = randomId(this.#settings.platform.random);
    const request = { name, password: passwordOf(spec), credentials: [], ifNotExists, requestId };
    const { user, created } = await this.#call('createUser', options, (api) =>
      api.createUser(request, options),
    );
    return { ...userOf(user), created };
  }

  /** Connections that signed in with the old password close. A user may change its own password. */
  async alterUser(
    name: string,
    changes: UserChanges,
    options: AdminCallOptions = {},
  ): Promise<UserDescription> {
    const request = alterUserRequestOf(name, changes);
    return userOf((await this.#call('alterUser', options, (api) => api.alterUser(request, options))).user);
  }

  /** Also removes the ACLs and quotas that name it, and closes its connections. */
  async deleteUser(
    name: string,
    options: AdminCallOptions = {},
  ): Promise<{ removedAclCount: number; removedQuotaCount: number }> {
    checkValue("The user's name", name, is.text);
    // By id, so that a repeated request neither fails nor hits a new user of the same name.
    const { users } = await this.#call('deleteUser', options, (api) =>
      api.listUsers({ names: [name] }, options),
    );
    const request = { name, userId: users[0]?.id ?? '' };
    return this.#call('deleteUser', options, (api) => api.deleteUser(request, options));
  }

  /** In name order. */
  async listUsers(options: AdminCallOptions = {}): Promise<UserDescription[]> {
    return (await this.#call('listUsers', options, (api) => api.listUsers({ names: [] }, options))).users.map(
      userOf,
    );
  }

  /** Adds all or none, and gives those that were not there already. */
  async createAcls(acls: readonly AclSpec[], options: AdminCallOptions = {}): Promise<Acl[]> {
    const request = { acls: wireAclsOf(acls) };
    return (await this.#call('createAcls', options, (api) => api.createAcls(request, options))).created.map(
      aclOf,
    );
  }

  /** Removes the ACLs that match any of the filters, and gives them. */
  async deleteAcls(filters: readonly AclFilter[], options: AdminCallOptions = {}): Promise<Acl[]> {
    const request = { filters: wireFiltersOf(filters) };
    return removedAclsOf(await this.#call('deleteAcls', options, (api) => api.deleteAcls(request, options)));
  }

  async listAcls(options: AclListOptions = {}): Promise<Acl[]> {
    const ask = (api: AdminApi) => api.listAcls({ filter: wireFilterOf(options) }, options);
    return (await this.#call('listAcls', options, ask, ACL_LIST_RULES)).acls.map(aclOf);
  }

  /** Makes all the changes or none, and gives what each left. */
  async alterQuotas(changes: readonly QuotaChange[], options: AdminCallOptions = {}): Promise<Quota[]> {
    const request = { changes: wireQuotaChangesOf(changes) };
    return (await this.#call('alterQuotas', options, (api) => api.alterQuotas(request, options))).quotas.map(
      quotaOf,
    );
  }

  async listQuotas(options: AdminCallOptions = {}): Promise<Quota[]> {
    return (await this.#call('listQuotas', options, (api) => api.listQuotas({}, options))).quotas.map(
      quotaOf,
    );
  }

  /** Fails the calls under way with `CLOSED`. */
  async close(): Promise<void> {
    this.#router.close();
    this.#controller.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #call<T>(
    method: string,
    options: AdminCallOptions,
    use: (api: AdminApi) => Promise<T>,
    rules: Rules<AdminCallOptions> = CALL_RULES,
  ): Promise<T> {
    checkOptions(method, options, rules);
    return this.#controller.call(options.signal, use);
  }
}
