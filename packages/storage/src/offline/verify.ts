import type { Disk } from '@tailrace/platform';
import type { PartitionLog } from '../log/partition-log.js';
import type { Segment } from '../log/segment.js';
import { describeGap, type Gap } from '../log/segment-scan.js';
import { scanSegment } from './file-scan.js';
import { type Finding, placeOf } from './finding.js';
import type { ShardView } from './shard-view.js';

/** What has been read and found sound. */
export interface Totals {
  partitions: number;
  batches: number;
  sizeBytes: number;
}

export function journalFindings({ journalFault, isTorn, folders }: ShardView): Finding[] {
  const place = { part: 'journal', file: folders.journal } as const;
  if (journalFault) return [{ status: 'fault', ...place, message: journalFault }];
  const message = `${folders.journal} ends in a commit that was not finished, as after a crash. The next start drops it.`;
  return isTorn ? [{ status: 'note', ...place, message }] : [];
}

export function gapFinding(log: PartitionLog, { file }: Segment, gap: Gap): Finding {
  return {
    status: 'fault',
    part: 'records',
    file: file.path,
    position: gap.start.position,
    ...placeOf(log),
    startOffset: gap.start.offset,
    endOffset: gap.end.offset,
    message: describeGap(file.path, gap),
  };
}

export async function* verifyLog(disk: Disk, log: PartitionLog, totals: Totals): AsyncGenerator<Finding> {
  totals.partitions++;
  for (const segment of log.segments) {
    for await (const found of scanSegment(disk, log, segment)) {
      if (!Array.isArray(found)) yield gapFinding(log, segment, found);
      else for (const { bytes } of found) countBatch(totals, bytes);
    }
    yield* verifyIndexes(log, segment);
  }
}

export function countBatch(totals: Totals, batch: Buffer): void {
  totals.batches++;
  totals.sizeBytes += batch.length;
}

/** A sparse index may be missing or behind, since it is never synced. An index of aborts may not. */
export async function* verifyIndexes(log: PartitionLog, segment: Segment): AsyncGenerator<Finding> {
  const fault = (part: 'index' | 'aborts', file: string, position: number): Finding => {
    const message = `${file} is damaged${part === 'aborts' ? ' or missing' : ''} at byte ${position}.`;
    return { status: 'fault', part, file, position, ...placeOf(log), message };
  };
  for (const file of segment.indexFiles) {
    const position = await file.findDamage();
    if (position !== undefined) yield fault('index', file.path, position);
  }
  const position = await segment.aborts.findDamage();
  if (position !== undefined) yield fault('aborts', segment.aborts.file.path, position);
}
