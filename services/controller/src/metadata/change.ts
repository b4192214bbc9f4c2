import type { AccessUpdate, Broker, Partition, Topic } from '@tailrace/rpc';

export interface ClusterRecord {
  readonly id: string;
  /** Of the metadata. Rises with every change that brokers are told of. */
  readonly version: number;
  readonly lastBrokerEpoch: number;
  /** The latest terms, oldest first. */
  readonly terms: readonly { readonly id: string; readonly firstVersion: number }[];
  /** Set from the first sign that the store has lost changes, until recovery. */
  readonly behind?: { readonly sign: string; readonly wiped: boolean };
}

/** How a broker came by its epoch. Brokers are not told of it. */
export interface Registration {
  readonly brokerId: number;
  readonly epoch: number;
  /** Absent when recovery gave the epoch, and so no process has heard of it. */
  readonly runId?: string;
  readonly previousEpoch: number;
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
  /** In place of the record that would follow from the rest. */
  readonly cluster?: ClusterRecord;
  readonly brokers?: readonly Broker[];
  readonly removedBrokerIds?: readonly number[];
  readonly registrations?: readonly Registration[];
  readonly topics?: readonly TopicRecord[];
  readonly partitions?: readonly Partition[];
  readonly deletedTopics?: readonly Topic[];
  readonly tombstones?: readonly Tombstone[];
  readonly access?: AccessUpdate;
}
