import type { MetadataUpdate } from '@tailrace/rpc';
import { type BrokerState, brokerStateOf } from './cluster-descriptions.js';
import {
  type PartitionState,
  partitionStateOf,
  present,
  summaryOf,
  type TopicSummary,
} from './descriptions.js';

/** Each broker, topic and partition here replaces the one of the same id or name. */
export interface ClusterChange {
  /** It holds everything, and replaces all that came before. */
  readonly snapshot: boolean;
  readonly brokers: readonly BrokerState[];
  readonly topics: readonly TopicSummary[];
  /** A leader that is down keeps its place here until it has a successor. */
  readonly partitions: readonly (PartitionState & { readonly topic: string })[];
  /** Names. These went before `topics` came. */
  readonly deletedTopics: readonly string[];
  readonly removedBrokers: readonly number[];
}

/** Turns a stream of updates, which know topics by id, into changes that name them. */
export class ChangeReader {
  readonly #names = new Map<string, string>();

  read(update: MetadataUpdate): ClusterChange {
    if (update.snapshot) this.#names.clear();
    const deletedTopics = update.deletedTopicIds.flatMap((id) => this.#names.get(id) ?? []);
    for (const id of update.deletedTopicIds) this.#names.delete(id);
    for (const { id, name } of update.topics) this.#names.set(id, name);
    return {
      snapshot: update.snapshot,
      brokers: update.brokers.map(brokerStateOf),
      topics: update.topics.map(summaryOf),
      partitions: update.partitions.map((partition) => ({
        topic: present(this.#names.get(partition.topicId)),
        ...partitionStateOf(partition),
      })),
      deletedTopics,
      removedBrokers: update.removedBrokerIds,
    };
  }
}

export function isEmpty({ snapshot, ...lists }: ClusterChange): boolean {
  return !snapshot && Object.values(lists).every((list) => list.length === 0);
}
