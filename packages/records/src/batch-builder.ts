import { invariant } from '@tailrace/errors';
import { batchChecksum, NO_TIMESTAMP } from './batch-checks.js';
import {
  BATCH_HEADER_BYTES,
  BATCH_MAGIC,
  BatchField,
  NO_PRODUCER_ID,
  stampBatch,
  TRANSACTIONAL_BIT,
  writeInt64,
} from './batch-header.js';
import { COMPRESSIONS, type Compression, compress, compressInBackground } from './compression/codecs.js';
import { RecordDraft, type RecordInput } from './record-draft.js';
import { varintBytes, writeVarint } from './varint.js';

const NO_LEADER_EPOCH = -1;

/**
 * Writes records into memory that the caller provides. A record, with every number a varint:
 *
 *   length of the rest, one unused byte, timestamp delta, offset delta,
 *   key length (-1 for null), key, value length, value,
 *   header count, then for each header: key length, key, value length, value
 */
export class BatchBuilder {
  memory: Buffer;
  sizeBytes = BATCH_HEADER_BYTES;
  count = 0;
  #baseTimestamp = 0;
  #maxTimestamp = 0;
  /** Of the newest record. Most records share theirs with the one before, and so skip its floating-point arithmetic. */
  #timestamp = NO_TIMESTAMP;
  #timestampDelta = 0;

  constructor(memory: Buffer) {
    this.memory = memory;
  }

  /** The size of a batch that holds only this record. */
  static sizeOfOne(draft: RecordDraft): number {
    const length = recordLength(draft, 0, 0);
    return BATCH_HEADER_BYTES + varintBytes(length) + length;
  }

  /**
   * Appends the record and returns 0, if the batch then still fits both its memory and `limitBytes`. Otherwise
   * changes nothing and returns the size that the batch would have had.
   */
  tryAppend(draft: RecordDraft, limitBytes: number): number {
    const { memory, count } = this;
    const isNewTime = draft.timestamp !== this.#timestamp;
    const timestampDelta = isNewTime ? this.#deltaOf(draft) : this.#timestampDelta;
    const length = recordLength(draft, timestampDelta, count);
    const sizeBytes = this.sizeBytes + varintBytes(length) + length;
    if (sizeBytes > limitBytes || sizeBytes > memory.length) return sizeBytes;

    let at = writeVarint(memory, this.sizeBytes, length);
    memory[at] = 0;
    at = writeVarint(memory, at + 1, timestampDelta);
    at = writeVarint(memory, at, count);
    this.sizeBytes = draft.writeContent(memory, at);
    if (isNewTime) this.#noteTime(draft, timestampDelta);
    this.count = count + 1;
    return 0;
  }

  #deltaOf({ timestamp }: RecordDraft): number {
    const delta = this.count === 0 ? 0 : timestamp - this.#baseTimestamp;
    // A difference of floats is a float, and V8 would then compile every varint as one.
    return (delta | 0) === delta ? delta | 0 : delta;
  }

  #noteTime({ timestamp }: RecordDraft, delta: number): void {
    if (this.count === 0) this.#baseTimestamp = timestamp;
    if (timestamp > this.#maxTimestamp) this.#maxTimestamp = timestamp;
    this.#timestamp = timestamp;
    this.#timestampDelta = delta;
  }

  /** Carries on in other memory. The old memory is free once this returns. */
  moveTo(memory: Buffer): void {
    this.memory.copy(memory, 0, 0, this.sizeBytes);
    this.memory = memory;
  }

  /** The uncompressed batch, as a view of the memory. It is valid once `sealBatch` has been called on it. */
  finish(): Buffer {
    invariant(this.count > 0, 'a batch has a record');
    const batch = this.memory.subarray(0, this.sizeBytes);
    stampBatch(batch, 0, NO_LEADER_EPOCH);
    describeRecords(batch, 'none');
    batch[BatchField.magic] = BATCH_MAGIC;
    batch.writeInt32BE(this.count - 1, BatchField.lastOffsetDelta);
    writeInt64(batch, BatchField.baseTimestamp, this.#baseTimestamp);
    writeInt64(batch, BatchField.maxTimestamp, this.#maxTimestamp);
    batch.writeInt32BE(this.count, BatchField.recordCount);
    return batch;
  }
}

function recordLength(draft: RecordDraft, timestampDelta: number, offsetDelta: number): number {
  return 1 + varintBytes(timestampDelta) + varintBytes(offsetDelta) + draft.contentBytes;
}

function describeRecords(batch: Buffer, compression: Compression): void {
  batch.writeInt32BE(batch.length - BatchField.leaderEpoch, BatchField.length);
  batch.writeInt16BE(COMPRESSIONS.indexOf(compression), BatchField.attributes);
}

/** A compressed copy of a finished batch, still to be sealed. It can be larger than the original. */
export function compressBatch(batch: Buffer, compression: Compression): Buffer {
  return withRecords(batch, compression, compress(compression, batch.subarray(BATCH_HEADER_BYTES)));
}

/** As `compressBatch`, on the thread pool. The batch must not change meanwhile. */
export async function compressBatchInBackground(batch: Buffer, compression: Compression): Promise<Buffer> {
  const parts = await compressInBackground(compression, batch.subarray(BATCH_HEADER_BYTES));
  return withRecords(batch, compression, parts);
}

function withRecords(batch: Buffer, compression: Compression, parts: Uint8Array[]): Buffer {
  const compressed = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), ...parts]);
  describeRecords(compressed, compression);
  return compressed;
}

/** To be followed by `sealBatch`. */
export function makeTransactional(batch: Buffer): void {
  batch.writeInt16BE(batch.readInt16BE(BatchField.attributes) | TRANSACTIONAL_BIT, BatchField.attributes);
}

/** Sets the producer's fields and the CRC. A batch may be sealed again with other values. */
export function sealBatch(
  batch: Buffer,
  producerId = NO_PRODUCER_ID,
  producerEpoch = -1,
  baseSequence = -1,
): Buffer {
  writeInt64(batch, BatchField.producerId, producerId);
  batch.writeInt16BE(producerEpoch, BatchField.producerEpoch);
  batch.writeInt32BE(baseSequence, BatchField.baseSequence);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
  return batch;
}

export interface BuildOptions {
  readonly compression?: Compression;
  readonly producerId?: number;
  /** 0 by default when there is a producer id, as is `baseSequence`. */
  readonly producerEpoch?: number;
  readonly baseSequence?: number;
  readonly transactional?: boolean;
}

/** A whole batch in memory of its own, compressed even if that makes it larger. A missing timestamp is 0. */
export function buildBatch(records: readonly RecordInput[], options: BuildOptions = {}): Buffer {
  const { compression = 'none', producerId = NO_PRODUCER_ID } = options;
  const first = producerId === NO_PRODUCER_ID ? -1 : 0;
  const { producerEpoch = first, baseSequence = first } = options;

  const builder = new BatchBuilder(Buffer.allocUnsafe(256));
  const draft = new RecordDraft();
  for (const { key = null, value = null, headers, timestamp = 0 } of records) {
    draft.load(key, value, headers, timestamp);
    const neededBytes = builder.tryAppend(draft, Infinity);
    if (neededBytes === 0) continue;
    builder.moveTo(Buffer.allocUnsafe(neededBytes * 2));
    builder.tryAppend(draft, Infinity);
  }
  const batch = compressBatch(builder.finish(), compression);
  if (options.transactional) makeTransactional(batch);
  return sealBatch(batch, producerId, producerEpoch, baseSequence);
}
