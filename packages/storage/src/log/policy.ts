/** When a log's segments roll, are compacted and are deleted. A limit that is off is `Infinity`. */
export interface LogPolicy {
  readonly segmentBytes: number;
  readonly segmentMs: number;
  readonly retentionBytes: number;
  readonly retentionMs: number;
  readonly compaction?: CompactionPolicy;
  /** Its records are still accepted for a while after the disk has become too full for others. */
  readonly usesReserve?: boolean;
}

export interface CompactionPolicy {
  readonly deleteRetentionMs: number;
  readonly minLagMs: number;
  readonly maxLagMs: number;
  readonly minDirtyRatio: number;
}

/** A log has this until its topic's settings arrive, so nothing is deleted before then. */
export const KEEP_EVERYTHING: LogPolicy = {
  segmentBytes: 2 ** 30,
  segmentMs: Infinity,
  retentionBytes: Infinity,
  retentionMs: Infinity,
};

/** Below these, a small retention would make a file of nearly every batch. */
const MIN_DERIVED_SEGMENT_BYTES = 2 ** 20;
const MIN_DERIVED_SEGMENT_MS = 1000;

interface SegmentFacts {
  readonly sizeBytes: number;
  readonly firstAppendMs: number;
  readonly lastAppendMs: number;
}

// Retention deletes whole segments, so none is allowed to outgrow the retention itself.

function maxSegmentBytes({ segmentBytes, retentionBytes }: LogPolicy): number {
  return Math.min(segmentBytes, Math.max(retentionBytes, MIN_DERIVED_SEGMENT_BYTES));
}

function maxSpanMs({ retentionMs }: LogPolicy): number {
  return Math.max(retentionMs, MIN_DERIVED_SEGMENT_MS);
}

export function shouldRoll(
  policy: LogPolicy,
  active: SegmentFacts,
  batchBytes: number,
  nowMs: number,
): boolean {
  const maxMs = Math.min(policy.segmentMs, maxSpanMs(policy));
  return active.sizeBytes + batchBytes > maxSegmentBytes(policy) || nowMs - active.firstAppendMs >= maxMs;
}

/** Whether a segment that compaction is writing takes in what is left of the next one too. */
export function shouldMerge(policy: LogPolicy, written: SegmentFacts, next: SegmentFacts): boolean {
  return (
    written.sizeBytes < maxSegmentBytes(policy) / 2 &&
    next.lastAppendMs - written.firstAppendMs < maxSpanMs(policy)
  );
}

/**
 * How many of the oldest segments retention has no more use for. Age goes by when the broker appended a record, not by
 * its timestamp, so a backfill of old records is not deleted on arrival.
 */
export function countExpired(policy: LogPolicy, segments: readonly SegmentFacts[], nowMs: number): number {
  if (policy.retentionBytes === Infinity && policy.retentionMs === Infinity) return 0;
  let keptBytes = segments.reduce((total, segment) => total + segment.sizeBytes, 0);
  let count = 0;
  for (const segment of segments) {
    keptBytes -= segment.sizeBytes;
    if (nowMs - segment.lastAppendMs <= policy.retentionMs && keptBytes < policy.retentionBytes) break;
    count++;
  }
  return count;
}
