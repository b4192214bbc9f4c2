import type { TailraceError } from '@tailrace/errors';
import type { EpochStart } from '@tailrace/records/header';
import { BodyReader, BodyWriter } from './body.js';

/** The producer's batches from this offset to its next marker are aborted. */
export interface AbortedTransaction {
  readonly producerId: number;
  readonly firstOffset: number;
}

/**
 * What one stream gets in a deliver frame: a run of whole batches, or an error. A batch's CRC covers neither its base
 * offset nor its leader epoch, so the entry says what they must be.
 */
export interface DeliverEntry {
  readonly streamId: number;
  /** Ends the stream. The entry then has no batches, and the offsets that the broker does not know are -1. */
  readonly error: TailraceError | undefined;
  /** The first offset that the partition still holds. */
  readonly startOffset: number;
  readonly highWatermark: number;
  /** Where this stream's reads stop for now: the last stable offset, or the high watermark if it reads uncommitted. */
  readonly readableEnd: number;
  /** Where the first batch starts. In a stream's first entry this can be before the offset asked for. */
  readonly baseOffset: number;
  /** Where the last batch ends, and the stream's next entry starts. */
  readonly endOffset: number;
  /** The epochs that cover the run, oldest first. */
  readonly epochs: readonly EpochStart[];
  /** Those that overlap the run, in order of first offset. None for a stream that reads uncommitted. */
  readonly aborted: readonly AbortedTransaction[];
  readonly sizeBytes: number;
}

export interface Delivery extends DeliverEntry {
  readonly batches: Buffer;
}

/**
 * The first part of a deliver frame; each entry's batches follow it, in order.
 *
 *   list of: uint32 stream id, error, int64 start offset, int64 high watermark, int64 readable end, int64 base offset,
 *            int64 end offset, list of (int32 epoch, int64 start offset),
 *            list of (int64 producer id, int64 first offset), uint32 size of the batches
 */
export function encodeDeliverTable(entries: readonly DeliverEntry[]): Buffer {
  const writer = new BodyWriter(4 + entries.length * 72);
  writer.list(entries, (entry) => {
    writer.uint32(entry.streamId);
    writer.error(entry.error);
    writer.int64(entry.startOffset);
    writer.int64(entry.highWatermark);
    writer.int64(entry.readableEnd);
    writer.int64(entry.baseOffset);
    writer.int64(entry.endOffset);
    writer.list(entry.epochs, ({ epoch, startOffset }) => {
      writer.int32(epoch);
      writer.int64(startOffset);
    });
    writer.list(entry.aborted, ({ producerId, firstOffset }) => {
      writer.int64(producerId);
      writer.int64(firstOffset);
    });
    writer.uint32(entry.sizeBytes);
  });
  return writer.finish();
}

/** The batches are views of `body`. */
export function decodeDeliver(body: Buffer): Delivery[] {
  const reader = new BodyReader(body);
  const deliveries = reader.list(() => ({
    streamId: reader.uint32(),
    error: reader.error(),
    startOffset: reader.int64(),
    highWatermark: reader.int64(),
    readableEnd: reader.int64(),
    baseOffset: reader.int64(),
    endOffset: reader.int64(),
    epochs: reader.list(() => ({ epoch: reader.int32(), startOffset: reader.int64() })),
    aborted: reader.list(() => ({ producerId: reader.int64(), firstOffset: reader.int64() })),
    sizeBytes: reader.uint32(),
    batches: body,
  }));
  for (const delivery of deliveries) delivery.batches = reader.bytes(delivery.sizeBytes);
  reader.expectEnd();
  return deliveries;
}
