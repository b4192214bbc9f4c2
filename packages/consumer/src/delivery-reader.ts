import { hasCode, messageOf } from '@tailrace/errors';
import { type AbortedTransaction, type Delivery, violation } from '@tailrace/protocol';
import { BatchReader, BatchRun, type PartitionRecord } from '@tailrace/records';
import type { Cursor } from './assigned-topic.js';
import { CorruptDataError } from './errors.js';
import { HiddenBatches, isOfTransaction } from './hidden-batches.js';

type Place = Pick<Cursor, 'topic' | 'partition' | 'offset' | 'lastEpoch'>;

/** About what its object takes, so that a flood of empty headers fills a batch too. */
const HEADER_OVERHEAD_BYTES = 40;

/** A batch being filled for the application. It is full at either limit. */
export interface Harvest {
  readonly records: PartitionRecord[];
  readonly maxRecords: number;
  /** Decompressed keys, values and headers. The record that uses up the last of it still goes in. */
  roomBytes: number;
}

export function isFull({ records, maxRecords, roomBytes }: Harvest): boolean {
  return records.length >= maxRecords || roomBytes <= 0;
}

/** Turns one delivery into records, checking and decompressing each stored batch only when it gets to it. */
export class DeliveryReader {
  /** Whether records may be views of the delivery's own bytes, which even a compressed batch can hold plain. */
  hasSharedMemory = false;
  readonly #cursor: Place;
  readonly #run: BatchRun;
  readonly #endOffset: number;
  readonly #aborted: readonly AbortedTransaction[];
  #hidden: HiddenBatches | undefined;
  #batch: BatchReader | undefined;
  /** Kept when its codec could not be loaded, so that a later call does not skip it. */
  #unopened: Buffer | undefined;

  /** `expectedOffset` is where the stream's last delivery ended, if there was one. */
  constructor(cursor: Place, delivery: Delivery, expectedOffset: number | undefined) {
    const { baseOffset, endOffset } = delivery;
    const followsOn =
      expectedOffset === undefined ? baseOffset <= cursor.offset : baseOffset === expectedOffset;
    if (!followsOn || endOffset <= cursor.offset) {
      throw violation(
        `it sent offsets ${baseOffset} to ${endOffset} of ${cursor.topic}/${cursor.partition} ` +
          `when ${cursor.offset} was next`,
      );
    }
    this.#cursor = cursor;
    this.#run = new BatchRun(delivery.batches, delivery);
    this.#endOffset = endOffset;
    this.#aborted = delivery.aborted;
  }

  get isDone(): boolean {
    return this.#cursor.offset >= this.#endOffset;
  }

  /**
   * Adds records below `stopOffset` until the harvest is full, and moves the cursor past them and past what is hidden.
   * That holds too when it throws `CorruptDataError`.
   */
  readInto(harvest: Harvest, stopOffset: number): void {
    const cursor = this.#cursor;
    try {
      while (cursor.offset < stopOffset && !isFull(harvest)) {
        if (!this.#batch) {
          this.#unopened ??= this.#run.next();
          if (!this.#unopened) return;
          if (isOfTransaction(this.#unopened) && this.#passIfHidden(this.#unopened)) {
            this.#unopened = undefined;
            continue;
          }
          this.#batch = new BatchReader(this.#unopened, cursor.topic, cursor.partition);
          this.hasSharedMemory ||= this.#batch.plain.buffer === this.#unopened.buffer;
          this.#unopened = undefined;
        }
        const { leaderEpoch } = this.#batch.header;
        const { offset } = cursor;
        try {
          this.#readBatch(this.#batch, harvest, stopOffset);
        } finally {
          if (cursor.offset > offset) cursor.lastEpoch = { min: leaderEpoch, max: leaderEpoch };
        }
      }
    } catch (error) {
      if (!hasCode(error, 'CORRUPT_DATA')) throw error;
      const damage = `The stored batch at offset ${this.#run.offset} is damaged: ${messageOf((error as Error).cause)}.`;
      // Damage can make the broker start too early. Advice that does not move the cursor would loop forever.
      const after = this.#run.offsetAfterDamage;
      throw new CorruptDataError(cursor, damage, after > cursor.offset ? after : undefined, { cause: error });
    }
  }

  #passIfHidden(batch: Buffer): boolean {
    this.#hidden ??= new HiddenBatches(this.#aborted);
    const header = this.#hidden.match(batch);
    if (header && header.endOffset > this.#cursor.offset) {
      this.#cursor.offset = header.endOffset;
      this.#cursor.lastEpoch = { min: header.leaderEpoch, max: header.leaderEpoch };
    }
    return header !== undefined;
  }

  #readBatch(batch: BatchReader, harvest: Harvest, stopOffset: number): void {
    const cursor = this.#cursor;
    const { records, maxRecords } = harvest;
    for (let record = batch.next(); record; record = batch.next()) {
      // A read can start inside a batch.
      if (record.offset < cursor.offset) continue;
      records.push(record);
      cursor.offset = record.offset + 1;
      harvest.roomBytes -= sizeOf(record);
      if (records.length < maxRecords && harvest.roomBytes > 0 && cursor.offset < stopOffset) continue;
      // The stop lay in a hole that compaction left.
      if (record.offset >= stopOffset) {
        records.pop();
        cursor.offset = stopOffset;
      }
      return;
    }
    cursor.offset = Math.max(cursor.offset, batch.header.endOffset);
    this.#batch = undefined;
  }
}

export function sizeOf({ key, value, headers }: PartitionRecord): number {
  let sizeBytes = (key?.length ?? 0) + (value?.length ?? 0);
  if (headers.length === 0) return sizeBytes;
  for (const header of headers)
    sizeBytes += HEADER_OVERHEAD_BYTES + header.key.length + (header.value?.length ?? 0);
  return sizeBytes;
}
