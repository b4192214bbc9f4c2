import type { Broker, Partition, Topic } from './generated/tailrace/v1/cluster.js';
import type { MetadataUpdate } from './generated/tailrace/v1/control.js';
import { coordinatingPartition, isInternalTopic } from './internal-topics.js';

export const NO_LEADER = -1;

export interface TopicView {
  readonly topic: Topic;
  /** In partition order. */
  readonly partitions: readonly Partition[];
}

/** The cluster's metadata, as built up from the controller's updates. */
export class ClusterView {
  #version = 0;
  readonly #brokers = new Map<number, Broker>();
  readonly #topics = new Map<string, { topic: Topic; partitions: Partition[] }>();
  readonly #topicIdsByName = new Map<string, string>();

  get version(): number {
    return this.#version;
  }

  get brokers(): ReadonlyMap<number, Broker> {
    return this.#brokers;
  }

  /** By topic id. */
  get topics(): ReadonlyMap<string, TopicView> {
    return this.#topics;
  }

  /** All but the internal ones, which are seen only by those who name them. */
  userTopics(): Topic[] {
    return Array.from(this.#topics.values(), ({ topic }) => topic).filter(
      ({ name }) => !isInternalTopic(name),
    );
  }

  topicNamed(name: string): TopicView | undefined {
    const id = this.#topicIdsByName.get(name);
    return id === undefined ? undefined : this.#topics.get(id);
  }

  /** The partition of an internal topic whose leader coordinates this group or transactional id. */
  partitionCoordinating(topic: string, name: string): Partition | undefined {
    const view = this.topicNamed(topic);
    return view?.partitions[coordinatingPartition(name, view.topic.partitionCount)];
  }

  apply(update: MetadataUpdate): void {
    if (update.snapshot) {
      this.#brokers.clear();
      this.#topics.clear();
      this.#topicIdsByName.clear();
    }
    this.#version = update.version;
    for (const id of update.deletedTopicIds) {
      const deleted = this.#topics.get(id);
      if (deleted) this.#topicIdsByName.delete(deleted.topic.name);
      this.#topics.delete(id);
    }
    for (const id of update.removedBrokerIds) this.#brokers.delete(id);
    for (const broker of update.brokers) this.#brokers.set(broker.id, broker);
    for (const topic of update.topics) {
      this.#topics.set(topic.id, { topic, partitions: this.#topics.get(topic.id)?.partitions ?? [] });
      this.#topicIdsByName.set(topic.name, topic.id);
    }
    for (const partition of update.partitions) {
      const topic = this.#topics.get(partition.topicId);
      if (topic) topic.partitions[partition.partition] = partition;
    }
  }
}
