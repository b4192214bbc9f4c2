import { isMarker, isTransactional, readBatchHeader, readMarker, readRecords } from '@tailrace/records';
import { earlier } from './log/log-point.js';
import { locate, readStableRun } from './log/log-reader.js';
import { splitBatches } from './store.fixture.js';

/**
 * What Kafka's Java consumer shows of one fetch. A producer is aborted from its transaction's first offset until its
 * abort marker is seen.
 */
export function visibleRecords(bytes, aborted) {
  const waiting = aborted.toSorted((a, b) => a.firstOffset - b.firstOffset);
  const abortedIds = new Set();
  const records = [];
  for (const batch of splitBatches(bytes)) {
    const header = readBatchHeader(batch);
    while (waiting[0]?.firstOffset < header.endOffset) abortedIds.add(waiting.shift().producerId);
    if (isMarker(header)) {
      if (!readMarker(batch).commit) abortedIds.delete(header.producerId);
    } else if (!isTransactional(header) || !abortedIds.has(header.producerId)) {
      for (const { offset, key, value } of readRecords(batch))
        records.push({ offset, key: key && String(key), value: value && String(value) });
    }
  }
  return records;
}

/** The committed records from `offset` on, as a consumer sees them that gets so many runs in each fetch. */
export async function committedRecords(
  log,
  { offset = log.start.offset, maxBytes = 4096, runsPerFetch = 1 } = {},
) {
  const limit = earlier(await locate(log, log.highWatermark), log.unstableStart ?? log.end);
  const records = [];
  for (let from = await locate(log, offset); from.offset < limit.offset; ) {
    const parts = [];
    const aborted = new Map();
    while (parts.length < runsPerFetch && from.offset < limit.offset) {
      const run = await readStableRun(log, {
        from,
        limit,
        maxBytes,
        maxFirstBatchBytes: Infinity,
        copies: true,
      });
      parts.push(run.part);
      for (const abort of run.aborted ?? []) aborted.set(abort.firstOffset, abort);
      from = run.end;
    }
    records.push(visibleRecords(Buffer.concat(parts), [...aborted.values()]));
  }
  return records.flat();
}
