import type { ResponseOf } from '@tailrace/kafka-protocol';
import {
  BATCH_HEADER_BYTES,
  CONTROL_BIT,
  isTransactional,
  readBatchHeader,
  readMarker,
  readRecords,
} from '@tailrace/records';
import type { Side } from './side.js';

export type Fetched = ResponseOf<'Fetch'>['responses'][number]['partitions'][number];

/**
 * Reading a batch checks its CRC, which cannot be compared since it covers the producer's id. Kafka's list of aborted
 * transactions can reach past the batches, so what is compared is which of them a consumer drops.
 */
export function batchesOf(bytes: Buffer, aborted: NonNullable<Fetched['abortedTransactions']>, side: Side) {
  const batches = [];
  let toDrop = aborted;
  let rest = bytes;
  while (rest.length >= BATCH_HEADER_BYTES) {
    const header = readBatchHeader(rest);
    if (header.sizeBytes > rest.length) break;
    const batch = rest.subarray(0, header.sizeBytes);
    rest = rest.subarray(header.sizeBytes);
    const producerId = side.aliases.producers.aliasOf(header.producerId);
    const begun = toDrop.filter(
      (each) => each.producerId === producerId && each.firstOffset < header.endOffset,
    );
    const records = readRecords(batch).map((record) =>
      JSON.stringify(record, (_, value) => (value?.type === 'Buffer' ? textOf(value.data) : value)),
    );
    const { crc: _, baseTimestamp, maxTimestamp, ...placed } = { ...header, producerId };
    if (header.attributes & CONTROL_BIT) {
      const { commit, serial } = readMarker(batch);
      if (!commit) toDrop = toDrop.filter((each) => !begun.includes(each));
      batches.push({ ...placed, commit, coordinatorEpoch: serial });
    } else {
      const isDropped = isTransactional(header) && begun.length > 0;
      batches.push({ ...placed, baseTimestamp, maxTimestamp, records, isDropped });
    }
  }
  return { batches, cutBatchBytes: rest.length };
}

function textOf(bytes: number[]): string {
  return Buffer.from(bytes).toString('latin1');
}
