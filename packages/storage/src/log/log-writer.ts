import { mustSync } from '@tailrace/platform';
import type { LimitFunction } from 'p-limit';
import { finishAll } from '../faults.js';
import type { FileCache } from '../file-cache.js';
import { earlier, type LogPoint, partitionPoint } from './log-point.js';
import type { PartitionLog } from './partition-log.js';
import type { Segment } from './segment.js';

/** Takes one log's tail to its segments, and knows how much of them is durable. */
export class LogWriter {
  readonly #files: FileCache;
  readonly #log: PartitionLog;
  /** Everything before this is durable in a segment. */
  #segmentsSynced: LogPoint;
  /** How far the tail may be written while a commit waits for it. */
  #aheadEnd: LogPoint | undefined;
  #hasFolder = false;
  #flushing: Promise<void> | undefined;

  constructor(files: FileCache, log: PartitionLog) {
    this.#files = files;
    this.#log = log;
    this.#segmentsSynced = log.end;
  }

  get flushing(): Promise<void> | undefined {
    return this.#flushing;
  }

  /** Writes the tail to its segments, as far as `limit`. Only `writeAhead` takes it past `synced`. */
  async flush(limit = this.#log.synced): Promise<void> {
    // By position alone: a limit from before a truncation can have the lower offset and yet lie past the log's end.
    while (
      !this.#log.removed &&
      this.#log.tail.start.position < Math.min(limit.position, this.#writable.position)
    ) {
      this.#flushing ??= this.#writeOut().finally(() => {
        this.#flushing = undefined;
      });
      await this.#flushing;
    }
  }

  /** Writes the tail to its segments as far as `end`, which the journal does not hold yet. */
  async writeAhead(end: LogPoint): Promise<void> {
    this.#aheadEnd = end;
    try {
      await this.flush(end);
    } finally {
      this.#aheadEnd = undefined;
    }
  }

  /** The segments with bytes before `end` that may not be durable in their files. */
  unsyncedSegments(end: LogPoint): Segment[] {
    const { segments } = this.#log;
    const { offset } = this.#segmentsSynced;
    if (offset >= end.offset) return [];
    const first = partitionPoint(segments.length, (i) => (segments[i] as Segment).end.offset <= offset);
    return segments.slice(first).filter((segment) => segment.start.offset < end.offset);
  }

  /**
   * Syncs what has been written before `end`. Resolves with whether any file was new, in which case the log's folder
   * may be new too, and its parent has yet to be synced.
   */
  async syncSegments(end: LogPoint, lane: LimitFunction): Promise<boolean> {
    const dirty = this.unsyncedSegments(end);
    const hasNewFile = dirty.some((segment) => segment.start.offset >= this.#segmentsSynced.offset);
    await finishAll(dirty.map((segment) => segment.file.sync(lane)));
    if (!hasNewFile) return false;
    try {
      await lane(() => mustSync(this.#log.folder, this.#files.context.disk.syncFolder(this.#log.folder)));
    } catch (error) {
      if (!this.#log.removed) throw error;
    }
    return true;
  }

  noteSegmentsSynced(end: LogPoint): void {
    if (end.offset > this.#segmentsSynced.offset) this.#segmentsSynced = end;
  }

  noteCut(end: LogPoint): void {
    this.#segmentsSynced = earlier(this.#segmentsSynced, end);
  }

  async #writeOut(): Promise<void> {
    if (!this.#hasFolder)
      await this.#files.writes(() => this.#files.context.disk.makeFolder(this.#log.folder));
    this.#hasFolder = true;
    await this.#log.tail.writeOut(this.#writable);
  }

  get #writable(): LogPoint {
    return this.#aheadEnd ?? this.#log.synced;
  }
}
