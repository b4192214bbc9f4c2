import { invalidTopicField, type Placement, type Replica, type Topic } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';

/** The replicas that a caller chose for the topic's partitions from `firstPartition` on, in partition order. */
export function givenPlacement(
  state: ClusterState,
  { partitionCount, replicaCount }: Topic,
  firstPartition: number,
  { partitions }: Placement,
): Replica[][] {
  const ordered = [...partitions].sort((a, b) => a.partition - b.partition);
  if (
    firstPartition + ordered.length !== partitionCount ||
    ordered.some(({ partition }, index) => partition !== firstPartition + index)
  ) {
    throw invalidTopicField(
      'placement',
      `Give replicas for each partition from ${firstPartition} to ${partitionCount - 1}, once, and for no other.`,
    );
  }
  return ordered.map(({ partition, replicas }) => {
    const fault = faultOf(state, replicas, replicaCount);
    if (fault) throw invalidTopicField('placement', `Partition ${partition} cannot go there. ${fault}`);
    return replicas;
  });
}

function faultOf(state: ClusterState, replicas: readonly Replica[], count: number): string | undefined {
  if (replicas.length !== count || new Set(replicas.map(({ brokerId }) => brokerId)).size !== count)
    return `Give each partition the topic's replica count, ${count}, of different brokers.`;
  for (const { brokerId, shard } of replicas) {
    const broker = state.brokers.get(brokerId);
    if (!broker) return `There is no broker ${brokerId}.`;
    if (!broker.shards[shard]) return `Broker ${brokerId} has no shard ${shard}.`;
    if (broker.draining) return `Broker ${brokerId} is draining.`;
  }
  const canBeLed = replicas.some(({ brokerId }) => state.brokers.get(brokerId)?.live);
  return canBeLed ? undefined : 'None of its brokers is live.';
}
