import type { PartitionLog } from './log/partition-log.js';
import { countExpired } from './log/policy.js';

export interface RetentionPlan {
  /** The end of the last segment that can go now. */
  readonly trimTo: number | undefined;
  /** More could go after a checkpoint. */
  readonly needsCheckpoint: boolean;
}

/** Retention takes only segments that are below both the high watermark and the checkpoint. */
export function planRetention(log: PartitionLog, nowMs: number): RetentionPlan {
  const expiredCount = countExpired(log.policy, log.segments, nowMs);
  let trimTo: number | undefined;
  for (const [index, { end }] of log.segments.entries()) {
    const unwanted = index < expiredCount || end.offset <= log.deletedBelow;
    if (!unwanted || end.offset > log.highWatermark) break;
    if (end.position > log.checkpointed.position) return { trimTo, needsCheckpoint: true };
    trimTo = end.offset;
  }
  return { trimTo, needsCheckpoint: false };
}
