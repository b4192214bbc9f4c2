import { hasCode, messageOf } from '@tailrace/errors';
import { invalidBatch } from './batch-checks.js';
import { BATCH_HEADER_BYTES, MAX_BATCH_BYTES } from './batch-header.js';
import { type BatchRecord, scanBatch } from './batch-reader.js';

/** The most that the records of a batch may take for it to be stored without compression. */
const MAX_PLAIN_BYTES = MAX_BATCH_BYTES - BATCH_HEADER_BYTES;

/** The broker's further check of a batch produced to a compacted topic. Throws `INVALID_BATCH`. */
export function requireKeys(batch: Buffer, topic: string): void {
  let record: BatchRecord | undefined;
  try {
    const reader = scanBatch(batch, MAX_PLAIN_BYTES);
    do record = reader.next();
    while (record?.key);
  } catch (error) {
    throw hasCode(error, 'CORRUPT_DATA') ? invalidBatch(messageOf((error as Error).cause)) : error;
  }
  if (!record) return;
  throw invalidBatch(
    `one of its records has no key, and ${topic} is compacted (cleanup.policy). Give every record a key`,
  );
}
