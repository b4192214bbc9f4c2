import { TailraceError } from '@tailrace/errors';
import {
  type ListOffsetsRequest,
  type ListOffsetsResponse,
  type ListReassignmentsRequest,
  type ListReassignmentsResponse,
  MAX_PARTITIONS,
  type PartitionOffsets,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { topicOf } from '../moves/moves.js';
import { byName } from '../orders.js';
import { canTakeOver } from '../partitions/transitions.js';
import { isMoving } from '../placement/cluster-load.js';
import { existingPartition, existingTopic } from '../topics/look-up.js';
import { askOffsets, type LeaderOffsets } from './leader-offsets.js';
import type { LeaderQueries } from './leader-queries.js';

export interface Sources {
  readonly state: ClusterState;
  readonly leaders: LeaderQueries;
}

export async function listOffsets(
  { state, leaders }: Sources,
  { topic, partitions: numbers, timestamp, withTimestampBound }: ListOffsetsRequest,
  signal: AbortSignal,
): Promise<ListOffsetsResponse> {
  if (numbers.length > MAX_PARTITIONS) {
    const message = `One call names at most ${MAX_PARTITIONS} partitions, not ${numbers.length}.`;
    throw new TailraceError('INVALID_ARGUMENT', message, { field: 'partitions' });
  }
  const wanted =
    numbers.length > 0
      ? numbers.map((partition) => existingPartition(state, { topic, partition }))
      : existingTopic(state, topic).partitions;
  const answers = await askOffsets(leaders, wanted, signal, () => ({ timestamp, withTimestampBound }));
  return { partitions: answers.map(partitionOffsetsOf) };
}

export function partitionOffsetsOf(answer: LeaderOffsets): PartitionOffsets {
  const { partition, failure, startOffset, endOffset, stableOffset, offsetAtTime, timestampBound } = answer;
  return {
    partition: partition.partition,
    failure,
    startOffset,
    endOffset,
    stableOffset,
    offsetAtTime,
    timestampBound,
  };
}

export async function listReassignments(
  { state, leaders }: Sources,
  { topic }: ListReassignmentsRequest,
  signal: AbortSignal,
): Promise<ListReassignmentsResponse> {
  const partitions =
    topic === '' ? [...state.load.moving] : existingTopic(state, topic).partitions.filter(isMoving);
  const moves = partitions
    .map((partition) => ({ partition, name: topicOf(state, partition).name }))
    .sort((a, b) => byName(a, b) || a.partition.partition - b.partition.partition);
  const answers = await askOffsets(
    leaders,
    moves.map((move) => move.partition),
    signal,
  );

  const reassignments = moves.map(({ partition, name }, index) => {
    const answer = answers[index]?.failure ? undefined : answers[index];
    const endOf = (id?: number) => answer?.replicas.find(({ brokerId }) => brokerId === id)?.endOffset;
    return {
      topic: name,
      partition: partition.partition,
      origin: partition.origin,
      target: partition.target,
      leaderStartOffset: answer?.startOffset,
      leaderEndOffset: endOf(answer?.partition.leader),
      progress: partition.target.map((brokerId) => ({
        brokerId,
        inSync: canTakeOver(partition, brokerId),
        endOffset: endOf(brokerId),
      })),
    };
  });
  return { reassignments };
}
