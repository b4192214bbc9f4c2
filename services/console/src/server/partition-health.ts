import type { PartitionState } from '@tailrace/admin';

export type PartitionHealth = 'offline' | 'under-replicated' | 'moving' | 'healthy';

/** Replicas that a move is adding do not count as missing. */
export function healthOf({ leader, inSync, target }: PartitionState, replicaCount: number): PartitionHealth {
  if (leader === null) return 'offline';
  if (inSync.length < replicaCount) return 'under-replicated';
  return target.length > 0 ? 'moving' : 'healthy';
}
