import type { BatchRecord } from '@tailrace/records';
import type { CompactionPolicy } from '../log/policy.js';
import type { CompactionProgress } from './progress.js';

/** What one pass knows. */
export interface Horizon {
  /** Whether the pass has seen a newer record of the key. */
  isDisplaced(key: Buffer, offset: number): boolean;
  readonly dropsTombstonesBelow: number;
}

export function survives({ offset, key, value }: BatchRecord, horizon: Horizon): boolean {
  // It is from before the topic was compacted, and nothing can take its place.
  if (key === null) return true;
  if (value === null && offset < horizon.dropsTombstonesBelow) return false;
  return !horizon.isDisplaced(key, offset);
}

interface SegmentFacts {
  readonly end: { readonly offset: number };
  readonly sizeBytes: number;
  readonly firstAppendMs: number;
  readonly lastAppendMs: number;
  readonly isSealed: boolean;
}

export interface LogFacts {
  readonly segments: readonly SegmentFacts[];
  readonly stableOffset: number;
  readonly compaction: CompactionProgress;
  readonly tombstoneFloor: number;
  readonly tombstoneHolds: number;
}

export interface Plan {
  /** The records below this offset displace older ones. */
  readonly endOffset: number;
  readonly dropsTombstonesBelow: number;
}

/** What to do to a log now, if compacting it is worthwhile. */
export function planCompaction(log: LogFacts, policy: CompactionPolicy, nowMs: number): Plan | undefined {
  const { cleanOffset, tombstones } = log.compaction;
  let endOffset = cleanOffset;
  let [totalBytes, dirtyBytes] = [0, 0];
  let isOverdue = false;
  for (const segment of log.segments) {
    if (segment.end.offset > cleanOffset) {
      const isActive = segment === log.segments.at(-1) && !segment.isSealed;
      const isYoung = nowMs - segment.lastAppendMs < policy.minLagMs;
      if (isActive || isYoung || segment.end.offset > log.stableOffset) break;
      endOffset = segment.end.offset;
      dirtyBytes += segment.sizeBytes;
      isOverdue ||= nowMs - segment.firstAppendMs >= policy.maxLagMs;
    }
    totalBytes += segment.sizeBytes;
  }

  // A replica that has not compacted a tombstone still holds what it deletes, and may not have the tombstone yet.
  const floor = log.tombstoneHolds > 0 ? 0 : log.tombstoneFloor;
  const expired = tombstones.findLast(
    (mark) => mark.endOffset <= floor && nowMs - mark.sinceMs >= policy.deleteRetentionMs,
  );
  const isDirty = dirtyBytes > 0 && dirtyBytes >= policy.minDirtyRatio * totalBytes;
  if (!isDirty && !isOverdue && !expired) return undefined;
  return { endOffset, dropsTombstonesBelow: expired?.endOffset ?? 0 };
}
