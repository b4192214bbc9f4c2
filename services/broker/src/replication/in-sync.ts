import type { InSyncChange, Partition } from '@tailrace/rpc';
import { earlier, type LogPoint } from '@tailrace/storage';

/** What a leader knows of one follower. */
export interface Progress {
  readonly brokerId: number;
  readonly brokerEpoch: number;
  /** Unknown until this run of the follower has been reconciled in this epoch. */
  readonly synced: LogPoint | undefined;
  /** It is outside the in-sync set but close, so commits wait for it: otherwise it might never quite get there. */
  readonly isJoining: boolean;
  readonly isLagging: boolean;
}

export interface Standing {
  readonly state: Partition;
  /** Asked of the controller, with the outcome unknown. */
  readonly proposal: InSyncChange | undefined;
  readonly followers: readonly Progress[];
  readonly ownSynced: LogPoint;
  readonly highWatermark: LogPoint;
  readonly epochStartOffset: number;
}

export function isProposed(proposal: InSyncChange | undefined, brokerId: number): boolean {
  return proposal?.add.some((added) => added.brokerId === brokerId) ?? false;
}

/** A follower that we have asked to add may already be electable, and one that we have asked to remove still may be. */
export function isAwaited({ state, proposal }: Standing, follower: Progress): boolean {
  return (
    follower.isJoining || state.inSync.includes(follower.brokerId) || isProposed(proposal, follower.brokerId)
  );
}

export function hasEnoughInSync({ inSync, minInSync }: Partition): boolean {
  return inSync.length >= minInSync;
}

/** The point below which every record is safe, or the current one while too few replicas are in sync. */
export function nextHighWatermark(standing: Standing): LogPoint {
  const { highWatermark } = standing;
  if (!hasEnoughInSync(standing.state)) return highWatermark;
  let syncedByAll = standing.ownSynced;
  for (const follower of standing.followers) {
    if (isAwaited(standing, follower)) syncedByAll = earlier(syncedByAll, follower.synced ?? highWatermark);
  }
  return syncedByAll.offset > highWatermark.offset ? syncedByAll : highWatermark;
}

/** What to ask of the controller next, if anything. */
export function nextProposal(
  standing: Standing,
  isLive: (brokerId: number) => boolean,
): InSyncChange | undefined {
  const { state, highWatermark, epochStartOffset } = standing;
  // Records below the epoch's start may have committed under an earlier leader, whatever this one's watermark says.
  const neededOffset = Math.max(highWatermark.offset, epochStartOffset);
  const add: InSyncChange['add'] = [];
  const remove: number[] = [];
  for (const { brokerId, brokerEpoch, synced, isLagging } of standing.followers) {
    const isMember = state.inSync.includes(brokerId);
    if (isLagging) {
      if (isMember) remove.push(brokerId);
    } else if (!isMember || state.unsure.includes(brokerId)) {
      if (synced && synced.offset >= neededOffset && isLive(brokerId)) add.push({ brokerId, brokerEpoch });
    }
  }
  if (add.length + remove.length === 0) return undefined;
  return {
    topicId: state.topicId,
    partition: state.partition,
    partitionEpoch: state.partitionEpoch,
    add,
    remove,
  };
}
