import { KafkaError, ZERO_UUID } from '@tailrace/kafka-protocol';
import type { Topic } from '@tailrace/rpc';
import type { Act, Guard } from '../../core/guard.js';
import { append } from '../../core/maps.js';
import type { PartitionId } from '../../groups/partition-map.js';
import type { TopicCatalog } from '../../groups/topic-catalog.js';

/** Newer versions name a topic by id, and older ones by name. */
export interface TopicReference {
  readonly name: string;
  readonly topicId: string;
}

export function findTopic(topics: TopicCatalog, { name, topicId }: TopicReference): Topic | undefined {
  return topicId === ZERO_UUID ? topics.named(name) : topics.topic(topicId);
}

/** A name is refused whether or not there is such a topic. */
export function refusesTopic(
  guard: Guard,
  act: Act,
  found: Topic | undefined,
  { name, topicId }: TopicReference,
): boolean {
  return (found !== undefined || topicId === ZERO_UUID) && !guard.may(act, found?.name ?? name);
}

export function hasPartition(topic: Topic | undefined, partition: number): topic is Topic {
  return topic !== undefined && partition >= 0 && partition < topic.partitionCount;
}

export function unknownPartitionCode(topic: Topic | undefined, { topicId }: TopicReference): number {
  return topic || topicId === ZERO_UUID ? KafkaError.UNKNOWN_TOPIC_OR_PARTITION : KafkaError.UNKNOWN_TOPIC_ID;
}

export function byTopic(all: Iterable<PartitionId>): { topicId: string; partitions: number[] }[] {
  const topics = new Map<string, number[]>();
  for (const { topicId, partition } of all) append(topics, topicId, partition);
  return Array.from(topics, ([topicId, partitions]) => ({
    topicId,
    partitions: partitions.sort((a, b) => a - b),
  }));
}

/** Leaves out topics that have been deleted. */
export function byNamedTopic(all: Iterable<PartitionId>, topics: TopicCatalog) {
  return byTopic(all).flatMap((each) => {
    const topicName = topics.topic(each.topicId)?.name;
    return topicName ? { ...each, topicName } : [];
  });
}
