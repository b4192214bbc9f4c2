import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import {
  BATCH_HEADER_BYTES,
  BATCH_MAGIC,
  BatchField,
  batchChecksum,
  CODEC_BITS,
  COMPRESSIONS,
  MAX_BATCH_BYTES,
  NO_TIMESTAMP,
  readBatchHeader,
  readInt64,
  scanBatch,
  TRANSACTIONAL_BIT,
  writeInt64,
} from '@tailrace/records';
import type { AdmissionTerms } from '../../transactions/admission.js';
import { type ErrorNames, failure, type KafkaFailure, kafkaFailure } from '../errors.js';
import { PARTITION_ERRORS } from './leaders.js';

const FIRST_ZSTD_VERSION = 7;
const FIRST_ABORTABLE_VERSION = 11;
/** From here on a producer leaves it to the broker to add partitions to its transaction. */
export const FIRST_ENLISTING_VERSION = 12;
/** By the log's start, a producer tells whether retention has removed its earlier batches. */
const TELLS_LOG_START = ['INVALID_BATCH', 'OUT_OF_ORDER_SEQUENCE', 'PRODUCER_FENCED'] as const;

const APPEND_ERRORS: ErrorNames = { ...PARTITION_ERRORS, CORRUPT_DATA: 'KAFKA_STORAGE_ERROR' };

const NOT_ONE_BATCH = failure(
  'INVALID_RECORD',
  'A produce request must hold exactly one whole batch for each partition.',
);
const OLD_FORMAT = failure(
  'INVALID_RECORD',
  'Only record batches of format version 2 are taken. Upgrade the client.',
);
const EARLY_ZSTD = failure(
  'UNSUPPORTED_COMPRESSION_TYPE',
  `zstd needs version ${FIRST_ZSTD_VERSION} of Produce.`,
);
const NO_TRANSACTIONAL_ID = failure(
  'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
  "A transaction's batches are sent with its transactional id.",
);
const TRANSACTION_ACKS = failure(
  'INVALID_REQUIRED_ACKS',
  "A transaction's batches are sent with acks set to all (-1).",
);
const BAD_CHECKSUM = failure('CORRUPT_MESSAGE', "The batch's checksum does not match its bytes.");

/** Makes the checks that only Kafka's protocol needs, and fills in a greatest timestamp that was left unset. */
export function admitBatch(
  batch: Buffer,
  version: number,
  request: AdmissionTerms,
): KafkaFailure | undefined {
  if (batch.length > BatchField.magic && batch[BatchField.magic] !== BATCH_MAGIC) return OLD_FORMAT;
  if (batch.length < BATCH_HEADER_BYTES) return NOT_ONE_BATCH;
  const { sizeBytes, attributes, baseTimestamp, maxTimestamp } = readBatchHeader(batch);
  if (sizeBytes !== batch.length) return NOT_ONE_BATCH;
  if (version < FIRST_ZSTD_VERSION && COMPRESSIONS[attributes & CODEC_BITS] === 'zstd') return EARLY_ZSTD;
  if (attributes & TRANSACTIONAL_BIT) {
    if (request.transactionalId === undefined) return NO_TRANSACTIONAL_ID;
    if (request.acks !== 'all') return TRANSACTION_ACKS;
  }
  if (maxTimestamp !== NO_TIMESTAMP && maxTimestamp >= baseTimestamp) return undefined;
  try {
    setMaxTimestamp(batch);
    return undefined;
  } catch (error) {
    if (!hasCode(error, 'CORRUPT_DATA')) throw error;
    const reason = messageOf((error as Error).cause);
    return isIntact(batch)
      ? failure('INVALID_RECORD', `The record batch was refused: ${reason}.`)
      : BAD_CHECKSUM;
  }
}

/** As in Kafka, though the broker would overwrite it. */
export function requireNoOffset(batch: Buffer): void {
  if (readInt64(batch, BatchField.baseOffset) !== 0)
    throw new TailraceError('INVALID_BATCH', "A produced batch's base offset must be 0.");
}

/** Kafka tells a batch that was damaged on its way, which a producer sends again, from one that was built wrong. */
export function explainRefusal(error: unknown, batch: Buffer, logStartOffset: number): KafkaFailure {
  if (hasCode(error, 'INVALID_BATCH') && !isIntact(batch)) return BAD_CHECKSUM;
  const refusal = kafkaFailure(error, APPEND_ERRORS);
  return { ...refusal, ...(TELLS_LOG_START.some((code) => hasCode(error, code)) && { logStartOffset }) };
}

/** For a batch that was not let into its transaction. */
export function admissionErrors(version: number): ErrorNames {
  // Every client tries again at this code, and none looks for another leader.
  const wait = 'NOT_ENOUGH_REPLICAS';
  return {
    UNAVAILABLE: wait,
    TRANSACTION_ENDING: version >= FIRST_ENLISTING_VERSION ? 'CONCURRENT_TRANSACTIONS' : wait,
    INVALID_TRANSACTION_STATE:
      version >= FIRST_ABORTABLE_VERSION ? 'TRANSACTION_ABORTABLE' : 'INVALID_TXN_STATE',
  };
}

function isIntact(batch: Buffer): boolean {
  return batch.readUInt32BE(BatchField.crc) === batchChecksum(batch);
}

function setMaxTimestamp(batch: Buffer): void {
  const reader = scanBatch(batch, MAX_BATCH_BYTES);
  let maxTimestamp = NO_TIMESTAMP;
  for (let record = reader.next(); record; record = reader.next())
    maxTimestamp = Math.max(maxTimestamp, record.timestamp);
  writeInt64(batch, BatchField.maxTimestamp, maxTimestamp);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
}
