import {
  emptiedBatch,
  isMarker,
  isTransactional,
  outsideTransaction,
  readBatchHeader,
} from '@tailrace/records';
import type { Abort } from '../log/abort-file.js';

/**
 * A run's batches with their transactions' outcomes applied: aborted ones are emptied, and none is transactional any
 * longer. So a compacted segment needs no index of aborts, and no batch in it waits for a marker.
 *
 * `aborts` are those that overlap the run, in order of first offset.
 */
export function* withOutcomes(batches: readonly Buffer[], aborts: readonly Abort[]): Generator<Buffer> {
  const abortedUntil = new Map<number, number>();
  let next = 0;
  for (const batch of batches) {
    const header = readBatchHeader(batch);
    if (!isTransactional(header) || isMarker(header)) {
      yield batch;
      continue;
    }
    for (let abort = aborts[next]; abort && abort.firstOffset <= header.baseOffset; abort = aborts[++next])
      abortedUntil.set(abort.producerId, abort.markerOffset);
    const isAborted = header.baseOffset < (abortedUntil.get(header.producerId) ?? 0);
    yield outsideTransaction(isAborted ? emptiedBatch(batch) : batch);
  }
}
