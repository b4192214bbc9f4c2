import { readBatchHeader } from '@tailrace/records';
import type { LogName } from '../log/log-state.js';
import type { PartitionLog } from '../log/partition-log.js';
import { scanSegment } from './file-scan.js';
import type { Finding } from './finding.js';
import type { ShardView } from './shard-view.js';
import { gapFinding } from './verify.js';

export interface StoredRun {
  readonly name: LogName;
  /** A segment, or the journal's folder. */
  readonly file: string;
  readonly batches: readonly { readonly bytes: Buffer; readonly position?: number }[];
}

/** Each log's segments, and then the journal. So a log's batches come in order, though not all together. */
export async function* dumpLogs(
  view: ShardView,
  logs: readonly PartitionLog[],
  fromOffset: number,
): AsyncGenerator<StoredRun | Finding> {
  for (const log of logs) {
    for (const segment of log.segments.filter(({ end }) => end.offset > fromOffset)) {
      for await (const found of scanSegment(view.context.disk, log, segment)) {
        if (Array.isArray(found)) {
          const batches = found.filter(({ header }) => header.endOffset > fromOffset);
          if (batches.length > 0) yield { name: log.name, file: segment.file.path, batches };
        } else if (found.end.offset > fromOffset) yield gapFinding(log, segment, found);
      }
    }
  }
  for await (const { log, bytes } of view.journaledBatches(logs)) {
    if (readBatchHeader(bytes).endOffset > fromOffset)
      yield { name: log.name, file: view.folders.journal, batches: [{ bytes }] };
  }
}
