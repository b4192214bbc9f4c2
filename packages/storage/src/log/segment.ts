import { join } from 'node:path';
import { hasCode } from '@tailrace/errors';
import { type BatchHeader, readBatchHeader } from '@tailrace/records/header';
import { corrupt, finishAll } from '../faults.js';
import type { CachedFile, FileCache } from '../file-cache.js';
import { AbortFile, type AbortSummary } from './abort-file.js';
import { IndexFile } from './index-file.js';
import { earlier, type LogPoint } from './log-point.js';
import { type PlacedBatch, SegmentFile } from './segment-file.js';
import { stemOf } from './segment-name.js';
import {
  INDEX_INTERVAL_BYTES,
  type KeyOf,
  NO_TIMESTAMP,
  newestTimestamp,
  SparseIndex,
} from './sparse-index.js';

/** Reaches from an index entry to the header of the next. */
const WALK_WINDOW_BYTES = 2 * INDEX_INTERVAL_BYTES;

/** What a checkpoint records. */
export interface SegmentState {
  readonly baseOffset: number;
  readonly endOffset: number;
  readonly sizeBytes: number;
  readonly maxTimestamp: number;
  /** By the broker's clock. */
  readonly firstAppendMs: number;
  readonly lastAppendMs: number;
  /** Bytes are missing from the middle, which the file's size no longer shows. */
  readonly hasHole?: true;
  /** Set on a segment that compaction wrote, and higher than that of any which it replaced. */
  readonly generation?: number | undefined;
  /** Rises each time that a repair writes the segment again. */
  readonly revision?: number | undefined;
  readonly aborts?: AbortSummary | undefined;
}

/** A batch on its way into a segment. */
export interface SegmentBatch {
  readonly bytes: Buffer;
  readonly end: LogPoint;
  readonly maxTimestampBefore: number;
}

export function emptySegment(baseOffset: number, timeMs: number): SegmentState {
  return {
    baseOffset,
    endOffset: baseOffset,
    sizeBytes: 0,
    maxTimestamp: NO_TIMESTAMP,
    firstAppendMs: timeMs,
    lastAppendMs: timeMs,
  };
}

/** A run of a log's batches, in a file with two indexes. The batches past `written` are still in the log's tail. */
export class Segment {
  readonly file: SegmentFile;
  readonly start: LogPoint;
  readonly firstAppendMs: number;
  readonly generation: number | undefined;
  readonly revision: number | undefined;
  end: LogPoint;
  written: LogPoint;
  maxTimestamp: number;
  lastAppendMs: number;
  /** Set at start-up when the file lacks bytes that it once had. */
  damage: Error | undefined;
  /** The log's next batch starts another segment. */
  isSealed: boolean;
  /** Compaction has put another in its place, and its files may go at any moment. */
  isReplaced = false;
  readonly #files: FileCache;
  readonly #stem: string;
  #hasHole = false;
  /** With `damage`: how much of the file's start is still there. */
  #intactBytes = 0;
  /** Made on first use: most segments of a large log are never looked at. */
  #indexes: { offsets: SparseIndex; times: SparseIndex } | undefined;
  #indexedPosition = 0;
  #aborts: AbortFile | undefined;

  constructor(files: FileCache, folder: string, position: number, state: SegmentState) {
    this.#files = files;
    const { generation, revision } = state;
    this.#stem = join(folder, stemOf(state));
    this.generation = generation;
    this.revision = revision;
    this.isSealed = generation !== undefined;
    this.file = new SegmentFile(files, `${this.#stem}.log`);
    this.start = { offset: state.baseOffset, position };
    this.end = { offset: state.endOffset, position: position + state.sizeBytes };
    this.written = this.end;
    this.maxTimestamp = state.maxTimestamp;
    this.firstAppendMs = state.firstAppendMs;
    this.lastAppendMs = state.lastAppendMs;
    if (state.aborts) this.#aborts = this.#abortFile(state.aborts);
    if (state.hasHole) {
      this.#hasHole = true;
      this.#markDamaged('has lost part of its content', 0);
    }
  }

  get baseOffset(): number {
    return this.start.offset;
  }

  get sizeBytes(): number {
    return this.end.position - this.start.position;
  }

  get writtenBytes(): number {
    return this.written.position - this.start.position;
  }

  get aborts(): AbortFile {
    this.#aborts ??= this.#abortFile(undefined);
    return this.#aborts;
  }

  get indexFiles(): IndexFile[] {
    const { offsets, times } = this.#openIndexes();
    return [offsets.file, times.file];
  }

  get hasAborts(): boolean {
    return this.#aborts?.summary !== undefined;
  }

  state(): SegmentState {
    return {
      baseOffset: this.start.offset,
      endOffset: this.end.offset,
      sizeBytes: this.sizeBytes,
      maxTimestamp: this.maxTimestamp,
      firstAppendMs: this.firstAppendMs,
      lastAppendMs: this.lastAppendMs,
      ...(this.#hasHole && { hasHole: true }),
      generation: this.generation,
      revision: this.revision,
      aborts: this.#aborts?.summary,
    };
  }

  /** At start-up, given the size of a file that should hold all of the segment. */
  checkFileSize(fileBytes: number | undefined): void {
    if (fileBytes === undefined) this.#markDamaged('is missing', 0);
    else if (fileBytes < this.sizeBytes)
      this.#markDamaged(`has ${fileBytes} of its ${this.sizeBytes} bytes`, fileBytes);
  }

  #markDamaged(problem: string, intactBytes: number): void {
    this.#intactBytes = this.#hasHole ? 0 : intactBytes;
    this.damage = corrupt(
      `${this.file.path} ${problem}. It held the records from offset ${this.start.offset}.`,
    );
  }

  extend(header: BatchHeader, timeMs: number): void {
    this.end = { offset: header.endOffset, position: this.end.position + header.sizeBytes };
    this.maxTimestamp = newestTimestamp(this.maxTimestamp, header);
    this.lastAppendMs = timeMs;
    if (this.damage) this.#hasHole = true;
  }

  /** Ends the segment earlier. `maxTimestamp` stays as an upper bound, which only makes a look-up start sooner. */
  cut(end: LogPoint): void {
    this.end = end;
    this.written = earlier(this.written, end);
    this.#indexedPosition = Math.min(this.#indexedPosition, this.writtenBytes);
    // A file that was short only because of this very cut has lost nothing.
    if (!this.damage || this.#intactBytes < this.sizeBytes) return;
    this.damage = undefined;
    this.#hasHole = false;
  }

  /** Brings the file into line with `cut`, durably. In replay, an earlier attempt may have shortened it unsynced. */
  async cutFile(sizeBytes: number, inReplay: boolean): Promise<void> {
    await this.#resetIndexes();
    const fileBytes = await this.#files.context.disk.sizeOf(this.file.path);
    if (fileBytes === undefined) return;
    if (fileBytes > sizeBytes) await this.file.truncate(sizeBytes);
    if (fileBytes > sizeBytes || inReplay) await this.file.sync();
  }

  /** Writes the batches that follow `written`. It is followed by `noteWritten`, or tried again. */
  write(batches: readonly SegmentBatch[]): Promise<void> {
    return this.file.write(
      batches.map((batch) => batch.bytes),
      this.writtenBytes,
    );
  }

  noteWritten({ bytes, end, maxTimestampBefore }: SegmentBatch): void {
    const position = this.writtenBytes;
    if (position - this.#indexedPosition >= INDEX_INTERVAL_BYTES) {
      const { offsets, times } = this.#openIndexes();
      const batch = { position, header: readBatchHeader(bytes) };
      offsets.add(batch, maxTimestampBefore);
      times.add(batch, maxTimestampBefore);
      this.#indexedPosition = position;
    }
    this.written = end;
  }

  /** In replay, when the file turns out to hold the whole segment already. The indexes catch up from it. */
  async assumeWritten(): Promise<void> {
    this.written = this.end;
    await this.#resetIndexes();
  }

  async saveIndexes(): Promise<void> {
    await Promise.all([this.#indexes?.offsets.save(), this.#indexes?.times.save()]);
  }

  /** The start of the written batch that holds `offset`. */
  async locate(offset: number): Promise<LogPoint> {
    if (offset === this.start.offset) return this.start;
    const indexed = await this.#openIndexes().offsets.last((entry) => entry.key <= offset);
    for await (const batch of this.#headers(this.#startOf(indexed))) {
      if (batch.header.endOffset > offset) return this.#startOf(batch);
    }
    throw corrupt(`${this.file.path} is damaged: it ends before offset ${offset}.`);
  }

  /** As `locate`, without a look-up while the point's position still holds. */
  relocate(point: LogPoint): LogPoint | Promise<LogPoint> {
    const holds = point.generation === this.generation && point.offset > this.start.offset;
    return holds ? point : this.locate(point.offset);
  }

  /** A point before which no record has this timestamp or a later one. */
  async pointBeforeTime(timestamp: number): Promise<LogPoint> {
    return this.#startOf(await this.#openIndexes().times.last((entry) => entry.key < timestamp));
  }

  /** The end of a run of written batches that fills about `maxBytes`. It is longer only if its one batch is. */
  async endOfRun(from: LogPoint, limit: LogPoint, maxBytes: number): Promise<LogPoint> {
    // All of a compacted segment has committed, and a limit inside it may be a position in an older one.
    const stop = this.generation ? this.written : earlier(this.written, limit);
    const maxPosition = from.position + maxBytes;
    if (stop.position <= maxPosition) return stop;

    const reach = maxPosition - this.start.position;
    const indexed = this.#startOf(await this.#openIndexes().offsets.last((entry) => entry.position <= reach));
    if (indexed.position > from.position) return indexed;

    let end = from;
    try {
      for await (const { header } of this.#headers(from)) {
        const next = {
          offset: header.endOffset,
          position: end.position + header.sizeBytes,
          generation: this.generation,
        };
        if (next.position > maxPosition) return end === from ? next : end;
        end = next;
      }
    } catch (error) {
      // The good batches go first. The next read starts at the damage and reports it.
      if (end === from || !hasCode(error, 'CORRUPT_DATA')) throw error;
    }
    return end;
  }

  remove(): Promise<void> {
    return finishAll(this.#allFiles().map((file) => file.remove()));
  }

  /** Before the whole folder is removed. */
  retire(): Promise<void> {
    return finishAll(this.#allFiles().map((file) => file.retire()));
  }

  async #resetIndexes(): Promise<void> {
    if (this.#indexes) await Promise.all([this.#indexes.offsets.reset(), this.#indexes.times.reset()]);
  }

  #allFiles(): CachedFile[] {
    return [this.file, ...this.indexFiles, this.aborts.file];
  }

  #abortFile(summary: AbortSummary | undefined): AbortFile {
    return new AbortFile(this.#files, `${this.#stem}.aborted`, this.baseOffset, summary);
  }

  #headers({ offset, position }: LogPoint): AsyncGenerator<PlacedBatch> {
    const from = { offset, position: position - this.start.position };
    return this.file.headers(from, this.writtenBytes, WALK_WINDOW_BYTES);
  }

  #startOf(batch: PlacedBatch | undefined): LogPoint {
    if (!batch) return this.start;
    return {
      offset: batch.header.baseOffset,
      position: this.start.position + batch.position,
      generation: this.generation,
    };
  }

  #openIndexes(): { offsets: SparseIndex; times: SparseIndex } {
    const index = (extension: string, keyOf: KeyOf) =>
      new SparseIndex(
        new IndexFile(this.#files, this.#stem + extension),
        this,
        keyOf,
        this.#files.context.logger,
      );
    this.#indexes ??= {
      offsets: index('.index', (header) => header.baseOffset),
      times: index('.timeindex', (_, maxTimestampBefore) => maxTimestampBefore),
    };
    return this.#indexes;
  }
}
