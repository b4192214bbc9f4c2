import type { StorageContext } from '../context.js';

/**
 * Aligned memory that commits are built in. Tails point into it too, so a batch is copied once on its way to both the
 * journal and its segment. It returns to the pool when the last of them lets go.
 */
export class Chunk {
  readonly bytes: Buffer;
  readonly #onFree: (chunk: Chunk) => void;
  #holders = 0;

  constructor(bytes: Buffer, onFree: (chunk: Chunk) => void) {
    this.bytes = bytes;
    this.#onFree = onFree;
  }

  hold(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) this.#onFree(this);
  }
}

export class ChunkPool {
  readonly #context: StorageContext;
  readonly #onRoom: () => void;
  readonly #free: Chunk[] = [];
  #usedBytes = 0;

  constructor(context: StorageContext, onRoom: () => void) {
    this.#context = context;
    this.#onRoom = onRoom;
  }

  /** A batch larger than a chunk gets one of its own, so the last one taken can go over the limit. */
  get hasRoom(): boolean {
    return this.#usedBytes < this.#context.limits.bufferBytes;
  }

  get usedShare(): number {
    return this.#usedBytes / this.#context.limits.bufferBytes;
  }

  /** Tails should be written out now, however small, so that producers need not wait. */
  get isShort(): boolean {
    return this.#usedBytes >= this.#context.limits.bufferBytes * 0.75;
  }

  /** The caller holds the chunk. */
  take(minimumBytes: number): Chunk {
    const { disk, limits } = this.#context;
    const sizeBytes = Math.max(minimumBytes, limits.chunkBytes);
    const reused = sizeBytes === limits.chunkBytes ? this.#free.pop() : undefined;
    this.#usedBytes += sizeBytes;
    return (reused ?? new Chunk(disk.allocateAligned(sizeBytes), this.#giveBack)).hold();
  }

  readonly #giveBack = (chunk: Chunk): void => {
    this.#usedBytes -= chunk.bytes.length;
    if (chunk.bytes.length === this.#context.limits.chunkBytes) this.#free.push(chunk);
    this.#onRoom();
  };
}
