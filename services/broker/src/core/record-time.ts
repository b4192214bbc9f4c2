import { hasCode } from '@tailrace/errors';
import { firstAtOrAfter, readBatchHeader } from '@tailrace/records';
import { locate, readIntactBatches } from '@tailrace/storage';
import type { Leader } from './leader.js';

/** The timestamp of the first committed record that the log still holds at or after `offset`, if there is one. */
export async function timestampFrom(leader: Leader, offset: number): Promise<number | undefined> {
  const { log } = leader;
  for (let next = offset; ; ) {
    next = Math.max(next, log.startOffset);
    if (next >= leader.endOffset) return undefined;
    try {
      const { batches, end } = await readIntactBatches(log, await locate(log, next), 0);
      const timestamp = timestampIn(batches[0] as Buffer, next);
      if (timestamp !== undefined) return timestamp;
      next = end.offset;
    } catch (error) {
      // Retention can remove the batch under the read, and then the answer is in a later one.
      if (leader.resignation || next >= log.startOffset) throw leader.explainReadFailure(error);
    }
  }
}

function timestampIn(batch: Buffer, offset: number): number | undefined {
  try {
    return firstAtOrAfter(batch, -Infinity, offset)?.timestamp;
  } catch (error) {
    // Its checksum holds, so it was produced malformed. A group may well be stuck on it, and the replica is sound.
    if (hasCode(error, 'CORRUPT_DATA')) return readBatchHeader(batch).baseTimestamp;
    throw error;
  }
}
