import { BLOCK_BYTES, type Disk, withFile } from '@tailrace/platform';
import { crc32c } from '@tailrace/records/checksum';
import { readOrZeros } from '../log/segment-scan.js';
import { splitSpan } from './entries.js';
import {
  COMMIT_HEADER_BYTES,
  type CommitHeader,
  type JournalLayout,
  journalFilePath,
  readCommitHeader,
} from './format.js';

const WINDOW_BYTES = 2 ** 20;

/**
 * The entries of every intact commit from a sequence on, in order, wherever it stands. `onGap` is called ahead of one that
 * follows a missing commit.
 */
export async function* intactCommits(
  disk: Disk,
  folder: string,
  layout: JournalLayout,
  fromSequence: number,
  onGap: () => void,
): AsyncGenerator<Buffer> {
  const id = Buffer.from(layout.id, 'hex');
  const window = Buffer.allocUnsafe(WINDOW_BYTES);
  const found: (CommitHeader & { path: string; position: number })[] = [];
  for (let number = 0; number < layout.files; number++) {
    const path = journalFilePath(folder, number);
    const sizeBytes = await disk.sizeOf(path);
    if (!sizeBytes) continue;
    await withFile(disk, path, 'read', async (file) => {
      for (let position = 0; position < sizeBytes; position += window.length) {
        await readOrZeros(file, window, position);
        for (let at = 0; at < window.length; at += BLOCK_BYTES) {
          const header = readCommitHeader(window.subarray(at), id);
          if (header && header.sequence >= fromSequence)
            found.push({ ...header, path, position: position + at });
        }
      }
    });
  }
  found.sort((a, b) => a.sequence - b.sequence);
  let nextSequence = fromSequence;
  for (const { path, position, sequence, entriesBytes, entriesCrc } of found) {
    const bytes = Buffer.allocUnsafeSlow(entriesBytes);
    await withFile(disk, path, 'read', (file) => readOrZeros(file, bytes, position + COMMIT_HEADER_BYTES));
    if (crc32c(bytes) !== entriesCrc) continue;
    if (sequence > nextSequence) onGap();
    nextSequence = sequence + 1;
    yield splitSpan(bytes).entries;
  }
}
