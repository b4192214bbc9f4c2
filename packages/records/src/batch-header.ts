/**
 * A batch is Kafka's record batch, version 2. Its header, big-endian:
 *
 *    0  int64  base offset        set by the broker
 *    8  int32  length of the rest
 *   12  int32  leader epoch       set by the broker
 *   16  int8   magic, always 2
 *   17  uint32 CRC-32C of everything after it
 *   21  int16  attributes         bits 0-2 codec, 3 append time, 4 transactional, 5 control
 *   23  int32  last offset delta
 *   27  int64  base timestamp
 *   35  int64  greatest timestamp
 *   43  int64  producer id        -1 for none
 *   51  int16  producer epoch
 *   53  int32  base sequence
 *   57  int32  record count
 *   61         the records, compressed as a whole
 */
export const BatchField = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  recordCount: 57,
} as const;

export const BATCH_HEADER_BYTES = 61;
export const BATCH_MAGIC = 2;
export const NO_PRODUCER_ID = -1;
export const TRANSACTIONAL_BIT = 0b01_0000;
export const CONTROL_BIT = 0b10_0000;
/** The ceiling of `max.message.bytes`. */
export const MAX_BATCH_BYTES = 32 * 1024 * 1024;
/** A header can take two bytes, far less once compressed, and becomes an object in every reader. */
export const MAX_RECORD_HEADERS = 65_536;
export const MARKER_BYTES = BATCH_HEADER_BYTES + 17;

const SEQUENCE_RANGE = 2 ** 31;

export interface BatchHeader {
  readonly baseOffset: number;
  /** Exclusive. */
  readonly endOffset: number;
  /** Of the whole batch, header included. */
  readonly sizeBytes: number;
  readonly leaderEpoch: number;
  readonly magic: number;
  readonly crc: number;
  readonly attributes: number;
  readonly baseTimestamp: number;
  readonly maxTimestamp: number;
  readonly producerId: number;
  readonly producerEpoch: number;
  readonly baseSequence: number;
  readonly recordCount: number;
}

/** Reads the fields as they stand and checks nothing. `bytes` must hold a whole header at `at`. */
export function readBatchHeader(bytes: Buffer, at = 0): BatchHeader {
  const baseOffset = readInt64(bytes, at + BatchField.baseOffset);
  return {
    baseOffset,
    endOffset: baseOffset + bytes.readInt32BE(at + BatchField.lastOffsetDelta) + 1,
    sizeBytes: bytes.readInt32BE(at + BatchField.length) + BatchField.leaderEpoch,
    leaderEpoch: bytes.readInt32BE(at + BatchField.leaderEpoch),
    magic: bytes.readInt8(at + BatchField.magic),
    crc: bytes.readUInt32BE(at + BatchField.crc),
    attributes: bytes.readInt16BE(at + BatchField.attributes),
    baseTimestamp: readInt64(bytes, at + BatchField.baseTimestamp),
    maxTimestamp: readInt64(bytes, at + BatchField.maxTimestamp),
    producerId: readInt64(bytes, at + BatchField.producerId),
    producerEpoch: bytes.readInt16BE(at + BatchField.producerEpoch),
    baseSequence: bytes.readInt32BE(at + BatchField.baseSequence),
    recordCount: bytes.readInt32BE(at + BatchField.recordCount),
  };
}

/** True of markers too. */
export function isTransactional({ attributes }: BatchHeader): boolean {
  return (attributes & TRANSACTIONAL_BIT) !== 0;
}

export function isMarker({ attributes }: BatchHeader): boolean {
  return (attributes & CONTROL_BIT) !== 0;
}

/** As `isMarker`, for bytes that start with a header. */
export function startsWithMarker(bytes: Buffer): boolean {
  return (bytes.readInt16BE(BatchField.attributes) & CONTROL_BIT) !== 0;
}

/** Sets the two fields that the broker owns. The CRC does not cover them. */
export function stampBatch(batch: Buffer, baseOffset: number, leaderEpoch: number): void {
  writeInt64(batch, BatchField.baseOffset, baseOffset);
  batch.writeInt32BE(leaderEpoch, BatchField.leaderEpoch);
}

/** Sequences wrap to 0 after 2³¹ − 1. */
export function advanceSequence(sequence: number, count: number): number {
  return (sequence + count) % SEQUENCE_RANGE;
}

/** Inexact past the safe integers, so callers that need the value check `Number.isSafeInteger`. */
export function readInt64(bytes: Buffer, at: number): number {
  return bytes.readInt32BE(at) * 2 ** 32 + bytes.readUInt32BE(at + 4);
}

export function writeInt64(bytes: Buffer, at: number, value: number): void {
  bytes.writeInt32BE(Math.floor(value / 2 ** 32), at);
  bytes.writeUInt32BE(value >>> 0, at + 4);
}

/** The batches from `startOffset` up to the next such entry carry this leader epoch. */
export interface EpochStart {
  readonly epoch: number;
  readonly startOffset: number;
}
