import { TailraceError, toWireError } from '@tailrace/errors';
import type { Clock } from '@tailrace/platform';
import type { MetadataRequest, MetadataResponse, OffsetsAnswer, OffsetsQuery } from '@tailrace/rpc';
import type { LogStore } from '@tailrace/storage';
import type { Logger } from 'pino';
import { Partitions, type ShardId } from './partitions.js';
import { ProducerIds } from './producer-ids.js';
import { failedRoutes, type ListenerName, routesOf } from './routes.js';

const MAX_TOPICS_PER_REQUEST = 10_000;

/** What a broker learns by registering. */
export interface Membership {
  readonly clusterId: string;
  readonly brokerEpoch: number;
  readonly autoCreateTopics: boolean;
  readonly adminAddresses: readonly string[];
}

export interface CoreOptions {
  readonly self: ShardId & { readonly shards: number };
  readonly clock: Clock;
  readonly logger: Logger;
  readonly store: LogStore;
  /** Resolves when the topic exists and this shard has heard of it. */
  ensureTopic(name: string): Promise<void>;
}

/** A shard's operations, knowing nothing of sockets or of the protocol that a request came in by. */
export class Core {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly store: LogStore;
  readonly partitions: Partitions;
  readonly #options: CoreOptions;
  #member: (Membership & { producerIds: ProducerIds }) | undefined;

  constructor(options: CoreOptions) {
    this.#options = options;
    this.clock = options.clock;
    this.logger = options.logger;
    this.store = options.store;
    this.partitions = new Partitions(options.self, options.store, options.logger);
  }

  /** Called once the first metadata has been applied. Until then, clients are told to try again. */
  join(membership: Membership): void {
    const { shard, shards } = this.#options.self;
    this.#member = { ...membership, producerIds: new ProducerIds(membership.brokerEpoch, shard, shards) };
  }

  mintProducerId(): number {
    return this.#membership().producerIds.mint();
  }

  async metadata(
    { topics, createMissing }: MetadataRequest,
    listener: ListenerName,
  ): Promise<MetadataResponse> {
    const { clusterId, adminAddresses, autoCreateTopics } = this.#membership();
    const { cluster } = this.partitions;
    if (topics.length > MAX_TOPICS_PER_REQUEST || new Set(topics).size < topics.length) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `A metadata request names each topic once, and at most ${MAX_TOPICS_PER_REQUEST} of them.`,
      );
    }

    const failures = new Map<string, unknown>();
    for (const name of createMissing && autoCreateTopics ? topics : []) {
      if (!cluster.topicNamed(name))
        await this.#options.ensureTopic(name).catch((error) => failures.set(name, error));
    }
    const routes = routesOf(cluster, topics, listener);
    return {
      clusterId,
      adminAddresses: [...adminAddresses],
      shards: routes.shards,
      topics: routes.topics.map((topic) =>
        failures.has(topic.name) ? failedRoutes(topic.name, failures.get(topic.name)) : topic,
      ),
    };
  }

  async offsets({ topicId, partition, leaderEpoch, timestamp }: OffsetsQuery): Promise<OffsetsAnswer> {
    try {
      const leader = this.partitions.leader(topicId, partition, leaderEpoch);
      const offsetAtTime = timestamp === undefined ? undefined : await leader.offsetAtTime(timestamp);
      const [startOffset, endOffset] = [leader.log.start.offset, leader.highWatermark.offset];
      return { failure: undefined, startOffset, endOffset, offsetAtTime };
    } catch (error) {
      return { failure: toWireError(asReadFailure(error)), startOffset: -1, endOffset: -1 };
    }
  }

  #membership() {
    if (this.#member) return this.#member;
    throw new TailraceError(
      'UNAVAILABLE',
      `Broker ${this.#options.self.brokerId} is starting, and has not reached a controller yet.`,
    );
  }
}

/** A read that the system refused fails its reader only. Anything else unexpected is our own bug, and is thrown. */
export function asReadFailure(error: unknown): TailraceError {
  if (error instanceof TailraceError) return error;
  if (!(error instanceof Error && 'code' in error && /^E[A-Z]+$/.test(String(error.code)))) throw error;
  const code = error.code === 'EMFILE' || error.code === 'ENFILE' ? 'UNAVAILABLE' : 'DISK_FAILED';
  return new TailraceError(code, `The broker could not read its log: ${error.message}`, { cause: error });
}
