import { sealBatch } from './batch-builder.js';
import { batchChecksum, CODEC_BITS, compressionOf, NO_TIMESTAMP } from './batch-checks.js';
import {
  BATCH_HEADER_BYTES,
  BATCH_MAGIC,
  BatchField,
  MAX_BATCH_BYTES,
  stampBatch,
  TRANSACTIONAL_BIT,
  writeInt64,
} from './batch-header.js';
import { type BatchReader, type BatchRecord, scanBatch } from './batch-reader.js';
import { COMPRESSIONS, type Compression, compress } from './compression/codecs.js';

/** The most offsets that one batch can cover. */
export const MAX_BATCH_SPAN = 2 ** 31 - 1;
const RECORDS_PER_STEP = 1024;

/** Work on one batch, which can have millions of records. Its caller may do something else at each `yield`. */
export type Steps<Result> = Generator<void, Result>;

export function endsStep({ remaining }: BatchReader): boolean {
  return remaining > 0 && remaining % RECORDS_PER_STEP === 0;
}

/**
 * A batch with only the records that `keep` passes, or the same batch if that is all of them. It covers the same offsets
 * and keeps its epoch, producer and codec, except that an empty batch is never compressed, and see `repacked`.
 * Throws `CORRUPT_DATA`.
 */
export function* filterBatch(batch: Buffer, keep: (record: BatchRecord) => boolean): Steps<Buffer> {
  const reader = scanBatch(batch);
  const { header, plain } = reader;
  const kept = Buffer.allocUnsafe(plain.length);
  let keptBytes = 0;
  let count = 0;
  let maxTimestamp = NO_TIMESTAMP;
  // Neighbours that stay are copied together.
  let [runStart, runEnd] = [0, 0];
  for (let record = reader.next(); record; record = reader.next()) {
    if (keep(record)) {
      count++;
      maxTimestamp = Math.max(maxTimestamp, record.timestamp);
    } else {
      if (runEnd > runStart) keptBytes += plain.copy(kept, keptBytes, runStart, runEnd);
      runStart = reader.position;
    }
    runEnd = reader.position;
    if (endsStep(reader)) yield;
  }
  if (count === header.recordCount) return batch;
  if (count === 0) return emptiedBatch(batch);
  keptBytes += plain.copy(kept, keptBytes, runStart, runEnd);
  return resealed(repacked(batch, compressionOf(header), kept.subarray(0, keptBytes)), count, maxTimestamp);
}

/**
 * Fewer records can take more room, if their producer compressed better. A codec that would pass `MAX_BATCH_BYTES` gives
 * way to none, which `requireKeys` has left room for, or for a batch that was not held to that, to the denser ones.
 */
function repacked(batch: Buffer, compression: Compression, records: Buffer): Buffer {
  let packed = batch;
  for (const codec of new Set<Compression>([compression, 'none', 'gzip', 'zstd'])) {
    packed = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), ...compress(codec, records)]);
    const others = batch.readInt16BE(BatchField.attributes) & ~CODEC_BITS;
    packed.writeInt16BE(others | COMPRESSIONS.indexOf(codec), BatchField.attributes);
    if (packed.length <= MAX_BATCH_BYTES) break;
  }
  return packed;
}

/** What `filterBatch` gives when no record passes. The records are not read. */
export function emptiedBatch(batch: Buffer): Buffer {
  const emptied = Buffer.from(batch.subarray(0, BATCH_HEADER_BYTES));
  emptied.writeInt16BE(batch.readInt16BE(BatchField.attributes) & ~CODEC_BITS, BatchField.attributes);
  return resealed(emptied, 0, NO_TIMESTAMP);
}

/** A copy of a batch that is no longer part of a transaction, and so needs no marker after it. */
export function outsideTransaction(batch: Buffer): Buffer {
  const copy = Buffer.from(batch);
  copy.writeInt16BE(batch.readInt16BE(BatchField.attributes) & ~TRANSACTIONAL_BIT, BatchField.attributes);
  copy.writeUInt32BE(batchChecksum(copy), BatchField.crc);
  return copy;
}

function resealed(batch: Buffer, recordCount: number, maxTimestamp: number): Buffer {
  batch.writeInt32BE(batch.length - BatchField.leaderEpoch, BatchField.length);
  writeInt64(batch, BatchField.maxTimestamp, maxTimestamp);
  batch.writeInt32BE(recordCount, BatchField.recordCount);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
  return batch;
}

/** A batch of no records and no producer, which stands for offsets whose records are gone. */
export function fillerBatch(baseOffset: number, endOffset: number, leaderEpoch: number): Buffer {
  const batch = Buffer.alloc(BATCH_HEADER_BYTES);
  stampBatch(batch, baseOffset, leaderEpoch);
  batch.writeInt32BE(batch.length - BatchField.leaderEpoch, BatchField.length);
  batch[BatchField.magic] = BATCH_MAGIC;
  batch.writeInt32BE(endOffset - baseOffset - 1, BatchField.lastOffsetDelta);
  writeInt64(batch, BatchField.baseTimestamp, NO_TIMESTAMP);
  writeInt64(batch, BatchField.maxTimestamp, NO_TIMESTAMP);
  return sealBatch(batch);
}
