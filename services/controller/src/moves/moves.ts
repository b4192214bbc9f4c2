import { isCandidate, minInSyncOf, type Partition, type Replica, type Topic } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import {
  canTakeOver,
  hasReplica,
  revised,
  withLeader,
  withMinInSync,
  withoutReplica,
} from '../partitions/transitions.js';
import { isMoving, replicaIds, settledIds } from '../placement/cluster-load.js';
import { type Site, takeShard } from '../placement/sites.js';

export function topicOf(state: ClusterState, partition: Partition): Topic {
  return state.topics.get(partition.topicId)?.topic as Topic;
}

/** The same record if its minimum in-sync set is already what the topic's settings ask for. */
export function withTopicMinimum(partition: Partition, topic: Topic): Partition {
  const settledCount = isMoving(partition) ? partition.origin.length : partition.replicas.length;
  // Losing a replica that is to be replaced does not lower the minimum, as long as those left can meet it.
  const keptMinimum = Math.min(
    partition.minInSync,
    minInSyncOf(topic.config, topic.replicaCount),
    settledCount,
  );
  const minInSync = Math.max(minInSyncOf(topic.config, settledCount), keptMinimum);
  return minInSync === partition.minInSync ? partition : withMinInSync(partition, minInSync);
}

/** The brokers that a move is adding. */
export function addedIds(partition: Partition): number[] {
  return partition.target.filter((id) => !partition.origin.includes(id));
}

/**
 * Starts a move, or turns the one under way towards other brokers, and ends it if there is nothing to wait for. Of the
 * replicas that an earlier move added, only those that nothing relies on go at once.
 */
export function moveTo(state: ClusterState, partition: Partition, target: readonly Site[]): Partition {
  const origin = [...settledIds(partition)];
  const targetIds = target.map((site) => site.id);
  const isNeeded = (id: number) =>
    origin.includes(id) || targetIds.includes(id) || isCandidate(partition, id);
  const kept = partition.replicas.filter(({ brokerId }) => isNeeded(brokerId));
  const added = target.filter(({ id }) => !hasReplica(partition, id)).map((site) => takeShard(site));
  const moving = revised(partition, { replicas: [...kept, ...added], origin, target: targetIds });
  return canFinish(state, moving) ? finished(state, moving) : moving;
}

/** Old replicas go only when every target replica could lead. A move that only reorders has nothing to wait for. */
export function canFinish(state: ClusterState, partition: Partition): boolean {
  const { replicas, target } = partition;
  const onlyReorders = replicas.length === target.length && addedIds(partition).length === 0;
  return onlyReorders || target.every((id) => canTakeOver(partition, id) && state.brokers.get(id)?.live);
}

/** The partition as it is after a move that `canFinish`. */
export function finished(state: ClusterState, partition: Partition): Partition {
  const { target } = partition;
  const leaving = replicaIds(partition).filter((id) => !target.includes(id));
  let next = leaving.includes(partition.leader) ? withLeader(partition, target[0] as number) : partition;
  for (const id of leaving) next = withoutReplica(next, id);
  const replicas = target.map((id) => partition.replicas.find(({ brokerId }) => brokerId === id) as Replica);
  return withTopicMinimum(revised(next, { replicas, target: [], origin: [] }), topicOf(state, partition));
}
