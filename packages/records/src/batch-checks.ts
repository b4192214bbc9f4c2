import { messageOf, TailraceError } from '@tailrace/errors';
import {
  BATCH_HEADER_BYTES,
  BATCH_MAGIC,
  BatchField,
  type BatchHeader,
  isMarker,
  isTransactional,
  MARKER_BYTES,
  NO_PRODUCER_ID,
  readBatchHeader,
  TRANSACTIONAL_BIT,
} from './batch-header.js';
import { crc32c } from './checksum.js';
import { COMPRESSIONS, type Compression } from './compression/codecs.js';
import { VarintCursor } from './varint.js';

export const CODEC_BITS = 0b111;
/** Attributes, two deltas, two lengths and a header count, of one byte each. */
export const MIN_RECORD_BYTES = 6;
export const NO_TIMESTAMP = -1;

/** What the CRC field of exactly one batch should hold. */
export function batchChecksum(batch: Buffer): number {
  return crc32c(batch.subarray(BatchField.attributes));
}

export function compressionOf({ attributes }: BatchHeader): Compression {
  const compression = COMPRESSIONS[attributes & CODEC_BITS];
  if (!compression) throw new RangeError(`its compression codec, ${attributes & CODEC_BITS}, is unknown`);
  return compression;
}

/** The checks that every stored batch must pass. The error's message completes a sentence. */
export function readIntactHeader(batch: Buffer): BatchHeader {
  const header = readSealedHeader(batch);
  if (isMarker(header) && batch.length < MARKER_BYTES) throw new RangeError('it is too short for a marker');
  return header;
}

function readSealedHeader(batch: Buffer): BatchHeader {
  if (batch.length < BATCH_HEADER_BYTES) throw new RangeError('it is shorter than a batch header');
  const header = readBatchHeader(batch);
  if (header.magic !== BATCH_MAGIC) {
    throw new RangeError(`its format version is ${header.magic}, not ${BATCH_MAGIC}`);
  }
  if (header.sizeBytes !== batch.length) {
    throw new RangeError(`it states ${header.sizeBytes} bytes but has ${batch.length}`);
  }
  if (header.crc !== batchChecksum(batch)) throw new RangeError('its checksum does not match its bytes');
  if (!Number.isSafeInteger(header.endOffset)) throw new RangeError('its offset is out of range');
  if (!isTimestamp(header.baseTimestamp) || !isTimestamp(header.maxTimestamp)) {
    throw new RangeError('a timestamp is out of range');
  }
  return header;
}

/** The broker's check of exactly one produced batch. It never decompresses. Throws `INVALID_BATCH`. */
export function validateBatch(batch: Buffer): BatchHeader {
  try {
    const header = readSealedHeader(batch);
    const { attributes, recordCount } = header;
    if (attributes & ~(CODEC_BITS | TRANSACTIONAL_BIT)) {
      throw new RangeError(`its attributes, ${attributes}, ask for more than compression and a transaction`);
    }
    if (recordCount < 1) throw new RangeError('it has no records');
    if (recordCount !== batch.readInt32BE(BatchField.lastOffsetDelta) + 1) {
      throw new RangeError('its record count and last offset disagree');
    }
    if (!hasSaneProducer(header)) throw new RangeError('its producer id, epoch or sequence is out of range');
    if (isTransactional(header) && header.producerId === NO_PRODUCER_ID)
      throw new RangeError('it is transactional and has no producer id');
    if (compressionOf(header) === 'none') walkRecordLengths(batch, recordCount);
    return header;
  } catch (error) {
    throw invalidBatch(messageOf(error));
  }
}

export function invalidBatch(reason: string): TailraceError {
  return new TailraceError('INVALID_BATCH', `The record batch was refused: ${reason}.`);
}

function isTimestamp(value: number): boolean {
  return Number.isSafeInteger(value) && value >= NO_TIMESTAMP;
}

function hasSaneProducer({ producerId, producerEpoch, baseSequence }: BatchHeader): boolean {
  if (producerId === NO_PRODUCER_ID) return true;
  return Number.isSafeInteger(producerId) && producerId >= 0 && producerEpoch >= 0 && baseSequence >= 0;
}

function walkRecordLengths(batch: Buffer, recordCount: number): void {
  const cursor = new VarintCursor(batch, BATCH_HEADER_BYTES);
  for (let left = recordCount; left > 0; left--) {
    const length = cursor.read();
    if (length < MIN_RECORD_BYTES) throw new RangeError('a record is too short');
    cursor.position += length;
  }
  if (cursor.position !== batch.length) throw new RangeError('its records do not end where it does');
}
