import type { EpochStart } from '@tailrace/records';
import type { CompactionProgress } from '../compaction/progress.js';
import type { ProducerState } from './producer-table.js';
import type { SegmentState } from './segment.js';
import type { TransactionsState } from './transaction-table.js';

// A log and its changes, as the checkpoint and the journal store them.

export interface LogName {
  readonly topicId: string;
  readonly topic: string;
  readonly partition: number;
}

/** What a checkpoint records. */
export interface LogState {
  readonly id: number;
  readonly name: LogName;
  readonly label: unknown;
  readonly startOffset: number;
  readonly highWatermark: number;
  readonly segments: readonly SegmentState[];
  readonly epochs: readonly EpochStart[];
  readonly producers: readonly ProducerState[];
  readonly transactions?: TransactionsState | undefined;
  readonly compaction?: CompactionProgress;
  readonly tombstoneFloor?: number;
}

/** How a log begins. */
export type LogSeed = Pick<LogState, 'name' | 'label' | 'startOffset' | 'producers' | 'tombstoneFloor'>;

/** Where a truncation ends a log. */
export interface Cut {
  readonly offset: number;
  /** Of the segment that holds the offset. */
  readonly keptBytes: number;
}

/** A compacted segment, already durable, that takes the place of those with the same offsets. */
export interface Swap {
  readonly segment: SegmentState;
  /** What compaction relied on. Both are otherwise stored only now and then. */
  readonly highWatermark: number;
  readonly tombstoneFloor: number;
}
