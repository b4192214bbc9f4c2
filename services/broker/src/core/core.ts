import { TailraceError, toWireError } from '@tailrace/errors';
import type { Clock, Disk, Random } from '@tailrace/platform';
import {
  isInternalTopic,
  type MetadataRequest,
  type MetadataResponse,
  type MetadataUpdate,
  type OffsetsAnswer,
  type OffsetsQuery,
  type VerifyRequest,
  type VerifyResponse,
} from '@tailrace/rpc';
import { AccessView, type Principal, type ServiceSecurity } from '@tailrace/security';
import type { LogStore, ShardFolders } from '@tailrace/storage';
import type { Logger } from 'pino';
import { Groups } from '../groups/groups.js';
import type { Tallies } from '../metrics/tallies.js';
import type { BodyPool } from '../shard/body-pool.js';
import { Transactions } from '../transactions/transactions.js';
import type { CallAdmin } from './admin-call.js';
import { Guard } from './guard.js';
import { Partitions, type PartitionsOptions } from './partitions.js';
import { ProducerIds } from './producer-ids.js';
import { asReadFailure } from './read-failure.js';
import { timestampBoundOf, timestampFrom } from './record-time.js';
import { failedRoutes, type ListenerName, refusalToRoute, routesOf } from './routes.js';

const MAX_TOPICS_PER_REQUEST = 10_000;

/** What a broker learns by registering. */
export interface Membership {
  readonly clusterId: string;
  readonly brokerEpoch: number;
  readonly autoCreateTopics: boolean;
  readonly defaultReplicas: number;
  readonly adminAddresses: Record<ListenerName, readonly string[]>;
}

export interface CoreOptions extends PartitionsOptions {
  readonly shards: number;
  /** Resolves when the topic exists and this shard has heard of it. */
  ensureTopic(name: string): Promise<void>;
  whyNotReady(): Promise<string | undefined>;
  readonly callAdmin: CallAdmin;
  readonly folders: ShardFolders;
  readonly security?: ServiceSecurity | undefined;
}

/** A shard's operations, knowing nothing of sockets or of the protocol that a request came in by. */
export class Core {
  readonly brokerId: number;
  readonly shard: number;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  readonly store: LogStore;
  readonly bodies: BodyPool;
  readonly partitions: Partitions;
  readonly tallies: Tallies;
  readonly access = new AccessView();
  readonly security: ServiceSecurity | undefined;
  readonly groups: Groups;
  readonly transactions: Transactions;
  readonly callAdmin: CallAdmin;
  readonly dataFolder: string;
  readonly #options: CoreOptions;
  #member: (Membership & { producerIds: ProducerIds }) | undefined;

  constructor(options: CoreOptions) {
    this.#options = options;
    this.brokerId = options.brokerId;
    this.shard = options.shard;
    this.clock = options.platform.clock;
    this.random = options.platform.random;
    this.logger = options.logger;
    this.store = options.store;
    this.bodies = options.bodies;
    this.security = options.security;
    this.callAdmin = options.callAdmin;
    this.dataFolder = options.folders.data;
    this.partitions = new Partitions(options);
    this.tallies = this.partitions.tallies;
    this.transactions = new Transactions(this, options.platform);
    this.groups = new Groups(this.partitions, this, (request) => this.transactions.askToEnlist(request));
  }

  /** When it resolves, all that the update asks of this shard's logs is durable. */
  async apply(update: MetadataUpdate): Promise<void> {
    this.access.apply(update.access, update.snapshot);
    await this.partitions.apply(update);
    this.groups.follow(update);
    this.transactions.follow();
  }

  async close(): Promise<void> {
    this.partitions.close();
    this.transactions.close();
    await this.store.close();
  }

  /** Called once the first metadata of each registration has been applied. Before the first, clients are told to try again. */
  join(membership: Membership): void {
    const { shard, shards } = this.#options;
    this.#member = { ...membership, producerIds: new ProducerIds(membership.brokerEpoch, shard, shards) };
  }

  guardFor(principal: Principal): Guard {
    return new Guard(this.access, this.partitions.cluster, principal);
  }

  diskSpace(): ReturnType<Disk['space']> {
    return this.#options.platform.disk.space(this.dataFolder);
  }

  /** Of the whole broker. */
  whyNotReady(): Promise<string | undefined> {
    return this.#options.whyNotReady();
  }

  mintProducerId(): number {
    return this.membership.producerIds.mint();
  }

  /** Refuses a request that was meant for another run of this broker. */
  checkBrokerEpoch(brokerEpoch: number): void {
    if (brokerEpoch === this.membership.brokerEpoch) return;
    throw new TailraceError('UNAVAILABLE', `Broker ${this.brokerId} has registered again.`);
  }

  async verify({ topicId, partition, leaderEpoch, offset }: VerifyRequest): Promise<VerifyResponse> {
    return { retry: await this.partitions.leader(topicId, partition, leaderEpoch).verify(offset) };
  }

  async metadata(
    { topics, createMissing }: MetadataRequest,
    listener: ListenerName,
    guard: Guard,
  ): Promise<MetadataResponse> {
    const { clusterId, adminAddresses } = this.membership;
    const { cluster } = this.partitions;
    if (topics.length > MAX_TOPICS_PER_REQUEST || new Set(topics).size < topics.length) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `A metadata request names each topic once, and at most ${MAX_TOPICS_PER_REQUEST} of them.`,
      );
    }

    const wanted = createMissing ? topics.filter((name) => !refusalToRoute(guard, name)) : [];
    const failures = await this.createMissing(wanted, guard);
    const routes = routesOf(cluster, topics, listener, guard);
    return {
      clusterId,
      adminAddresses: [...adminAddresses[listener]],
      shards: routes.shards,
      version: cluster.version,
      external: listener === 'external',
      topics: routes.topics.map((topic) =>
        failures.has(topic.name) ? failedRoutes(topic.name, failures.get(topic.name)) : topic,
      ),
    };
  }

  /** Creates those of the topics that do not exist and may be created on first use. Gives the failures by name. */
  async createMissing(
    topics: readonly string[],
    guard: Guard,
    signal?: AbortSignal,
  ): Promise<Map<string, unknown>> {
    const { autoCreateTopics } = this.membership;
    const missing = topics.filter(
      (name) => !this.partitions.cluster.topicNamed(name) && (autoCreateTopics || isInternalTopic(name)),
    );
    if (missing.length > MAX_TOPICS_PER_REQUEST) {
      const message = `A request creates at most ${MAX_TOPICS_PER_REQUEST} topics.`;
      const refusal = new TailraceError('INVALID_ARGUMENT', message);
      return new Map(missing.map((name) => [name, refusal]));
    }
    const failures = new Map<string, unknown>();
    for (const name of missing) {
      if (signal?.aborted) break;
      await this.#create(name, guard).catch((error) => failures.set(name, error));
    }
    return failures;
  }

  async #create(name: string, guard: Guard): Promise<void> {
    const { user } = guard;
    const isUsers = user !== undefined && !isInternalTopic(name);
    const refusal = isUsers && guard.refusalToCreate(name);
    if (refusal) throw refusal;
    await this.#options.ensureTopic(name);
    if (isUsers) this.logger.info({ user, topic: name }, 'Created a topic on its first use.');
  }

  async offsets(
    {
      topicId,
      partition,
      leaderEpoch,
      timestamp,
      startOnly,
      timeFromOffset,
      withTimestampBound,
    }: OffsetsQuery,
    guard: Guard,
  ): Promise<OffsetsAnswer> {
    try {
      guard.requireById('describeTopic', topicId);
      const leader = this.partitions.leader(topicId, partition, leaderEpoch);
      const offsetAtTime = timestamp === undefined ? undefined : await leader.offsetAtTime(timestamp);
      const recordTimestamp =
        timeFromOffset === undefined ? undefined : await timestampFrom(leader, timeFromOffset);
      const replicas = [{ brokerId: this.brokerId, synced: leader.ownSynced }, ...leader.followers].flatMap(
        ({ brokerId, synced }) => (synced ? [{ brokerId, endOffset: synced.offset }] : []),
      );
      const endOffset = startOnly && !leader.knowsEnd ? -1 : leader.endOffset;
      const stableOffset =
        endOffset >= 0 && leader.stableOffset < endOffset ? leader.stableOffset : undefined;
      const { startOffset } = leader.log;
      return {
        failure: undefined,
        startOffset,
        endOffset,
        stableOffset,
        offsetAtTime,
        recordTimestamp,
        timestampBound: withTimestampBound ? timestampBoundOf(leader) : undefined,
        replicas,
      };
    } catch (error) {
      return { failure: toWireError(asReadFailure(error)), startOffset: -1, endOffset: -1, replicas: [] };
    }
  }

  /** Fails with `UNAVAILABLE` until the broker has registered. */
  get membership(): Membership & { producerIds: ProducerIds } {
    if (this.#member) return this.#member;
    throw new TailraceError(
      'UNAVAILABLE',
      `Broker ${this.brokerId} is starting, and has not reached a controller yet.`,
    );
  }
}
