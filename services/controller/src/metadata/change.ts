import type { Broker, Partition, Topic } from '@tailrace/rpc';

export interface ClusterRecord {
  readonly id: string;
  /** Of the metadata. Rises with every change that brokers are told of. */
  readonly version: number;
  readonly lastBrokerEpoch: number;
}

export interface TopicRecord {
  readonly topic: Topic;
  /** Of the request that created it, or empty. */
  readonly requestId: string;
}

/** A deleted topic whose data some brokers may still hold. */
export interface Tombstone {
  readonly topicId: string;
  /** A broker that has applied this metadata version has removed the data. */
  readonly version: number;
  /** Broker ids. The tombstone goes when none is left. */
  readonly holders: readonly number[];
}

/** The outcome of one decision. Each record replaces the one with the same id, and observers see all or none. */
export interface Change {
  readonly brokers?: readonly Broker[];
  readonly topics?: readonly TopicRecord[];
  readonly partitions?: readonly Partition[];
  readonly deletedTopics?: readonly Topic[];
  readonly tombstones?: readonly Tombstone[];
}
