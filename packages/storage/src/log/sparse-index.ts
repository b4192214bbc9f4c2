import { hasCode } from '@tailrace/errors';
import { BATCH_HEADER_BYTES, type BatchHeader, isMarker, readBatchHeader } from '@tailrace/records/header';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { isShortage } from '../faults.js';
import { fingerprintOf, type IndexEntry, type IndexFile } from './index-file.js';
import { partitionPoint } from './log-point.js';
import type { PlacedBatch, SegmentFile } from './segment-file.js';

export const INDEX_INTERVAL_BYTES = 4096;
/** Lower than any timestamp. */
export const NO_TIMESTAMP = Number.MIN_SAFE_INTEGER;

/** Entries are saved in groups. These bound their memory, and what must be scanned again after a crash. */
const MAX_UNSAVED_ENTRIES = 128;
const MAX_UNSAVED_SPAN_BYTES = 8 * 2 ** 20;
const SCAN_WINDOW_BYTES = 256 * 1024;

/** The key of a batch. Keys never decrease along a segment. */
export type KeyOf = (header: BatchHeader, maxTimestampBefore: number) => number;

/** The greatest timestamp of any record, with this batch. A marker's is the broker's time, and does not count. */
export function newestTimestamp(before: number, header: BatchHeader): number {
  return isMarker(header) ? before : Math.max(before, header.maxTimestamp);
}

export interface IndexedSegment {
  readonly file: SegmentFile;
  readonly baseOffset: number;
  readonly writtenBytes: number;
}

interface Found extends PlacedBatch {
  readonly index: number;
  readonly key: number;
}

/**
 * One of a segment's two indexes. It is only a hint: an entry is used once the batch that it points at has confirmed
 * it, and entries that are missing or damaged are made again from the segment.
 */
export class SparseIndex {
  readonly file: IndexFile;
  readonly #segment: IndexedSegment;
  readonly #keyOf: KeyOf;
  readonly #logger: Logger;
  readonly #inTurn = pLimit(1);
  #savedCount = 0;
  #unsaved: IndexEntry[] = [];
  /** Entries below this position have yet to be found in the file or made again. */
  #unknownBelow: number;

  constructor(file: IndexFile, segment: IndexedSegment, keyOf: KeyOf, logger: Logger) {
    this.file = file;
    this.#segment = segment;
    this.#keyOf = keyOf;
    this.#logger = logger;
    this.#unknownBelow = segment.writtenBytes;
  }

  /** Notes a batch that has just been written. */
  add({ position, header }: PlacedBatch, maxTimestampBefore: number): void {
    this.#unsaved.push(this.#entryFor(position, header, maxTimestampBefore));
    const spanBytes = position - (this.#unsaved[0] as IndexEntry).position;
    const due = this.#unsaved.length >= MAX_UNSAVED_ENTRIES || spanBytes >= MAX_UNSAVED_SPAN_BYTES;
    if (due && this.#inTurn.activeCount + this.#inTurn.pendingCount === 0) void this.save();
  }

  /** Never fails: an index that cannot be written is made again later. */
  async save(): Promise<void> {
    if (this.#unsaved.length === 0) return;
    try {
      await this.#inTurn(() => this.#save());
    } catch (error) {
      if (hasCode(error, 'OFFSET_LOST', 'UNAVAILABLE')) return;
      this.#logger.warn({ err: error }, `Could not update ${this.file.path}.`);
    }
  }

  /** The last indexed batch whose entry passes `holds`, given that the entries which pass come first. */
  last(holds: (entry: IndexEntry) => boolean): Promise<PlacedBatch | undefined> {
    return this.#inTurn(async () => {
      for (let repaired = false; ; repaired = true) {
        await this.#save();
        const { found, damagedIndex } = await this.#search(this.#savedCount, holds);
        if (damagedIndex === undefined || repaired) return found;
        this.#logger.warn(`${this.file.path} is damaged, and is being rebuilt from its segment.`);
        this.#unknownBelow = this.#unsaved[0]?.position ?? this.#segment.writtenBytes;
        await this.#catchUp(damagedIndex);
      }
    });
  }

  /** Follows a change of the segment's written size other than by `add`, before anything more is written to it. */
  reset(): Promise<void> {
    return this.#inTurn(() => {
      this.#unsaved = [];
      this.#unknownBelow = this.#segment.writtenBytes;
      this.#savedCount = 0;
    });
  }

  async #save(): Promise<void> {
    try {
      if (this.#unknownBelow > 0) await this.#catchUp(await this.file.storedCount());
      const entries = [...this.#unsaved];
      if (entries.length === 0) return;
      await this.file.writeEntries(this.#savedCount, entries);
      this.#savedCount += entries.length;
      this.#unsaved = this.#unsaved.slice(entries.length);
    } catch (error) {
      // Reads go on when the disk is full. They walk further, from the last entry that was saved.
      if (!isShortage(error)) throw error;
    }
  }

  /** Keeps what is sound of the file's first `count` entries, and scans the segment for the rest. */
  async #catchUp(count: number): Promise<void> {
    const end = this.#unknownBelow;
    const { found } = await this.#search(count, (entry) => entry.position < end);
    const from = {
      position: found?.position ?? 0,
      offset: found?.header.baseOffset ?? this.#segment.baseOffset,
    };
    // Only the time index uses this, and there the key is that very maximum.
    let maxTimestamp = found?.key ?? NO_TIMESTAMP;
    let indexedPosition = from.position;
    const entries: IndexEntry[] = [];
    try {
      for await (const { position, header } of this.#segment.file.headers(from, end, SCAN_WINDOW_BYTES)) {
        if (position - indexedPosition >= INDEX_INTERVAL_BYTES) {
          entries.push(this.#entryFor(position, header, maxTimestamp));
          indexedPosition = position;
        }
        maxTimestamp = newestTimestamp(maxTimestamp, header);
      }
    } catch (error) {
      if (!hasCode(error, 'CORRUPT_DATA')) throw error;
      this.#logger.error({ err: error }, `${this.file.path} cannot cover its whole segment.`);
    }
    this.#savedCount = found ? found.index + 1 : 0;
    this.#unsaved = entries.concat(this.#unsaved);
    this.#unknownBelow = 0;
  }

  async #search(
    count: number,
    holds: (entry: IndexEntry) => boolean,
  ): Promise<{ found: Found | undefined; damagedIndex: number | undefined }> {
    let damagedIndex: number | undefined;
    for (let below = count; below > 0; ) {
      const { index, entry } = await this.file.withEntries(count, (entryAt) => {
        const index =
          partitionPoint(below, (probe) => {
            const entry = entryAt(probe);
            if (!entry) damagedIndex = probe;
            return entry !== undefined && holds(entry);
          }) - 1;
        return { index, entry: index < 0 ? undefined : entryAt(index) };
      });
      if (!entry) break;
      const header = await this.#confirm(entry);
      if (header) return { found: { index, key: entry.key, position: entry.position, header }, damagedIndex };
      below = index;
    }
    return { found: undefined, damagedIndex };
  }

  async #confirm({ key, position, fingerprint }: IndexEntry): Promise<BatchHeader | undefined> {
    if (position + BATCH_HEADER_BYTES > this.#segment.writtenBytes) return undefined;
    const header = readBatchHeader(await this.#segment.file.bytesAt(position, BATCH_HEADER_BYTES));
    return fingerprintOf(header) === fingerprint && this.#keyOf(header, key) === key ? header : undefined;
  }

  #entryFor(position: number, header: BatchHeader, maxTimestampBefore: number): IndexEntry {
    return { key: this.#keyOf(header, maxTimestampBefore), position, fingerprint: fingerprintOf(header) };
  }
}
