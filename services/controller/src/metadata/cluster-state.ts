import {
  type Broker,
  ClusterView,
  type MetadataUpdate,
  type Partition,
  type Topic,
  type TopicView,
} from '@tailrace/rpc';
import { AccessView } from '@tailrace/security';
import { ClusterLoad } from '../placement/cluster-load.js';
import type { Change, ClusterRecord, Registration, Tombstone } from './change.js';
import { currentTermId } from './history.js';

/** What the store holds, indexed for decisions. One `apply` serves both loading and live changes. */
export class ClusterState {
  readonly load = new ClusterLoad();
  readonly access = new AccessView();
  /** Since the state was loaded. */
  leaderChangeCount = 0;
  #cluster: ClusterRecord;
  readonly #view = new ClusterView();
  readonly #requestIds = new Map<string, string>();
  readonly #registrations = new Map<number, Registration>();
  readonly #tombstones = new Map<string, Tombstone>();
  /** By broker id, then shard. */
  readonly #replicaCounts = new Map<number, number[]>();
  #partitionCount = 0;
  #snapshot: MetadataUpdate | undefined;

  constructor(cluster: ClusterRecord, contents: Change = {}) {
    this.#cluster = cluster;
    this.apply(cluster, contents);
  }

  get cluster(): ClusterRecord {
    return this.#cluster;
  }

  get brokers(): ReadonlyMap<number, Broker> {
    return this.#view.brokers;
  }

  /** By topic id. */
  get topics(): ReadonlyMap<string, TopicView> {
    return this.#view.topics;
  }

  /** By topic id. */
  get tombstones(): ReadonlyMap<string, Tombstone> {
    return this.#tombstones;
  }

  get partitionCount(): number {
    return this.#partitionCount;
  }

  liveBrokers(): Broker[] {
    return [...this.brokers.values()].filter((broker) => broker.live);
  }

  partitions(): Partition[] {
    // `flatMap` is several times slower.
    const all: Partition[] = [];
    for (const { partitions } of this.topics.values())
      for (const partition of partitions) all.push(partition);
    return all;
  }

  userTopics(): Topic[] {
    return this.#view.userTopics();
  }

  topicNamed(name: string): TopicView | undefined {
    return this.#view.topicNamed(name);
  }

  /** Undefined if a crash came between storing a registration and storing its broker. */
  registrationOf({ id, epoch }: Broker): Registration | undefined {
    const registration = this.#registrations.get(id);
    return registration?.epoch === epoch ? registration : undefined;
  }

  requestIdOf(topicId: string): string {
    return this.#requestIds.get(topicId) ?? '';
  }

  /** The number of replicas on each of the broker's shards. */
  shardReplicas(broker: Broker): number[] {
    const counts = this.#replicaCounts.get(broker.id);
    return broker.shards.map((_, shard) => counts?.[shard] ?? 0);
  }

  /** Until `decide` returns, the new ones among the partitions that it adds count towards the load and the total. */
  supposing(decide: (add: (partitions: readonly Partition[]) => void) => void): void {
    const added: Partition[] = [];
    try {
      decide((partitions) => {
        for (const partition of partitions) {
          if (this.topics.get(partition.topicId)?.partitions[partition.partition]) continue;
          added.push(partition);
          this.#count(partition, 1);
        }
      });
    } finally {
      for (const partition of added) this.#count(partition, -1);
    }
  }

  /** The cluster record that goes with a change. Brokers are not told when a tombstone loses a holder. */
  clusterAfter(change: Change): ClusterRecord {
    const { brokers = [], removedBrokerIds = [], topics = [], partitions = [], deletedTopics = [] } = change;
    const visible =
      change.access !== undefined ||
      [brokers, removedBrokerIds, topics, partitions, deletedTopics].some((all) => all.length > 0);
    return {
      ...this.#cluster,
      version: this.#cluster.version + (visible ? 1 : 0),
      lastBrokerEpoch: Math.max(this.#cluster.lastBrokerEpoch, ...brokers.map((broker) => broker.epoch)),
    };
  }

  /** Returns what brokers are to be told. */
  apply(cluster: ClusterRecord, change: Change): MetadataUpdate {
    const { brokers = [], topics = [], partitions = [], deletedTopics = [], tombstones = [] } = change;
    for (const { id } of deletedTopics) {
      for (const partition of this.topics.get(id)?.partitions ?? []) this.#count(partition, -1);
      this.#requestIds.delete(id);
    }
    for (const partition of partitions) {
      const replaced = this.topics.get(partition.topicId)?.partitions[partition.partition];
      if (replaced) this.#count(replaced, -1);
      if (replaced && replaced.leader !== partition.leader) this.leaderChangeCount++;
      this.#count(partition, 1);
    }
    for (const each of change.registrations ?? []) this.#registrations.set(each.brokerId, each);
    for (const id of change.removedBrokerIds ?? []) this.#registrations.delete(id);
    for (const { topic, requestId } of topics) this.#requestIds.set(topic.id, requestId);
    for (const tombstone of tombstones) {
      if (tombstone.holders.length > 0) this.#tombstones.set(tombstone.topicId, tombstone);
      else this.#tombstones.delete(tombstone.topicId);
    }

    const update = {
      version: cluster.version,
      termId: currentTermId(cluster),
      snapshot: false,
      brokers: [...brokers],
      removedBrokerIds: [...(change.removedBrokerIds ?? [])],
      topics: topics.map((record) => record.topic),
      partitions: [...partitions],
      deletedTopicIds: deletedTopics.map((topic) => topic.id),
      access: change.access,
    };
    this.#cluster = cluster;
    this.#snapshot = undefined;
    this.#view.apply(update);
    this.access.apply(update.access, false);
    return update;
  }

  /** One object until the next change, so that it is encoded once for all the brokers that ask after a takeover. */
  snapshot(): MetadataUpdate {
    this.#snapshot ??= {
      version: this.#cluster.version,
      termId: currentTermId(this.#cluster),
      snapshot: true,
      brokers: [...this.brokers.values()],
      removedBrokerIds: [],
      topics: Array.from(this.topics.values(), (view) => view.topic),
      partitions: this.partitions(),
      deletedTopicIds: [...this.#tombstones.keys()],
      access: this.access.snapshot(),
    };
    return this.#snapshot;
  }

  #count(partition: Partition, step: 1 | -1): void {
    this.#partitionCount += step;
    this.load.count(partition, step);
    for (const { brokerId, shard } of partition.replicas) {
      const counts = this.#replicaCounts.get(brokerId) ?? [];
      counts[shard] = (counts[shard] ?? 0) + step;
      this.#replicaCounts.set(brokerId, counts);
    }
  }
}
