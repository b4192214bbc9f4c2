import { hasCode, messageOf } from '@tailrace/errors';
import { BLOCK_BYTES, type DiskFile } from '@tailrace/platform';
import {
  BATCH_HEADER_BYTES,
  BATCH_MAGIC,
  BatchField,
  type BatchHeader,
  type EpochStart,
  MAX_BATCH_BYTES,
  readBatchHeader,
  readInt64,
  readIntactHeader,
} from '@tailrace/records';
import { partitionPoint } from './log-point.js';
import type { PlacedBatch } from './segment-file.js';

const WINDOW_BYTES = 128 * 1024;

/** A boundary between batches in one file. */
export interface FilePoint {
  readonly offset: number;
  readonly position: number;
}

/** What a part of a segment's file ought to hold. */
export interface Extent {
  readonly start: FilePoint;
  readonly end: FilePoint;
  /** Undefined where they are not known, so that any will do. */
  readonly epochs: readonly EpochStart[] | undefined;
}

export interface SoundBatch extends PlacedBatch {
  readonly bytes: Buffer;
}

/** All that lies between two sound batches. */
export interface Gap {
  readonly start: FilePoint;
  readonly end: FilePoint;
  /** What is wrong with its first batch. */
  readonly problem: string;
}

/** Gives exactly that many bytes, in memory that is not used again. */
export type ReadBytes = (position: number, lengthBytes: number) => Promise<Buffer>;

/** Fills `target`, with zeros for each block that the disk cannot read and for whatever the file lacks. */
export async function readOrZeros(file: DiskFile, target: Buffer, position: number): Promise<void> {
  try {
    target.fill(0, await file.read(target, position));
  } catch (error) {
    if (!hasCode(error, 'EIO')) throw error;
    target.fill(0);
    if (target.length <= BLOCK_BYTES) return;
    for (let at = 0; at < target.length; at += BLOCK_BYTES)
      await readOrZeros(file, target.subarray(at, at + BLOCK_BYTES), position + at);
  }
}

export function epochAt(epochs: readonly EpochStart[], offset: number): number | undefined {
  return epochs[partitionPoint(epochs.length, (i) => (epochs[i] as EpochStart).startOffset <= offset) - 1]
    ?.epoch;
}

/** Why these bytes are not the batch that starts at this offset of the extent, if they are not. */
export function faultOf(batch: Buffer, offset: number, { end, epochs }: Extent): string | undefined {
  let header: BatchHeader;
  try {
    header = readIntactHeader(batch);
  } catch (error) {
    return messageOf(error);
  }
  const { baseOffset, endOffset, leaderEpoch } = header;
  if (baseOffset !== offset) return `it claims to start at offset ${baseOffset}`;
  if (endOffset <= offset || endOffset > end.offset) return `it claims to end at offset ${endOffset}`;
  const isWrongEpoch = epochs && leaderEpoch !== epochAt(epochs, offset);
  return isWrongEpoch ? `it claims the wrong leader epoch, ${leaderEpoch}` : undefined;
}

/** Checks every batch of an extent, and finds its way again after damage. It holds one window, or one larger batch. */
export class SegmentScan {
  readonly #read: ReadBytes;
  readonly #extent: Extent;
  #window: Buffer = Buffer.alloc(0);
  #windowPosition = 0;

  constructor(read: ReadBytes, extent: Extent) {
    this.#read = read;
    this.#extent = extent;
  }

  /** Runs of sound batches, and the gaps between them. Together they cover the extent. */
  async *[Symbol.asyncIterator](): AsyncGenerator<SoundBatch[] | Gap> {
    const { start, end } = this.#extent;
    for (let point = start; point.position < end.position; ) {
      await this.#loadBatch(point.position);
      const batches: SoundBatch[] = [];
      let batch = this.#batchAt(point);
      for (; typeof batch !== 'string'; batch = this.#batchAt(point)) {
        batches.push(batch);
        point = { offset: batch.header.endOffset, position: point.position + batch.bytes.length };
      }
      // After a run, the window may only have ended.
      if (batches.length > 0) yield batches;
      else {
        const gap = { start: point, end: await this.#nextSound(point), problem: batch };
        point = gap.end;
        yield gap;
      }
    }
  }

  /** The batch, or why the window holds none there. */
  #batchAt({ offset, position }: FilePoint): SoundBatch | string {
    const header = this.#headerAt(position);
    if (!header) return 'its header is cut short';
    if (header.magic !== BATCH_MAGIC) return 'it has no valid header';
    const at = position - this.#windowPosition;
    if (header.sizeBytes < BATCH_HEADER_BYTES || at + header.sizeBytes > this.#window.length)
      return `its length of ${header.sizeBytes} bytes does not fit`;
    const bytes = this.#window.subarray(at, at + header.sizeBytes);
    return faultOf(bytes, offset, this.#extent) ?? { position, header, bytes };
  }

  async #nextSound(damaged: FilePoint): Promise<FilePoint> {
    const { end } = this.#extent;
    // A record's value can be a batch itself, so a search is only for when the header has no way to show.
    const header = this.#headerAt(damaged.position);
    if (header && header.sizeBytes >= BATCH_HEADER_BYTES && header.endOffset > header.baseOffset) {
      const offset = damaged.offset + header.endOffset - header.baseOffset;
      const next = { offset, position: damaged.position + header.sizeBytes };
      if ((next.position === end.position && offset === end.offset) || (await this.#isSound(next)))
        return next;
    }
    for (let position = damaged.position + 1; position + BATCH_HEADER_BYTES <= end.position; ) {
      await this.#load(position, BATCH_HEADER_BYTES);
      const found = this.#search(position, damaged.offset);
      if (found.offset >= 0 && (await this.#isSound(found))) return found;
      position = found.position + 1;
    }
    return end;
  }

  /** The first place that could start a batch from `minOffset` on. With none, the window's last place and offset -1. */
  #search(position: number, minOffset: number): FilePoint {
    const window = this.#window;
    const last = window.length - BATCH_HEADER_BYTES;
    for (let at = position - this.#windowPosition; at <= last; at++) {
      if (window[at + BatchField.magic] !== BATCH_MAGIC) continue;
      const offset = readInt64(window, at);
      if (offset >= minOffset && offset < this.#extent.end.offset)
        return { offset, position: this.#windowPosition + at };
    }
    return { offset: -1, position: this.#windowPosition + last };
  }

  async #isSound(point: FilePoint): Promise<boolean> {
    await this.#loadBatch(point.position);
    return typeof this.#batchAt(point) !== 'string';
  }

  #headerAt(position: number): BatchHeader | undefined {
    const at = position - this.#windowPosition;
    const fits = at >= 0 && at + BATCH_HEADER_BYTES <= this.#window.length;
    return fits ? readBatchHeader(this.#window, at) : undefined;
  }

  async #loadBatch(position: number): Promise<void> {
    await this.#load(position, BATCH_HEADER_BYTES);
    const header = this.#headerAt(position);
    if (header?.magic === BATCH_MAGIC && header.sizeBytes <= MAX_BATCH_BYTES)
      await this.#load(position, header.sizeBytes);
  }

  /** Does nothing for a range that passes the extent's end. */
  async #load(position: number, lengthBytes: number): Promise<void> {
    const leftBytes = this.#extent.end.position - position;
    const at = position - this.#windowPosition;
    if (lengthBytes > leftBytes || (at >= 0 && at + lengthBytes <= this.#window.length)) return;
    const held = at >= 0 ? this.#window.subarray(at) : Buffer.alloc(0);
    const moreBytes = Math.min(Math.max(lengthBytes, WINDOW_BYTES), leftBytes) - held.length;
    const more = await this.#read(position + held.length, moreBytes);
    this.#window = held.length > 0 ? Buffer.concat([held, more]) : more;
    this.#windowPosition = position;
  }
}

export function describeGap(path: string, { start, end, problem }: Gap): string {
  const offsets = end.offset > start.offset ? `offsets ${start.offset} to ${end.offset - 1}` : 'no offsets';
  return `${path} is damaged from byte ${start.position} to ${end.position} (${offsets}): ${problem}.`;
}
