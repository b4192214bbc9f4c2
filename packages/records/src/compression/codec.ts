import { createRequire } from 'node:module';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';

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

/** Runs one of `node:zlib`'s decompressors within a bound. */
export function inflate(
  decompress: (compressed: Buffer, options: { maxOutputLength: number }) => Buffer,
  compressed: Buffer,
  maxBytes: number,
): Buffer {
  try {
    return decompress(compressed, { maxOutputLength: maxBytes });
  } catch (error) {
    throw hasCode(error, 'ERR_BUFFER_TOO_LARGE') ? tooLarge(maxBytes) : error;
  }
}

/** A block can take four bytes, and costs an object and a native call. Kafka's clients fill blocks of 32 KiB or more. */
const MAX_BLOCKS = 65_536;

export function addBlock(blocks: Buffer[], block: Buffer): void {
  if (blocks.push(block) > MAX_BLOCKS)
    throw new RangeError(`it has more than ${MAX_BLOCKS} compressed blocks`);
}

export function joinBlocks(blocks: Buffer[]): Buffer {
  return blocks.length === 1 ? (blocks[0] as Buffer) : Buffer.concat(blocks);
}
