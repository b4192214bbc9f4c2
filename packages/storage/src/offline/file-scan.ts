import { dirname } from 'node:path';
import { type Disk, makeDurableFolder, mustSync, withFile } from '@tailrace/platform';
import type { PartitionLog } from '../log/partition-log.js';
import type { Segment } from '../log/segment.js';
import { type Extent, type Gap, readOrZeros, SegmentScan, type SoundBatch } from '../log/segment-scan.js';

const COPY_BYTES = 2 ** 20;

export async function* scanFile(
  disk: Disk,
  path: string,
  extent: Extent,
): AsyncGenerator<SoundBatch[] | Gap> {
  const { start, end } = extent;
  if (start.position >= end.position) return;
  const fileBytes = await disk.sizeOf(path);
  if (fileBytes === undefined) {
    yield { start, end, problem: 'the file is missing' };
    return;
  }
  const file = await disk.open(path, 'read');
  const read = async (position: number, lengthBytes: number) => {
    const bytes = Buffer.allocUnsafe(lengthBytes);
    await readOrZeros(file, bytes, position);
    return bytes;
  };
  try {
    for await (const found of new SegmentScan(read, extent)) {
      const isCut = !Array.isArray(found) && found.end.position > fileBytes;
      yield isCut ? { ...found, problem: `the file ends at byte ${fileBytes}` } : found;
    }
  } finally {
    await file.close();
  }
}

/** Leaves out the segment's last batches if the journal still holds them, since replay writes those again. */
export function scanSegment(
  disk: Disk,
  log: PartitionLog,
  segment: Segment,
): AsyncGenerator<SoundBatch[] | Gap> {
  return scanFile(disk, segment.file.path, {
    start: { offset: segment.baseOffset, position: 0 },
    end: { offset: segment.written.offset, position: segment.writtenBytes },
    epochs: log.epochs,
  });
}

/** Durably copies what a file has of a range, if anything. Says whether it had any. */
export async function copyRange(
  disk: Disk,
  from: string,
  to: string,
  start = 0,
  end = Infinity,
): Promise<boolean> {
  const stop = Math.min(end, (await disk.sizeOf(from)) ?? 0);
  if (stop <= start) return false;
  await makeDurableFolder(disk, dirname(to));
  await disk.remove(to);
  await withFile(disk, from, 'read', (source) =>
    withFile(disk, to, 'write', async (target) => {
      for (let position = start; position < stop; position += COPY_BYTES) {
        const bytes = Buffer.allocUnsafe(Math.min(COPY_BYTES, stop - position));
        await readOrZeros(source, bytes, position);
        await target.write([bytes], position - start);
      }
      await mustSync(to, target.sync());
    }),
  );
  await mustSync(dirname(to), disk.syncFolder(dirname(to)));
  return true;
}
