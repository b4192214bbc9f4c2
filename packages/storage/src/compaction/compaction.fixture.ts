import { readBatchHeader, readRecords } from '@tailrace/records';
import { locate } from '../log/log-reader.js';
import { KEEP_EVERYTHING } from '../log/policy.js';
import { splitBatches } from '../store.fixture.js';

export function compacted(compaction = {}, policy = {}) {
  return {
    ...KEEP_EVERYTHING,
    segmentBytes: 2048,
    ...policy,
    compaction: { deleteRetentionMs: Infinity, minLagMs: 0, maxLagMs: 30, minDirtyRatio: 0.5, ...compaction },
  };
}

/** The records from a point on, as text, checked to come in batches that leave no gap. */
export async function recordsFrom(rig, log, from, maxBytes = 4096) {
  const records = [];
  for (let point = from ?? (await locate(log, log.start.offset)); point.offset < log.synced.offset; ) {
    const { bytes, end } = await rig.read(log, point, maxBytes);
    let next = point.offset;
    for (const batch of splitBatches(bytes)) {
      const { baseOffset, endOffset } = readBatchHeader(batch);
      if (baseOffset !== next) throw new Error(`A batch at ${baseOffset} stands at ${next}.`);
      next = endOffset;
      for (const { offset, key, value } of readRecords(batch))
        records.push({ offset, key: key && String(key), value: value && String(value) });
    }
    if (end.offset !== next) throw new Error(`A run that ends at ${next} claims ${end.offset}.`);
    point = end;
  }
  return records;
}

/** The newest record of each key that has not been deleted, in the log's order. */
export function liveRecords(records) {
  const latest = new Map(records.map((record) => [record.key, record]));
  return records.filter((record) => latest.get(record.key) === record && record.value !== null);
}

export async function untilClean(rig, log) {
  for (let waits = 0; log.compaction.cleanOffset < log.end.offset; waits++) {
    if (waits === 2000) throw new Error(`Compaction has stopped at ${log.compaction.cleanOffset}.`);
    await rig.sleep(20);
  }
}
