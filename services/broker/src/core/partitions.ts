import { hasCode, TailraceError } from '@tailrace/errors';
import { type Platform, repeat, type Timer } from '@tailrace/platform';
import {
  ClusterView,
  type Inventory,
  type KnownTopic,
  type MetadataUpdate,
  type MetadataVersion,
  type Partition,
} from '@tailrace/rpc';
import type { LogStore, PartitionLog } from '@tailrace/storage';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { Tallies } from '../metrics/tallies.js';
import { Follower } from '../replication/follower.js';
import { peerCopiesOf } from '../replication/peer-copies.js';
import { Peers } from '../replication/peers.js';
import { Throttle } from '../replication/throttle.js';
import type { BodyPool } from '../shard/body-pool.js';
import { Departures } from './departures.js';
import { Holding } from './holding.js';
import { Leader } from './leader.js';
import type { Label, ReplicaContext } from './replica.js';
import { type Report, Reporter } from './reporter.js';

const TICK_MS = 250;

export interface PartitionsOptions {
  readonly brokerId: number;
  readonly shard: number;
  readonly platform: Platform;
  readonly logger: Logger;
  readonly store: LogStore;
  readonly bodies: BodyPool;
  readonly catchUpBytesPerSecond: number;
  /** Never rejects. */
  report(report: Report): Promise<void>;
}

/** The partitions that a shard holds, kept in step with the cluster's metadata. */
export class Partitions {
  readonly cluster = new ClusterView();
  readonly departures: Departures;
  readonly tallies: Tallies;
  readonly #options: PartitionsOptions;
  readonly #context: ReplicaContext;
  readonly #peers: Peers;
  readonly #reporter: Reporter<Holding>;
  readonly #ticker: Timer;
  /** By topic id and then partition. */
  readonly #held = new Map<string, Map<number, Holding>>();
  /** By topic id: why some of its logs could not be created. Waiting for room would hold up the deletion that makes it. */
  readonly #uncreated = new Map<string, TailraceError>();
  readonly #inTurn = pLimit(1);
  #seen: MetadataVersion = { termId: '', version: 0 };
  #closed = false;

  constructor(options: PartitionsOptions) {
    const { brokerId, platform, logger, store, bodies } = options;
    const { clock } = platform;
    const isLive = (id: number) => this.cluster.brokers.get(id)?.live ?? false;
    const throttle = new Throttle(clock, options.catchUpBytesPerSecond);
    this.departures = new Departures(clock);
    this.tallies = new Tallies(clock);
    this.#options = options;
    this.#context = {
      brokerId,
      store,
      logger,
      tallies: this.tallies,
      isLive,
      peerCopies: (replica) => peerCopiesOf(replica, this.#peers),
      onNews: (replica) => this.#reporter.note(replica as Holding),
    };
    this.#peers = new Peers({ platform, logger, throttle, bodies, isLive }, this.cluster);
    this.#reporter = new Reporter(clock, (holding, report) => holding.addNewsTo(report), options.report);
    this.#ticker = repeat(clock, TICK_MS, () => this.#tick());
    for (const log of store.logs) this.#hold(log);
  }

  /** The newest metadata that any replica here has stored. */
  get seen(): MetadataVersion | undefined {
    let newest: MetadataVersion | undefined;
    for (const { label } of this.#all())
      if (!newest || label.seen.version > newest.version) newest = label.seen;
    return newest;
  }

  get holdings(): Iterable<Holding> {
    return this.#all();
  }

  inventory(): Inventory {
    const topics = new Map<string, KnownTopic>();
    const partitions: Partition[] = [];
    for (const { label } of this.#all()) {
      const { topic, seen } = label;
      if (seen.version > (topics.get(topic.id)?.version ?? -1))
        topics.set(topic.id, { topic, version: seen.version });
      partitions.push(label.partition);
    }
    return { topics: [...topics.values()], partitions };
  }

  /** Fails unless this shard leads the partition in exactly that epoch. */
  leader(topicId: string, partition: number, leaderEpoch: number): Leader {
    const holding = this.#held.get(topicId)?.get(partition);
    const role = holding?.role;
    if (role instanceof Leader && role.epoch === leaderEpoch && !role.resignation) return role;
    const topic = this.cluster.topics.get(topicId)?.topic.name ?? 'that topic';
    throw (
      (holding ? holding.refusal : this.#uncreated.get(topicId)) ??
      new TailraceError(
        'NOT_LEADER',
        `Broker ${this.#options.brokerId} does not lead partition ${partition} of ${topic} in epoch ${leaderEpoch}.`,
      )
    );
  }

  /** Fails unless this shard leads the partition in the latest epoch that it has heard of. */
  currentLeader(topicId: string, partition: number): Leader {
    const leaderEpoch = this.cluster.topics.get(topicId)?.partitions[partition]?.leaderEpoch ?? -1;
    return this.leader(topicId, partition, leaderEpoch);
  }

  logOf(topicId: string, partition: number): PartitionLog | undefined {
    return this.#held.get(topicId)?.get(partition)?.log;
  }

  *leadersOf(topicId: string): Generator<Leader> {
    for (const { role } of this.#held.get(topicId)?.values() ?? [])
      if (role instanceof Leader && !role.resignation) yield role;
  }

  /** Fails with `NOT_LEADER` if that epoch is over, and with `UNAVAILABLE` if it has not begun here. */
  follower(topicId: string, partition: number, leaderEpoch: number): Follower {
    const role = this.#held.get(topicId)?.get(partition)?.role;
    if (role instanceof Follower && role.epoch === leaderEpoch) return role;
    const knownEpoch = this.cluster.topics.get(topicId)?.partitions[partition]?.leaderEpoch ?? -1;
    if (knownEpoch > leaderEpoch) throw new TailraceError('NOT_LEADER', `Epoch ${leaderEpoch} is over.`);
    throw new TailraceError(
      'UNAVAILABLE',
      `This broker does not follow that partition in epoch ${leaderEpoch} yet.`,
    );
  }

  /** When it resolves, all that the update asks of this shard is durable. */
  apply(update: MetadataUpdate): Promise<void> {
    return this.#inTurn(async () => {
      this.cluster.apply(update);
      this.departures.note(this.cluster.brokers.values());
      this.#seen = { termId: update.termId, version: update.version };
      if (update.snapshot) this.#idleUnknownTopics(new Set(update.deletedTopicIds));
      const deleted = update.deletedTopicIds.flatMap((id) => [...(this.#held.get(id)?.values() ?? [])]);
      const changed = new Set([
        ...update.partitions,
        ...this.#partitionsOf(update.topics.map(({ id }) => id)),
      ]);
      await Promise.all([...deleted.map((holding) => this.#delete(holding)), this.#follow([...changed])]);
      if (update.deletedTopicIds.length > 0)
        this.tallies.keepTopics((name) => this.cluster.topicNamed(name) !== undefined);
      if (update.brokers.length > 0) {
        for (const { role } of this.#all())
          if (role instanceof Leader && role.followers.length > 0) role.update();
      }
      await this.#storeSeen();
    });
  }

  close(): void {
    this.#closed = true;
    this.#ticker.cancel();
    for (const holding of this.#all()) holding.stepDown();
    this.#peers.close();
  }

  #partitionsOf(topicIds: readonly string[]): Partition[] {
    return topicIds.flatMap((id) => this.cluster.topics.get(id)?.partitions ?? []);
  }

  async #follow(partitions: readonly Partition[]): Promise<void> {
    const holdings = await Promise.all(partitions.map((partition) => this.#hear(partition)));
    // A recovery takes the newest label for the truth, so no replica acts on one that it could forget.
    await this.#options.store.synced();
    if (this.#closed) return;
    await Promise.all(holdings.map((holding) => holding?.act(this.#peers)));
    if (this.#closed) this.close();
  }

  /**
   * Some label always names the last update, even one that changed no replica here. A restarted broker then notices a
   * store that has lost it, and never takes a topic that such a store lacks for deleted, or a revoked right for granted.
   */
  async #storeSeen(): Promise<void> {
    let current: Holding | undefined;
    for (const holding of this.#all()) {
      if (holding.label.seen.version >= this.#seen.version) return;
      if (holding.role) current ??= holding;
    }
    if (!current || this.#closed) return;
    await current.storeSeen(this.#seen);
    await this.#options.store.synced();
  }

  async #hear(partition: Partition): Promise<Holding | undefined> {
    const topic = this.cluster.topics.get(partition.topicId)?.topic;
    if (!topic) return undefined;
    const { brokerId, shard } = this.#options;
    const isOurs = partition.replicas.some(
      (replica) => replica.brokerId === brokerId && replica.shard === shard,
    );
    const holding = this.#held.get(topic.id)?.get(partition.partition);
    const label: Label = { topic, partition, seen: this.#seen };
    if (!holding) return isOurs ? this.#create(label) : undefined;
    if (!isOurs && partition.partitionEpoch > holding.label.partition.partitionEpoch) {
      await this.#delete(holding);
      return undefined;
    }
    await holding.hear(label);
    return holding;
  }

  async #create(label: Label): Promise<Holding | undefined> {
    const name = { topicId: label.topic.id, topic: label.topic.name, partition: label.partition.partition };
    try {
      return this.#hold(await this.#options.store.createLog({ name, label, startOffset: 0, producers: [] }));
    } catch (error) {
      if (!hasCode(error, 'DISK_FULL')) throw error;
      this.#uncreated.set(name.topicId, error as TailraceError);
      return undefined;
    }
  }

  async #createWhatWaited(): Promise<void> {
    const topicIds = [...this.#uncreated.keys()];
    this.#uncreated.clear();
    // It fails only when the store has, and that is reported elsewhere.
    await Promise.allSettled([this.#inTurn(() => this.#follow(this.#partitionsOf(topicIds)))]);
  }

  #delete(holding: Holding): Promise<void> {
    const { topicId, partition } = holding.log.name;
    const partitions = this.#held.get(topicId);
    partitions?.delete(partition);
    if (partitions?.size === 0) this.#held.delete(topicId);
    holding.stepDown();
    return holding.inTurn(() => this.#options.store.deleteLog(holding.log));
  }

  /** Only an explicit deletion removes data. Metadata that merely lacks a topic may itself be what is wrong. */
  #idleUnknownTopics(deletedIds: ReadonlySet<string>): void {
    for (const [topicId, partitions] of this.#held) {
      if (this.cluster.topics.has(topicId) || deletedIds.has(topicId)) continue;
      let name = '';
      for (const holding of partitions.values()) {
        holding.stepDown();
        name = holding.log.name.topic;
      }
      this.#options.logger.warn(
        { topicId },
        `The controller does not know topic ${name}. Its data is kept and not served.`,
      );
    }
  }

  #tick(): void {
    const risen: PartitionLog[] = [];
    for (const holding of this.#all()) {
      const { role } = holding;
      if (role instanceof Leader && !role.resignation)
        for (const follower of role.followers) follower.tick(TICK_MS);
      if (holding.takeHighWatermarkChange()) risen.push(holding.log);
    }
    this.#options.store.storeHighWatermarks(risen);
    if (this.#uncreated.size > 0 && !this.#options.store.isFull) void this.#createWhatWaited();
    this.#reporter.tick();
    this.#peers.closeUnused();
  }

  *#all(): Generator<Holding> {
    for (const partitions of this.#held.values()) yield* partitions.values();
  }

  #hold(log: PartitionLog): Holding {
    const holding = new Holding(this.#context, log);
    const partitions = this.#held.get(log.name.topicId) ?? new Map<number, Holding>();
    this.#held.set(log.name.topicId, partitions.set(log.name.partition, holding));
    return holding;
  }
}
