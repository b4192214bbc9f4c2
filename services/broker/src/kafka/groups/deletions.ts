import { TailraceError } from '@tailrace/errors';
import { KafkaError, type RequestOf, type ResponseInput } from '@tailrace/kafka-protocol';
import type { Guard } from '../../core/guard.js';
import { changeGeneration } from '../../groups/classic/rebalance.js';
import { asBuffer, CONSUMER_PROTOCOL_TYPE } from '../../groups/classic/state.js';
import { subscriptionOf } from '../../groups/membership.js';
import { dropOffsetsAt } from '../../groups/offsets.js';
import { PartitionMap } from '../../groups/partition-map.js';
import type { GroupRecord } from '../../groups/records.js';
import type { Group } from '../../groups/state.js';
import type { TopicCatalog } from '../../groups/topic-catalog.js';
import type { Handler } from '../handler.js';
import { forEachGroup } from './batches.js';
import { subscribedTopics } from './clients.js';
import { atCoordinator, groupNotFound } from './failures.js';
import { hasPartition } from './topics.js';

export const deleteGroups: Handler<'DeleteGroups'> = {
  versions: [0, 3],
  async handle({ groupsNames }, context) {
    const remove = (groupId: string) =>
      atCoordinator(
        context,
        'deleteGroup',
        groupId,
        async (coordinator) => {
          if (!(await coordinator.forget(groupId)).deleted) throw groupNotFound(groupId);
          return { groupId };
        },
        (failure) => ({ groupId, ...failure }),
      );
    return { results: await forEachGroup(context, groupsNames, String, remove) };
  },
};

export const offsetDelete: Handler<'OffsetDelete'> = {
  versions: [0, 0],
  handle: (request, context) =>
    atCoordinator<ResponseInput<'OffsetDelete'>>(
      context,
      'deleteGroup',
      request.groupId,
      (coordinator) =>
        coordinator.change(request.groupId, (group, topics) =>
          deleteOffsets(group, topics, request, context.guard),
        ),
      ({ errorCode }) => ({ errorCode, topics: [] }),
    ),
};

function deleteOffsets(group: Group, topics: TopicCatalog, request: RequestOf<'OffsetDelete'>, guard: Guard) {
  if (!group.exists) throw groupNotFound(group.name);
  const inUse = topicsInUse(group, topics);
  const dropped = new PartitionMap<GroupRecord[]>();
  const answers = request.topics.map(({ name, partitions }) => {
    const topic = topics.named(name);
    const remove = (partition: number) => {
      if (!guard.may('read', name)) return KafkaError.TOPIC_AUTHORIZATION_FAILED;
      if (!hasPartition(topic, partition)) return KafkaError.UNKNOWN_TOPIC_OR_PARTITION;
      if (!inUse || inUse.has(name)) return KafkaError.GROUP_SUBSCRIBED_TO_TOPIC;
      const at = { topicId: topic.id, partition };
      dropped.set(at, dropOffsetsAt(group, at));
      return KafkaError.NONE;
    };
    return {
      name,
      partitions: partitions.map(({ partitionIndex }) => ({
        partitionIndex,
        errorCode: remove(partitionIndex),
      })),
    };
  });
  const records = [...dropped.values()].flat();
  return { records: [...records, ...keepEmptied(group, records.length)], reply: { topics: answers } };
}

/** Kafka's tools expect to find a group after its last offset has gone. An empty classic one stays until it is swept. */
function keepEmptied(group: Group, deletedCount: number): GroupRecord[] {
  const hasOnlyOffsets = group.membership.terms.size === 0 && group.classic.isBlank;
  return hasOnlyOffsets && deletedCount >= group.offsetCount ? [changeGeneration(group, {})] : [];
}

/** By name. Nothing if some member's subscription cannot be read. */
function topicsInUse({ membership, classic }: Group, topics: TopicCatalog): Set<string> | undefined {
  if (classic.members.size === 0)
    return new Set(topics.resolve(subscriptionOf([...membership.terms.values()])).map(({ name }) => name));
  if (classic.generation.protocolType !== CONSUMER_PROTOCOL_TYPE)
    throw new TailraceError('GROUP_NOT_EMPTY', 'The group has members that are not consumers.');
  const lists = classic.sorted().map(({ protocols }) => subscribedTopics(asBuffer(protocols[0]?.metadata)));
  return lists.every((names) => names !== undefined) ? new Set(lists.flat()) : undefined;
}
