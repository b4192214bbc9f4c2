import { TailraceError } from '@tailrace/errors';
import { type ClusterView, Operation, ResourceType } from '@tailrace/rpc';
import { type AccessView, EVERY, notAuthorized, type Principal, type Right } from '@tailrace/security';

const {
  RESOURCE_TYPE_TOPIC: TOPIC,
  RESOURCE_TYPE_GROUP: GROUP,
  RESOURCE_TYPE_TRANSACTIONAL_ID: TRANSACTIONAL_ID,
  RESOURCE_TYPE_CLUSTER: CLUSTER,
} = ResourceType;

const need = (operation: Operation, resourceType: ResourceType) => ({ operation, resourceType });

/** What clients do at a broker, by either protocol, and the right that each needs. */
const NEEDS = {
  describeTopic: need(Operation.OPERATION_DESCRIBE, TOPIC),
  produce: need(Operation.OPERATION_WRITE, TOPIC),
  /** Its records, and committing or deleting a group's offsets in it. */
  read: need(Operation.OPERATION_READ, TOPIC),
  createTopic: need(Operation.OPERATION_CREATE, TOPIC),
  addPartitions: need(Operation.OPERATION_ALTER, TOPIC),
  deleteRecords: need(Operation.OPERATION_DELETE, TOPIC),
  describeTopicSettings: need(Operation.OPERATION_DESCRIBE_CONFIGS, TOPIC),
  alterTopicSettings: need(Operation.OPERATION_ALTER_CONFIGS, TOPIC),

  describeGroup: need(Operation.OPERATION_DESCRIBE, GROUP),
  /** And all else that a member does, committing included. */
  join: need(Operation.OPERATION_READ, GROUP),
  deleteGroup: need(Operation.OPERATION_DELETE, GROUP),

  describeTransaction: need(Operation.OPERATION_DESCRIBE, TRANSACTIONAL_ID),
  transact: need(Operation.OPERATION_WRITE, TRANSACTIONAL_ID),

  describeCluster: need(Operation.OPERATION_DESCRIBE, CLUSTER),
  alterCluster: need(Operation.OPERATION_ALTER, CLUSTER),
  createAnyTopic: need(Operation.OPERATION_CREATE, CLUSTER),
  takeProducerId: need(Operation.OPERATION_IDEMPOTENT_WRITE, CLUSTER),
  describeBrokerSettings: need(Operation.OPERATION_DESCRIBE_CONFIGS, CLUSTER),
  alterBrokerSettings: need(Operation.OPERATION_ALTER_CONFIGS, CLUSTER),
};

export type Act = keyof typeof NEEDS;

/** Says what one principal may do as things stand now. An act on the cluster takes no name. */
export class Guard {
  /** Undefined for a broker or a controller, and while authentication is off. Those may do everything. */
  readonly user: string | undefined;
  readonly #access: AccessView;
  readonly #cluster: ClusterView;
  readonly #principal: Principal;

  constructor(access: AccessView, cluster: ClusterView, principal: Principal) {
    this.#access = access;
    this.#cluster = cluster;
    this.#principal = principal;
    this.user = principal.kind === 'user' ? principal.name : undefined;
  }

  may(act: Act, name = EVERY): boolean {
    return this.user === undefined || this.#access.allows(this.#principal, rightFor(act, name));
  }

  /** The same whether or not anything has that name. */
  refusal(act: Act, name = EVERY): TailraceError | undefined {
    if (this.user === undefined || this.may(act, name)) return undefined;
    const refusal = notAuthorized(this.user, rightFor(act, name));
    if (this.#access.knows(this.#principal)) return refusal;
    // A request that was being held is still answered as its connection closes.
    return new TailraceError('NOT_AUTHORIZED', `The user "${this.user}" has been removed.`, {
      field: refusal.field,
    });
  }

  require(act: Act, name = EVERY): void {
    const refusal = this.refusal(act, name);
    if (refusal) throw refusal;
  }

  /** Nothing for an id that this shard does not know, which the operation itself refuses. */
  refusalById(act: Act, topicId: string): TailraceError | undefined {
    if (this.user === undefined) return undefined;
    const name = this.#cluster.topics.get(topicId)?.topic.name;
    if (name === undefined || this.may(act, name)) return undefined;
    const hidden = this.may('describeTopic', name) ? undefined : 'that topic';
    return notAuthorized(this.user, rightFor(act, name), hidden);
  }

  /** For an operation on a log, which can outlast its topic's place in the metadata. */
  requireById(act: Act, topicId: string): void {
    if (this.user === undefined) return;
    const refusal = this.refusalById(act, topicId);
    if (refusal) throw refusal;
    if (!this.#cluster.topics.has(topicId))
      throw new TailraceError('NOT_LEADER', 'This broker knows no topic with that id.');
  }

  refusalToCreate(topic: string): TailraceError | undefined {
    return this.may('createAnyTopic') ? undefined : this.refusal('createTopic', topic);
  }

  /** Whoever may write to some topic may have one. */
  requireProducerId(): void {
    const { operation, resourceType } = NEEDS.produce;
    if (this.user === undefined || this.#access.allowsSome(this.#principal, operation, resourceType)) return;
    if (this.may('takeProducerId')) return;
    const { message } = notAuthorized(this.user, rightFor('produce', EVERY), 'any topic');
    throw new TailraceError('NOT_AUTHORIZED', message, { field: 'cluster' });
  }

  /** No ACL grants this. */
  refusalUnlessService(): TailraceError | undefined {
    if (this.user === undefined) return undefined;
    return new TailraceError('NOT_AUTHORIZED', 'Only brokers and controllers may send this request.');
  }

  /** Calls back whenever the answers may have changed, until the function that it returns is called. */
  watch(watcher: () => void): () => void {
    return this.user === undefined ? () => {} : this.#access.watch(watcher);
  }
}

function rightFor(act: Act, resource: string): Right {
  const { operation, resourceType } = NEEDS[act];
  return { operation, resourceType, resource };
}
