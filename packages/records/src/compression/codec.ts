import { createRequire } from 'node:module';
import { messageOf, TailraceError } from '@tailrace/errors';

export interface Codec {
  /** The compressed form, in parts that the caller joins. */
  compress(plain: Buffer): Uint8Array[];
  /** The same, on the thread pool. `plain` must not change meanwhile. */
  compressInBackground(plain: Buffer): Promise<Uint8Array[]>;
  /** Less than this is compressed in about the time that a trip to the thread pool takes. */
  readonly minBackgroundBytes: number;
  /** Throws on bad input, and before it takes much more than `maxBytes` of memory. */
  decompress(compressed: Buffer, maxBytes: number): Buffer;
}

export const requireModule = createRequire(import.meta.url);

/**
 * Calls `load` on first use, so that a program pays only for the codecs that it meets. A failure, which a shortage of
 * descriptors can cause, is `UNAVAILABLE`: it says nothing about the batch.
 */
export function lazy<T>(load: () => T): () => T {
  let loaded: T | undefined;
  return () => {
    try {
      loaded ??= load();
      return loaded;
    } catch (cause) {
      const message = `A compression library could not be loaded: ${messageOf(cause)}`;
      throw new TailraceError('UNAVAILABLE', message, { cause });
    }
  };
}

/** zlib goes back to the thread pool for each chunk of output, so one chunk should hold it all. */
export function inOneChunk(plain: Buffer): { chunkSize: number } {
  return { chunkSize: plain.length + 1024 };
}

export function tooLarge(maxBytes: number): RangeError {
  return new RangeError(`it expands to more than ${maxBytes} bytes`);
}

export function joinBlocks(blocks: Buffer[]): Buffer {
  return blocks.length === 1 ? (blocks[0] as Buffer) : Buffer.concat(blocks);
}
