import { dirname } from 'node:path';
import { hasCode, messageOf } from '@tailrace/errors';
import { mustSync } from '@tailrace/platform';
import { crc32c, readInt64, writeInt64 } from '@tailrace/records';
import { corrupt } from '../faults.js';
import { CachedFile, type FileCache } from '../file-cache.js';
import { FORMAT_VERSIONS } from '../format-versions.js';
import { partitionPoint } from './log-point.js';

/**
 * An `.aborted` file is entries back to back, in the order of their markers. Each is, big-endian:
 *
 *    0  uint32  CRC-32C of the rest
 *    4  uint32  format version
 *    8  int64   producer id
 *   16  int64   first offset
 *   24  int64   marker's offset
 *   32  int64   stable offset
 *
 * The checkpoint says how many there are. Anything after those is from a checkpoint that did not finish.
 */
const ENTRY_BYTES = 40;
const ENTRIES_PER_READ = 256;

/** The producer's batches from `firstOffset` to its marker are aborted. */
export interface Abort {
  readonly producerId: number;
  readonly firstOffset: number;
  readonly markerOffset: number;
  /** No transaction with a later marker begins before this. */
  readonly stableOffset: number;
}

/** What a checkpoint records. It lets most look-ups pass over the file. */
export interface AbortSummary {
  readonly count: number;
  readonly lowestFirstOffset: number;
  readonly lastMarkerOffset: number;
  readonly lastStableOffset: number;
}

/** Finds the aborts in a range of the log from its batches. */
export type AbortScan = (startOffset: number, endOffset: number) => Promise<Abort[]>;

/** Stands in for a file's first `count` entries. It lacks the transactions that have no batch left. */
interface Rebuilt {
  readonly count: number;
  readonly aborts: readonly Abort[];
}

const NOT_REBUILT: Rebuilt = { count: 0, aborts: [] };

/** The aborted transactions whose markers one segment holds. Those markers have committed, so it is never cut. */
export class AbortFile {
  readonly file: CachedFile;
  /** Undefined while there are none. */
  summary: AbortSummary | undefined;
  readonly #files: FileCache;
  readonly #baseOffset: number;
  #savedCount: number;
  #lastSavedMarkerOffset: number;
  /** Until a checkpoint. Replay finds them again. */
  readonly #unsaved: Abort[] = [];
  /** Never written: its entries may be in other places, and a crash could leave a mix that passes every checksum. */
  #rebuilt = NOT_REBUILT;
  #rebuilding: Promise<void> | undefined;

  constructor(files: FileCache, path: string, baseOffset: number, summary: AbortSummary | undefined) {
    this.file = new CachedFile(files, path);
    this.summary = summary;
    this.#files = files;
    this.#baseOffset = baseOffset;
    this.#savedCount = summary?.count ?? 0;
    this.#lastSavedMarkerOffset = summary?.lastMarkerOffset ?? -1;
  }

  get isSaved(): boolean {
    return this.#unsaved.length === 0;
  }

  add(abort: Abort): void {
    this.#unsaved.push(abort);
    this.summary = {
      count: this.#count,
      lowestFirstOffset: Math.min(abort.firstOffset, this.summary?.lowestFirstOffset ?? Infinity),
      lastMarkerOffset: abort.markerOffset,
      lastStableOffset: abort.stableOffset,
    };
  }

  /** Makes all that has been added durable. The folder exists, and one call runs at a time. */
  async save(): Promise<void> {
    const count = this.#unsaved.length;
    const { lastMarkerOffset } = this.summary as AbortSummary;
    const bytes = Buffer.allocUnsafe(count * ENTRY_BYTES);
    for (const [index, abort] of this.#unsaved.entries()) encode(abort, entryAt(bytes, index));
    const folder = dirname(this.file.path);
    try {
      await this.file.write([bytes], this.#savedCount * ENTRY_BYTES);
      await this.file.sync();
      if (this.#savedCount === 0)
        await this.#files.syncs(() => mustSync(folder, this.#files.context.disk.syncFolder(folder)));
    } catch (error) {
      if (this.file.isRemoved) return;
      throw error;
    }
    this.#savedCount += count;
    this.#lastSavedMarkerOffset = lastMarkerOffset;
    this.#unsaved.splice(0, count);
  }

  /**
   * Those with a marker from `startOffset` on that begin before `endOffset`. Throws `CORRUPT_DATA` if both this file and
   * the log are damaged.
   */
  async overlapping(startOffset: number, endOffset: number, scan: AbortScan): Promise<Abort[]> {
    for (;;) {
      const rebuilt = this.#rebuilt;
      try {
        return await this.#search(startOffset, endOffset, rebuilt);
      } catch (error) {
        if (!hasCode(error, 'CORRUPT_DATA')) throw error;
        if (rebuilt !== this.#rebuilt) continue;
        this.#rebuilding ??= this.#rebuild(scan, error).finally(() => {
          this.#rebuilding = undefined;
        });
        await this.#rebuilding;
      }
    }
  }

  /** Where the first saved entry that is damaged or missing starts. */
  async findDamage(): Promise<number | undefined> {
    if (this.#savedCount > 0 && (await this.file.sizeOnDisk()) === undefined) return 0;
    for (let index = 0, count = ENTRIES_PER_READ; index < this.#savedCount; ) {
      try {
        index += (await this.#read(index, count)).length;
      } catch (error) {
        if (!hasCode(error, 'CORRUPT_DATA', 'EIO')) throw error;
        if (count === 1) return index * ENTRY_BYTES;
        count = 1;
      }
    }
    return undefined;
  }

  /** What the log says that the saved entries are. */
  async rescan(scan: AbortScan): Promise<Abort[]> {
    const { lowestFirstOffset, lastStableOffset } = this.summary as AbortSummary;
    // From the stable offset too, since an entry's own depends on transactions that end later.
    const aborts = await scan(Math.min(lowestFirstOffset, lastStableOffset), this.#lastSavedMarkerOffset + 1);
    return aborts.filter(({ markerOffset }) => markerOffset >= this.#baseOffset);
  }

  async #rebuild(scan: AbortScan, damage: unknown): Promise<void> {
    const count = this.#savedCount;
    this.#rebuilt = { count, aborts: await this.rescan(scan) };
    this.#files.context.logger.warn(`${messageOf(damage)} Its entries were found again in the log.`);
  }

  async #search(startOffset: number, endOffset: number, rebuilt: Rebuilt): Promise<Abort[]> {
    const found: Abort[] = [];
    for await (const aborts of this.#entriesNear(startOffset, rebuilt)) {
      for (const abort of aborts) {
        if (abort.markerOffset >= startOffset && abort.firstOffset < endOffset) found.push(abort);
        if (abort.stableOffset >= endOffset) return found;
      }
    }
    return found;
  }

  async *#entriesNear(offset: number, { count, aborts }: Rebuilt): AsyncGenerator<Abort[]> {
    const first = partitionPoint(aborts.length, (index) => (aborts[index] as Abort).markerOffset < offset);
    for (let index = first; index < aborts.length; index += ENTRIES_PER_READ)
      yield aborts.slice(index, index + ENTRIES_PER_READ);
    for (let index = await this.#indexNear(offset, count); index < this.#count; ) {
      const read = await this.#read(index, ENTRIES_PER_READ);
      yield read;
      index += read.length;
    }
  }

  get #count(): number {
    return this.#savedCount + this.#unsaved.length;
  }

  /** Of an entry that is at most one read before the first with a marker from `offset` on. */
  async #indexNear(offset: number, lowestIndex: number): Promise<number> {
    let [low, high] = [lowestIndex, this.#count];
    // A reader near the log's end needs nothing from the disk.
    if (this.#lastSavedMarkerOffset < offset) low = this.#savedCount;
    while (high - low > ENTRIES_PER_READ) {
      const middle = (low + high) >>> 1;
      const [abort] = (await this.#read(middle, 1)) as [Abort];
      if (abort.markerOffset < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** At least one. */
  async #read(index: number, maxCount: number): Promise<Abort[]> {
    const savedCount = this.#savedCount;
    if (index >= savedCount) return this.#unsaved.slice(index - savedCount, index - savedCount + maxCount);
    const count = Math.min(maxCount, savedCount - index);
    // What a short file leaves as zeros fails its checksum.
    const bytes = Buffer.alloc(count * ENTRY_BYTES);
    await this.file.reading((file) => file.read(bytes, index * ENTRY_BYTES));
    return Array.from({ length: count }, (_, at) => this.#decode(entryAt(bytes, at)));
  }

  #decode(entry: Buffer): Abort {
    const markerOffset = readInt64(entry, 24);
    const isIntact =
      entry.readUInt32BE(0) === crc32c(entry.subarray(4)) && entry.readUInt32BE(4) === FORMAT_VERSIONS.aborts;
    const { lastMarkerOffset } = this.summary as AbortSummary;
    const [producerId, firstOffset, stableOffset] = [
      readInt64(entry, 8),
      readInt64(entry, 16),
      readInt64(entry, 32),
    ];
    const isInRange =
      markerOffset >= this.#baseOffset &&
      markerOffset <= lastMarkerOffset &&
      [producerId, firstOffset, stableOffset].every(Number.isSafeInteger);
    if (!isIntact || !isInRange) throw corrupt(`${this.file.path} is damaged or missing.`);
    return { producerId, firstOffset, markerOffset, stableOffset };
  }
}

function entryAt(bytes: Buffer, index: number): Buffer {
  return bytes.subarray(index * ENTRY_BYTES, (index + 1) * ENTRY_BYTES);
}

function encode({ producerId, firstOffset, markerOffset, stableOffset }: Abort, entry: Buffer): void {
  entry.writeUInt32BE(FORMAT_VERSIONS.aborts, 4);
  writeInt64(entry, 8, producerId);
  writeInt64(entry, 16, firstOffset);
  writeInt64(entry, 24, markerOffset);
  writeInt64(entry, 32, stableOffset);
  entry.writeUInt32BE(crc32c(entry.subarray(4)), 0);
}
