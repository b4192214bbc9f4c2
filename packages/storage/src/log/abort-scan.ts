import { isMarker, isTransactional, readBatchHeader, readMarker } from '@tailrace/records';
import type { Abort } from './abort-file.js';
import type { LogPoint } from './log-point.js';
import { locate, readIntactBatches } from './log-reader.js';
import type { PartitionLog } from './partition-log.js';
import { ProducerTable } from './producer-table.js';
import { TransactionTable } from './transaction-table.js';

const STEP_BYTES = 256 * 1024;

/**
 * The aborts that the batches in a committed range tell of, in the order of their markers. A transaction counts from the
 * first of its batches that retention and compaction have left. Throws `CORRUPT_DATA`.
 */
export async function scanAborts(
  log: PartitionLog,
  startOffset: number,
  endOffset: number,
): Promise<Abort[]> {
  const table = new TransactionTable(new ProducerTable([]), undefined);
  const aborts: Abort[] = [];
  let point: LogPoint | undefined;
  for (let offset = startOffset; offset < endOffset; ) {
    try {
      const { batches, end } = await readIntactBatches(log, point ?? (await locate(log, offset)), STEP_BYTES);
      for (const batch of batches) {
        const header = readBatchHeader(batch);
        if (isMarker(header)) table.recordMarker(readMarker(batch), header.baseOffset, 0);
        else if (isTransactional(header)) table.recordBatch(header, 0);
      }
      table.settle(endOffset, (abort) => aborts.push(abort));
      point = end;
    } catch (error) {
      if (offset >= log.start.offset) throw error;
      point = log.start;
    }
    offset = point.offset;
  }
  return aborts;
}
