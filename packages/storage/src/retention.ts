import { earlier } from './log/log-point.js';
import type { PartitionLog } from './log/partition-log.js';
import { countExpired } from './log/policy.js';

/**
 * The end of the last segment that can go now, if any can. It stays below the last stable offset. It does not wait for a
 * checkpoint, which on a full disk would itself be waiting for the room.
 */
export function trimOffset(log: PartitionLog, nowMs: number): number | undefined {
  const expiredCount = countExpired(log.policy, log.segments, nowMs);
  const settled = log.writer.flushing ? earlier(log.tail.start, log.synced) : log.synced;
  const limit = Math.min(log.stableOffset, settled.offset);
  return log.segments.findLast(
    ({ end }, index) => end.offset <= limit && (index < expiredCount || end.offset <= log.deletedBelow),
  )?.end.offset;
}
