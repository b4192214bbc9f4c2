import type { Replica } from '@tailrace/rpc';

export interface Candidate {
  readonly brokerId: number;
  /** The number of replicas on each shard. */
  readonly shardReplicas: readonly number[];
}

/**
 * Deals a new topic's partitions round the brokers, and each broker's share round its shards, which keeps the topic
 * even. Both rounds start with the least loaded, which keeps the cluster even. There is at least one candidate.
 */
export function placePartitions(candidates: readonly Candidate[], partitionCount: number): Replica[] {
  const brokers = candidates
    .map(({ brokerId, shardReplicas }) => ({
      brokerId,
      load: shardReplicas.reduce((sum, count) => sum + count, 0),
      shards: shardReplicas.map((load, shard) => ({ load, shard })).sort((a, b) => a.load - b.load),
    }))
    .sort((a, b) => a.load - b.load || a.brokerId - b.brokerId);

  return Array.from({ length: partitionCount }, (_, partition) => {
    const { brokerId, shards } = inTurn(brokers, partition);
    return { brokerId, shard: inTurn(shards, Math.floor(partition / brokers.length)).shard };
  });
}

function inTurn<T>(items: readonly T[], turn: number): T {
  return items[turn % items.length] as T;
}
