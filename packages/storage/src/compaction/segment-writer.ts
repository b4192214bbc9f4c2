import { mustSync } from '@tailrace/platform';
import { type BatchHeader, fillerBatch, MAX_BATCH_SPAN, readBatchHeader } from '@tailrace/records';
import type { FileCache } from '../file-cache.js';
import type { PartitionLog } from '../log/partition-log.js';
import { emptySegment, Segment, type SegmentBatch, type SegmentState } from '../log/segment.js';

/** Writes a compacted segment beside those that it will replace. It is no part of the log until a swap names it. */
export class SegmentWriter {
  readonly segment: Segment;
  readonly #files: FileCache;
  readonly #folder: string;
  #unwritten: SegmentBatch[] = [];
  /** Batches that were left out, from the segment's end to here. One filler will stand for them. */
  #hole: Pick<BatchHeader, 'endOffset' | 'leaderEpoch'> | undefined;

  constructor(files: FileCache, log: PartitionLog, first: Segment) {
    const generation = 1 + log.segments.reduce((most, segment) => Math.max(most, segment.generation ?? 0), 0);
    const state = { ...emptySegment(first.baseOffset, first.firstAppendMs), generation };
    this.segment = new Segment(files, log.folder, 0, state);
    this.#files = files;
    this.#folder = log.folder;
  }

  get unwrittenBytes(): number {
    return this.segment.sizeBytes - this.segment.writtenBytes;
  }

  add(batch: Buffer): void {
    this.fillHole();
    this.#extend(batch);
  }

  leaveOut(header: BatchHeader): void {
    const isTooWide = header.endOffset - this.segment.end.offset > MAX_BATCH_SPAN;
    if (isTooWide || this.#hole?.leaderEpoch !== header.leaderEpoch) this.fillHole();
    this.#hole = header;
  }

  fillHole(): void {
    if (!this.#hole) return;
    this.#extend(fillerBatch(this.segment.end.offset, this.#hole.endOffset, this.#hole.leaderEpoch));
    this.#hole = undefined;
  }

  async write(): Promise<void> {
    const batches = this.#unwritten;
    this.#unwritten = [];
    await this.segment.write(batches);
    for (const batch of batches) this.segment.noteWritten(batch);
  }

  /** Makes what was written durable, and closes it. */
  async finish(lastAppendMs: number): Promise<SegmentState> {
    const { segment } = this;
    const { disk } = this.#files.context;
    await segment.saveIndexes();
    // Start-up leaves an earlier attempt's file in place while the log is damaged.
    await segment.file.truncate(segment.sizeBytes);
    await segment.file.sync();
    await this.#files.syncs(() => mustSync(this.#folder, disk.syncFolder(this.#folder)));
    await segment.retire();
    return { ...segment.state(), lastAppendMs };
  }

  #extend(bytes: Buffer): void {
    const { segment } = this;
    const maxTimestampBefore = segment.maxTimestamp;
    segment.extend(readBatchHeader(bytes), segment.lastAppendMs);
    this.#unwritten.push({ bytes, end: segment.end, maxTimestampBefore });
  }
}
