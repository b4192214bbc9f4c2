import { BLOCK_BYTES, type Disk, type DiskFile } from '@tailrace/platform';
import { wholeBlocks } from '../journal/format.js';
import type { SegmentFile } from '../log/segment-file.js';
import { type ReadBytes, readOrZeros } from '../log/segment-scan.js';

/** Reads past the page cache where the system allows it, so that it evicts nothing, and sees what the device holds. */
export function coldReader(disk: Disk, direct: DiskFile, file: SegmentFile, fileBytes: number): ReadBytes {
  // The file's last block may be short, which a direct read cannot ask for.
  const directEnd = fileBytes - (fileBytes % BLOCK_BYTES);
  return (position, lengthBytes) =>
    file.reading(async (cached) => {
      const start = position - (position % BLOCK_BYTES);
      const blocks = disk.allocateAligned(wholeBlocks(position + lengthBytes) - start);
      const head = blocks.subarray(0, Math.max(0, directEnd - start));
      if (head.length > 0) await readOrZeros(direct, head, start);
      if (head.length < blocks.length)
        await readOrZeros(cached, blocks.subarray(head.length), start + head.length);
      return blocks.subarray(position - start, position - start + lengthBytes);
    });
}
