import {
  BATCH_HEADER_BYTES,
  BatchField,
  type BatchHeader,
  batchChecksum,
  readBatchHeader,
} from '@tailrace/records';
import type { PartitionLog } from '../log/partition-log.js';
import { type FilePoint, faultOf, type Gap, type ReadBytes } from '../log/segment-scan.js';

const STEP_BYTES = 2 ** 20;

export interface CopiedBatches {
  readonly batches: Uint8Array;
  readonly isCompacted: boolean;
}

/** Asks another replica for its sound batches from an offset on. Never rejects. */
export type PeerCopy = (offset: number, maxBytes: number) => Promise<CopiedBatches | undefined>;

export interface MendTarget {
  readonly log: PartitionLog;
  readonly read: ReadBytes;
  write(bytes: Buffer, position: number): Promise<void>;
}

/**
 * Writes other replicas' batches over a gap, and says whether that closed it. An offset and an epoch name one batch on
 * every replica, so these are the bytes that belong there: nothing is discarded, and it may stop at any point.
 */
export async function mend(target: MendTarget, gap: Gap): Promise<boolean> {
  let point = gap.start;
  for (let before: FilePoint | undefined; point !== before; ) {
    before = point;
    for (const copy of target.log.peerCopies?.() ?? []) {
      const copied = await copy(point.offset, Math.min(STEP_BYTES, gap.end.position - point.position));
      const end = copied ? await endOfFit(target, copied, point, gap) : point;
      if (!copied || end === point) continue;
      await target.write(
        Buffer.from(copied.batches.subarray(0, end.position - point.position)),
        point.position,
      );
      point = end;
      if (point.position === gap.end.position) return point.offset === gap.end.offset;
    }
  }
  return false;
}

async function endOfFit(
  target: MendTarget,
  copied: CopiedBatches,
  from: FilePoint,
  gap: Gap,
): Promise<FilePoint> {
  const { log } = target;
  const extent = { ...gap, epochs: log.epochs };
  let point = from;
  for (let rest = Buffer.from(copied.batches); rest.length >= BATCH_HEADER_BYTES; ) {
    const header = readBatchHeader(rest);
    const batch = rest.subarray(0, header.sizeBytes);
    const end = { offset: header.endOffset, position: point.position + batch.length };
    if (end.position > gap.end.position || faultOf(batch, point.offset, extent)) break;
    const mayDiffer = log.isCompacted || copied.isCompacted || header.recordCount === 0;
    if (mayDiffer && !wasBatch(await target.read(point.position, batch.length), header)) break;
    point = end;
    rest = rest.subarray(batch.length);
  }
  return point;
}

/** Each replica compacts by itself, so what is left of a damaged batch has to show that it was the same. */
function wasBatch(damaged: Buffer, { crc }: BatchHeader): boolean {
  return damaged.readUInt32BE(BatchField.crc) === crc || batchChecksum(damaged) === crc;
}
