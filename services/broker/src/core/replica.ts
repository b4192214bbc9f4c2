import { hasLiveStandIn, type MetadataVersion, type Partition, type Topic } from '@tailrace/rpc';
import type { LogSeed, LogStore, PartitionLog, PeerCopy } from '@tailrace/storage';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Tallies } from '../metrics/tallies.js';

/** What a replica last heard from the controller. It is kept with the log, so a cluster can be recovered from its brokers. */
export interface Label {
  readonly topic: Topic;
  readonly partition: Partition;
  readonly seen: MetadataVersion;
}

export interface ReplicaContext {
  readonly brokerId: number;
  readonly store: LogStore;
  readonly logger: Logger;
  readonly tallies: Tallies;
  isLive(brokerId: number): boolean;
  peerCopies(replica: Replica): PeerCopy[];
  /** The replica may have something to tell the controller. */
  onNews(replica: Replica): void;
}

/** This shard's copy of a partition. It outlasts the terms in which it leads or follows. */
export class Replica {
  readonly context: ReplicaContext;
  /** Changes that replace or cut the log take turns with those that relabel or delete it. */
  readonly inTurn = pLimit(1);
  #log: PartitionLog;
  #damage: Error | undefined;

  constructor(context: ReplicaContext, log: PartitionLog) {
    this.context = context;
    this.#log = this.#watched(log);
  }

  get log(): PartitionLog {
    return this.#log;
  }

  get label(): Label {
    return this.#log.label as Label;
  }

  /** As `topic/partition`. */
  get name(): string {
    return `${this.#log.name.topic}/${this.#log.name.partition}`;
  }

  get damage(): Error | undefined {
    return this.#damage ?? this.#log.damage;
  }

  /** Whether the controller could give this replica's place to another now. */
  get hasLiveStandIn(): boolean {
    return hasLiveStandIn(this.label.partition, this.context.brokerId, this.context.isLive);
  }

  markDamaged(damage: Error): void {
    if (this.#damage) return;
    this.#damage = damage;
    this.context.logger.error(`The replica of ${this.name} is damaged. ${damage.message}`);
    this.context.onNews(this);
  }

  /** Discards the log and begins an empty one. */
  async restart(start: Pick<LogSeed, 'startOffset' | 'producers' | 'tombstoneFloor'>): Promise<void> {
    const old = this.#log;
    const { store, logger } = this.context;
    if (this.damage)
      logger.warn(`The damaged replica of ${this.name} is being copied again from its leader.`);
    this.#log = this.#watched(await store.createLog({ name: old.name, label: old.label, ...start }, old));
    this.#log.policy = old.policy;
    this.#log.deletedBelow = this.label.partition.deletedBelow;
    this.#damage = undefined;
  }

  #watched(log: PartitionLog): PartitionLog {
    log.peerCopies = () => this.context.peerCopies(this);
    log.onDamage = (damage) => {
      if (log === this.#log) this.markDamaged(damage);
    };
    return log;
  }
}
