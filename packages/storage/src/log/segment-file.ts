import type { FileRange } from '@tailrace/platform';
import { BATCH_HEADER_BYTES, BATCH_MAGIC, type BatchHeader, readBatchHeader } from '@tailrace/records/header';
import { corrupt } from '../faults.js';
import { CachedFile } from '../file-cache.js';

export interface PlacedBatch {
  /** In the file. */
  readonly position: number;
  readonly header: BatchHeader;
}

/** A `.log` file: batches back to back, exactly as they are sent. */
export class SegmentFile extends CachedFile {
  async bytesAt(position: number, lengthBytes: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(lengthBytes);
    const count = await this.reading((file) => file.read(bytes, position));
    if (count < lengthBytes)
      throw corrupt(`${this.path} has been cut short, before byte ${position + lengthBytes}.`);
    return bytes;
  }

  /** A range that can be sent without waiting for the disk. The caller calls `release` when it has been. */
  async openRange(position: number, lengthBytes: number): Promise<FileRange> {
    await this.reading((file) => file.warm(position, lengthBytes));
    // Once a frame has begun, a short file could only be reported by closing the connection.
    await this.bytesAt(position + lengthBytes - 1, 1);
    return { file: await this.acquire(), position, lengthBytes };
  }

  /** The headers from a known boundary up to `endPosition`. It fails at one that does not follow from the last. */
  async *headers(
    from: { position: number; offset: number },
    endPosition: number,
    windowBytes: number,
  ): AsyncGenerator<PlacedBatch> {
    let { position, offset } = from;
    let window: Buffer = Buffer.alloc(0);
    let windowPosition = position;
    while (position < endPosition) {
      const leftBytes = endPosition - position;
      if (leftBytes < BATCH_HEADER_BYTES) throw this.#damaged(position, offset);
      if (position + BATCH_HEADER_BYTES > windowPosition + window.length) {
        window = await this.bytesAt(position, Math.min(windowBytes, leftBytes));
        windowPosition = position;
      }
      const header = readBatchHeader(window, position - windowPosition);
      const follows =
        header.magic === BATCH_MAGIC && header.baseOffset === offset && header.endOffset > offset;
      if (!follows || header.sizeBytes < BATCH_HEADER_BYTES || header.sizeBytes > leftBytes) {
        throw this.#damaged(position, offset);
      }
      yield { position, header };
      position += header.sizeBytes;
      offset = header.endOffset;
    }
  }

  #damaged(position: number, offset: number): Error {
    return corrupt(
      `The batch at offset ${offset} is damaged: ${this.path} has no valid header at byte ${position}.`,
    );
  }
}
