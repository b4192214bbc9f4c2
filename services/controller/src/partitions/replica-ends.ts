import { type Broker, type MetadataUpdate, NO_LEADER, type Partition, type ReplicaEnd } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { keyOf } from './names.js';
import { hasReplica } from './transitions.js';

export interface ReportedEnd extends ReplicaEnd {
  readonly brokerId: number;
  readonly brokerEpoch: number;
}

/** Where the logs of leaderless partitions end. It is not stored: replicas repeat it until there is a leader. */
export class ReplicaEnds {
  /** By partition, then broker id. */
  readonly #ends = new Map<string, Map<number, ReportedEnd>>();

  record(partition: Partition, { id, epoch }: Broker, end: ReplicaEnd): void {
    if (partition.leader !== NO_LEADER || partition.leaderEpoch !== end.leaderEpoch) return;
    if (!hasReplica(partition, id)) return;
    const ends = this.#ends.get(keyOf(partition)) ?? new Map();
    this.#ends.set(keyOf(partition), ends.set(id, { ...end, brokerId: id, brokerEpoch: epoch }));
  }

  /** Undefined unless this run of the broker has reported it since the partition lost its last leader. */
  of(partition: Partition, broker: Broker | undefined): ReportedEnd | undefined {
    if (!broker) return undefined;
    const end = this.#ends.get(keyOf(partition))?.get(broker.id);
    return end?.leaderEpoch === partition.leaderEpoch && end.brokerEpoch === broker.epoch ? end : undefined;
  }

  forgetOutdated(state: ClusterState, { partitions, deletedTopicIds }: MetadataUpdate): void {
    if (this.#ends.size === 0) return;
    for (const partition of partitions)
      if (partition.leader !== NO_LEADER) this.#ends.delete(keyOf(partition));
    if (deletedTopicIds.length === 0) return;
    for (const [key, [first]] of this.#ends)
      if (first && !state.topics.has(first[1].topicId)) this.#ends.delete(key);
  }
}

/** The most recent log: by the epoch of the last batch, then by length. The first wins a tie. */
export function greatestEnd(ends: readonly ReportedEnd[]): ReportedEnd | undefined {
  return [...ends].sort((a, b) => b.lastEpoch - a.lastEpoch || b.endOffset - a.endOffset)[0];
}
