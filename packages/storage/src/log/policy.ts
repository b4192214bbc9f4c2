/** When a log's segments roll and are deleted. A limit that is off is `Infinity`. */
export interface LogPolicy {
  readonly segmentBytes: number;
  readonly segmentMs: number;
  readonly retentionBytes: number;
  readonly retentionMs: number;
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

/** Retention deletes whole segments, so none is allowed to outgrow the retention itself. */
export function shouldRoll(
  policy: LogPolicy,
  active: SegmentFacts,
  batchBytes: number,
  nowMs: number,
): boolean {
  const maxBytes = Math.min(policy.segmentBytes, Math.max(policy.retentionBytes, MIN_DERIVED_SEGMENT_BYTES));
  const maxMs = Math.min(policy.segmentMs, Math.max(policy.retentionMs, MIN_DERIVED_SEGMENT_MS));
  return active.sizeBytes + batchBytes > maxBytes || nowMs - active.firstAppendMs >= maxMs;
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
