import type { Disk } from '@tailrace/platform';
import type { FileCache } from '../file-cache.js';
import type { PartitionLog } from '../log/partition-log.js';
import { emptySegment, Segment, type SegmentState } from '../log/segment.js';
import { readSegmentName } from '../log/segment-name.js';
import { scanFile } from './file-scan.js';
import { placeOf, type Report } from './finding.js';

/**
 * Makes again, in memory, the swaps that the journal has lost. A swap's old files go only once its entry is durable, so
 * where one is missing, a later generation that is sound and covers whole segments is what took its place.
 */
export async function redoLostSwaps(files: FileCache, log: PartitionLog, report: Report): Promise<void> {
  const { disk } = files.context;
  if ((await disk.sizeOf(log.folder)) === undefined) return;
  const newestFirst = (await disk.list(log.folder))
    .flatMap((name) => (name.endsWith('.log') && readSegmentName(name)) || [])
    .flatMap(({ baseOffset, generation, revision }) =>
      generation && !revision ? { baseOffset, generation } : [],
    )
    .sort((a, b) => b.generation - a.generation);

  for (const { baseOffset, generation } of newestFirst) {
    const first = log.segments.find((segment) => segment.baseOffset === baseOffset);
    if (!first || (first.generation ?? 0) >= generation) continue;
    const found = new Segment(files, log.folder, 0, {
      ...emptySegment(baseOffset, first.firstAppendMs),
      generation,
    });
    const segment = (await extendOverFile(disk, log, found)) && (await asReplacement(disk, log, found));
    if (!segment) continue;
    // Compaction reads only what has committed. Any old file that is left is not this repair's to remove.
    log.swap({ segment, highWatermark: segment.endOffset, tombstoneFloor: log.tombstoneFloor });
    const { path } = found.file;
    await report({
      ...{ status: 'repaired', part: 'records', file: path, ...placeOf(log) },
      ...{ startOffset: baseOffset, endOffset: segment.endOffset },
      message: `The commit that put the compacted segment ${path} in the log was lost. The segment is sound, and is in the log again.`,
    });
  }
}

/** False unless all of the file is sound. */
async function extendOverFile(disk: Disk, log: PartitionLog, segment: Segment): Promise<boolean> {
  const { path } = segment.file;
  const end = { offset: log.end.offset, position: (await disk.sizeOf(path)) ?? 0 };
  for await (const found of scanFile(disk, path, { start: segment.start, end, epochs: log.epochs })) {
    if (!Array.isArray(found)) return false;
    for (const { header } of found) segment.extend(header, segment.lastAppendMs);
  }
  return true;
}

/** Undefined unless it covers whole segments of earlier generations, of which at least one has lost its file. */
async function asReplacement(
  disk: Disk,
  log: PartitionLog,
  found: Segment,
): Promise<SegmentState | undefined> {
  const old = log.segments.filter(
    ({ start }) => start.offset >= found.baseOffset && start.offset < found.end.offset,
  );
  const last = old.at(-1);
  if (last?.end.offset !== found.end.offset) return undefined;
  if (old.some(({ generation = 0 }) => generation >= (found.generation as number))) return undefined;
  const sizes = await Promise.all(old.map(({ file }) => disk.sizeOf(file.path)));
  return sizes.includes(undefined) ? { ...found.state(), lastAppendMs: last.lastAppendMs } : undefined;
}
