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

export interface TimedOffset {
  readonly offset: number;
  readonly timestamp: number;
}

/** The first record below `endOffset`, which has committed, whose timestamp is at least this. */
export async function recordAtTime(
  leader: Leader,
  atLeast: number,
  endOffset = leader.endOffset,
): Promise<TimedOffset | undefined> {
  const offset = await leader.offsetAtTime(atLeast);
  const timestamp = offset < endOffset ? await timestampFrom(leader, offset) : undefined;
  return timestamp === undefined ? undefined : { offset, timestamp };
}

/** No record is later. It is only a bound, since segments also count records that are uncommitted or deleted. */
export function timestampBoundOf({ log }: Leader): number {
  return log.segments.reduce((bound, { maxTimestamp }) => Math.max(bound, maxTimestamp), -1);
}

/** The first of the committed records that have the greatest timestamp. One of the first guesses is nearly always right. */
export async function newestRecord(leader: Leader): Promise<TimedOffset | undefined> {
  const { endOffset } = leader;
  let low = 0;
  let high = timestampBoundOf(leader);
  const last = (await timestampFrom(leader, endOffset - 1)) ?? 0;
  const guesses = [high, last, last + 1];
  let newest: TimedOffset | undefined;
  while (low <= high) {
    const guess = Math.min(high, Math.max(low, guesses.shift() ?? low + Math.floor((high - low) / 2)));
    const found = await recordAtTime(leader, guess, endOffset);
    if (found) [newest, low] = [found, Math.max(guess, found.timestamp) + 1];
    else high = guess - 1;
  }
  return newest;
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
