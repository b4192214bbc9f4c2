import type { EpochStart } from '@tailrace/records';

export interface LogOutline {
  readonly startOffset: number;
  /** `Infinity` for a leader, whose current epoch goes on. */
  readonly endOffset: number;
  /** Oldest first. */
  readonly epochs: readonly EpochStart[];
}

/**
 * The offset up to which a follower's log is its leader's, or -1 where that cannot be known. One leader wrote each
 * epoch, after a past that it shared with whoever holds that epoch, so two logs agree up to the earlier end of their
 * last common epoch. The high watermark plays no part: a follower's own can be behind what has committed.
 */
export function agreedEnd(follower: LogOutline, leader: LogOutline): number {
  const leaderEnds = endsByEpoch(leader);
  for (const [epoch, end] of [...endsByEpoch(follower)].reverse()) {
    const leaderEnd = leaderEnds.get(epoch);
    if (leaderEnd !== undefined) return Math.min(end, leaderEnd);
  }
  // Nothing that the follower holds is the leader's. It can go on from its own start, if the leader still has that.
  return follower.startOffset >= leader.startOffset ? follower.startOffset : -1;
}

function endsByEpoch({ epochs, endOffset }: LogOutline): Map<number, number> {
  return new Map(epochs.map(({ epoch }, index) => [epoch, epochs[index + 1]?.startOffset ?? endOffset]));
}
