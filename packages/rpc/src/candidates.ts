import type { Partition } from './generated/tailrace/v1/cluster.js';

/** The replicas that hold every committed record, unless they are unsure. Only they may be elected. */
export function candidatesOf(partition: Partition): number[] {
  return [...partition.inSync, ...partition.eligible];
}

export function isCandidate(partition: Partition, brokerId: number): boolean {
  return partition.inSync.includes(brokerId) || partition.eligible.includes(brokerId);
}

/** Whether another replica could lead now. An unsure one counts only when there is a second to compare it with. */
export function hasLiveStandIn(
  partition: Partition,
  brokerId: number,
  isLive: (id: number) => boolean,
): boolean {
  const others = candidatesOf(partition).filter((id) => id !== brokerId && isLive(id));
  return others.length > 1 || others.some((id) => !partition.unsure.includes(id));
}
