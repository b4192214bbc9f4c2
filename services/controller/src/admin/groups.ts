import {
  DataCalls,
  type DeleteGroupRequest,
  type DeleteGroupResponse,
  type DescribeGroupRequest,
  type DescribeGroupResponse,
  type GroupPartition,
  type Partition,
  type PartitionLag,
  type TopicView,
} from '@tailrace/rpc';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { TopicManager } from '../topics/topic-manager.js';
import { groupCoordinators } from './coordinators.js';
import { inspectGroup, unknownGroup } from './group-look-up.js';
import { askOffsets, type LeaderOffsets } from './leader-offsets.js';
import { partitionOffsetsOf, type Sources } from './offsets.js';

export interface GroupSources extends Sources {
  readonly options: Pick<ControllerOptions, 'platform'>;
  readonly topics: TopicManager;
}

export async function describeGroup(
  sources: GroupSources,
  { name }: DescribeGroupRequest,
  signal: AbortSignal,
): Promise<DescribeGroupResponse> {
  const group = await inspectGroup(sources, name, signal);
  if (!group) throw await unknownGroup(sources, name, signal);
  const topics = topicsOf(sources.state, group.partitions);
  const standingOf = standingsIn(topics, group.partitions);
  const partitions = topics.flatMap((topic) => topic.partitions);
  const offsets = await askOffsets(sources.leaders, partitions, signal, (partition) => ({
    timeFromOffset: Math.max(standingOf(partition).committed?.offset ?? 0, partition.deletedBelow),
  }));
  const nowMs = sources.options.platform.clock.now();
  return { ...group, partitions: offsets.map((each) => lagOf(standingOf(each.partition), each, nowMs)) };
}

export async function deleteGroup(
  sources: GroupSources,
  { name }: DeleteGroupRequest,
  signal: AbortSignal,
): Promise<DeleteGroupResponse> {
  const reply = await groupCoordinators.call(sources, name, DataCalls.groupForget, { group: name }, signal);
  return { deleted: reply?.deleted ?? false };
}

/** The topics among a group's partitions that still exist, in their order. */
export function topicsOf(state: ClusterState, standings: readonly GroupPartition[]): TopicView[] {
  return [...new Set(standings.map(({ topicId }) => topicId))].flatMap((id) => state.topics.get(id) ?? []);
}

/** Finds where a group stands in any partition of the topics, also in one that it has never touched. */
export function standingsIn(
  topics: readonly TopicView[],
  standings: readonly GroupPartition[],
): (partition: Partition) => GroupPartition {
  const byTopic = new Map(topics.map(({ topic }) => [topic.id, { topic, known: [] as GroupPartition[] }]));
  for (const standing of standings) {
    const known = byTopic.get(standing.topicId)?.known;
    if (known) known[standing.partition] = standing;
  }
  return ({ topicId, partition }) => {
    const { topic, known } = byTopic.get(topicId) ?? {};
    const untouched = { committed: undefined, ownerId: '', blockage: undefined };
    return known?.[partition] ?? { topic: topic?.name ?? '', topicId, partition, ...untouched };
  };
}

function lagOf(standing: GroupPartition, answer: LeaderOffsets, nowMs: number): PartitionLag {
  const offsets = partitionOffsetsOf(answer);
  if (answer.failure) return { standing, offsets };
  const { startOffset, endOffset, recordTimestamp } = answer;
  // Whatever offsets are left hold nothing to handle, such as a transaction's marker.
  if (recordTimestamp === undefined) return { standing, offsets, lag: 0, lagMs: 0 };
  const nextOffset = Math.max(standing.committed?.offset ?? 0, startOffset);
  // A forced election can leave a commit past the end, and a producer's clock can be ahead.
  return {
    standing,
    offsets,
    lag: Math.max(0, endOffset - nextOffset),
    lagMs: Math.max(0, Math.floor(nowMs - recordTimestamp)),
  };
}
