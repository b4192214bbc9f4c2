import { invariant } from '@tailrace/errors';
import { candidatesOf, NO_LEADER, type Partition } from '@tailrace/rpc';

// Each transition returns a new record with a higher partition epoch, and they can be chained. All keep these rules:
//
// - The leader is in sync, and is not unsure.
// - No replica is both in sync and eligible, and each unsure one is one or the other.
// - None is eligible while records can commit without it.

export function hasReplica(partition: Partition, brokerId: number): boolean {
  return partition.replicas.some((replica) => replica.brokerId === brokerId);
}

/** Whether `withLeader` accepts this replica. */
export function canTakeOver(partition: Partition, brokerId: number): boolean {
  return partition.inSync.includes(brokerId) && !partition.unsure.includes(brokerId);
}

/** Changes what has no bearing on who may lead. With no fields, it only raises the partition epoch. */
export function revised(
  partition: Partition,
  fields: Partial<Pick<Partition, 'replicas' | 'target' | 'origin' | 'pinned' | 'deletedBelow'>> = {},
): Partition {
  return next(partition, fields);
}

/** Those who leave stay eligible if too few are left to commit. Those in `caughtUp` stop being unsure. */
export function withInSync(
  partition: Partition,
  inSync: readonly number[],
  caughtUp: readonly number[] = [],
): Partition {
  return next(partition, {
    inSync: [...inSync],
    eligible: candidatesOf(partition),
    unsure: partition.unsure.filter((id) => !caughtUp.includes(id)),
  });
}

export function withMinInSync(partition: Partition, minInSync: number): Partition {
  return next(partition, { minInSync });
}

/** Starts a leadership of a replica that `canTakeOver`, which may be the present leader. The sets stay as they are. */
export function withLeader(partition: Partition, brokerId: number): Partition {
  invariant(canTakeOver(partition, brokerId), 'Only a sure, in-sync replica can be handed the leadership');
  return next(partition, { leader: brokerId, leaderEpoch: partition.leaderEpoch + 1 });
}

/** Starts a leadership with only the leader in sync. The caller vouches that it holds every committed record. */
export function withSoleLeader(partition: Partition, brokerId: number): Partition {
  return withLeader(withInSync(withoutLeader(partition), [brokerId], [brokerId]), brokerId);
}

/** Ends the leadership, if there is one. Nothing commits until the next, so every candidate is left eligible. */
export function withoutLeader(partition: Partition): Partition {
  return next(partition, { ...vacancy(partition), inSync: [], eligible: candidatesOf(partition) });
}

/** Gives up on the records that this replica lacks, so no other stays eligible and none is deleted in advance. */
export function withForcedLeader(partition: Partition, brokerId: number, endOffset: number): Partition {
  const deletedBelow = Math.min(partition.deletedBelow, endOffset);
  return withSoleLeader(
    { ...partition, inSync: [], eligible: [], leader: NO_LEADER, deletedBelow },
    brokerId,
  );
}

/** For a candidate that may have lost the end of its log. A leader steps down. */
export function withUnsure(partition: Partition, brokerId: number): Partition {
  return next(partition, {
    ...(partition.leader === brokerId && vacancy(partition)),
    unsure: [...partition.unsure, brokerId],
  });
}

/** For a replica that has lost records: it stays a replica, but is neither in sync nor eligible. A leader steps down. */
export function disqualified(partition: Partition, brokerId: number): Partition {
  return next(partition, {
    ...(partition.leader === brokerId && vacancy(partition)),
    inSync: partition.inSync.filter((id) => id !== brokerId),
    eligible: partition.eligible.filter((id) => id !== brokerId),
  });
}

/** A leader that is dropped leaves a vacancy, which the controller fills by itself if it can. */
export function withoutReplica(partition: Partition, brokerId: number): Partition {
  return revised(disqualified(partition, brokerId), {
    replicas: partition.replicas.filter((replica) => replica.brokerId !== brokerId),
    target: partition.target.filter((id) => id !== brokerId),
  });
}

function vacancy({ leader, leaderEpoch }: Partition): Partial<Partition> {
  return leader === NO_LEADER ? {} : { leader: NO_LEADER, leaderEpoch: leaderEpoch + 1 };
}

/** Puts each set in replica order, without repeats, and restores the rules. */
function next(partition: Partition, fields: Partial<Partition>): Partition {
  const wanted = { ...partition, ...fields };
  const ids = wanted.replicas.map((replica) => replica.brokerId);
  const inSync = ids.filter((id) => wanted.inSync.includes(id));
  const canCommit = wanted.leader !== NO_LEADER && inSync.length >= wanted.minInSync;
  const eligible = canCommit ? [] : ids.filter((id) => wanted.eligible.includes(id) && !inSync.includes(id));
  const unsure = ids.filter(
    (id) => wanted.unsure.includes(id) && (inSync.includes(id) || eligible.includes(id)),
  );
  invariant(wanted.leader === NO_LEADER || inSync.includes(wanted.leader), 'A leader must be in sync');
  return { ...wanted, inSync, eligible, unsure, partitionEpoch: partition.partitionEpoch + 1 };
}
