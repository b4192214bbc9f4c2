import { type ErrorCode, TailraceError } from '@tailrace/errors';
import type { TopicPartition } from './options.js';

export interface PartitionOffset extends TopicPartition {
  readonly offset: number;
}

/** The offsets that a partition holds. */
export interface OffsetRange {
  readonly startOffset: number;
  readonly endOffset: number;
}

/** A partition cannot be read at `offset`. The error can be passed to `seek` to name the partition. */
export class PartitionError extends TailraceError implements PartitionOffset {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;

  constructor(code: ErrorCode, at: PartitionOffset, reason: string, options?: ErrorOptions) {
    super(code, `Cannot read ${at.topic}/${at.partition} at offset ${at.offset}. ${reason}`, options);
    this.topic = at.topic;
    this.partition = at.partition;
    this.offset = at.offset;
  }
}

export class OffsetLostError extends PartitionError {
  readonly startOffset: number;

  constructor(at: PartitionOffset, { startOffset }: OffsetRange) {
    super(
      'OFFSET_LOST',
      at,
      `Retention removed it, and the partition now starts at offset ${startOffset}. ` +
        `Seek to ${startOffset} to skip the gap, or set onOffsetLost.`,
    );
    this.startOffset = startOffset;
  }
}

export class OffsetOutOfRangeError extends PartitionError implements OffsetRange {
  readonly startOffset: number;
  readonly endOffset: number;

  constructor(at: PartitionOffset, { startOffset, endOffset }: OffsetRange) {
    super(
      'OFFSET_OUT_OF_RANGE',
      at,
      `That is past its end: the valid offsets are ${startOffset} to ${endOffset}, where the next record will go.`,
    );
    this.startOffset = startOffset;
    this.endOffset = endOffset;
  }
}

/** Committed records that this consumer had passed are gone, and others may have taken their offsets. */
export class LogDivergedError extends PartitionError implements OffsetRange {
  readonly startOffset: number;
  readonly endOffset: number;

  constructor(at: PartitionOffset, { startOffset, endOffset }: OffsetRange, cause: TailraceError) {
    const advice = `Seek to an offset from ${startOffset} to ${endOffset} to read the log as it is now.`;
    super('LOG_DIVERGED', at, `${cause.message} ${advice}`, { cause });
    this.startOffset = startOffset;
    this.endOffset = endOffset;
  }
}

export class CorruptDataError extends PartitionError {
  /** The first offset past the damage, where that can be told from what the broker sent. */
  readonly resumeOffset: number | undefined;

  constructor(at: PartitionOffset, damage: string, resumeOffset: number | undefined, options?: ErrorOptions) {
    const target = resumeOffset === undefined ? 'a later offset' : `offset ${resumeOffset}`;
    super('CORRUPT_DATA', at, `${damage} Seek to ${target} to skip the damage.`, options);
    this.resumeOffset = resumeOffset;
  }
}

/** The consumer does not hold the partition: its group has given it to another member, or never gave it to this one. */
export class PartitionRevokedError extends TailraceError implements TopicPartition {
  readonly topic: string;
  readonly partition: number;

  constructor({ topic, partition }: TopicPartition, options?: ErrorOptions) {
    super(
      'PARTITION_REVOKED',
      `This consumer does not hold ${topic}/${partition} now. Its next owner goes on from the group's last commit.`,
      options,
    );
    this.topic = topic;
    this.partition = partition;
  }
}
