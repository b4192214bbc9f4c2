/** Node cuts anything smaller from a shared block. */
const MIN_POOLED_BYTES = 4 * 1024;
/** Enough for one body of each size up to 32 MiB. */
const MAX_FREE_BYTES = 64 * 2 ** 20;

/** The memory that a body of this size really takes. */
export function footprintOf(sizeBytes: number): number {
  const isPooled = sizeBytes >= MIN_POOLED_BYTES && sizeBytes <= MAX_FREE_BYTES;
  return isPooled ? 2 ** (32 - Math.clz32(sizeBytes - 1)) : sizeBytes;
}

/** Memory for requests and for copies of batches, reused because fresh memory costs a page fault for every 4 KiB. */
export class BodyPool {
  /** By size, each a power of two. */
  readonly #free = new Map<number, ArrayBufferLike[]>();
  #freeBytes = 0;
  #maxFreeBytes = MAX_FREE_BYTES;

  get freeBytes(): number {
    return this.#freeBytes;
  }

  readonly take = (sizeBytes: number): Buffer => {
    if (sizeBytes < MIN_POOLED_BYTES) return Buffer.allocUnsafe(sizeBytes);
    const classBytes = footprintOf(sizeBytes);
    const reused = this.#free.get(classBytes)?.pop();
    if (reused) this.#freeBytes -= classBytes;
    return Buffer.from(reused ?? Buffer.allocUnsafeSlow(classBytes).buffer, 0, sizeBytes);
  };

  /** Nothing may point into the body afterwards. */
  give(body: Buffer): void {
    const classBytes = body.buffer.byteLength;
    if (body.length < MIN_POOLED_BYTES || this.#freeBytes + classBytes > this.#maxFreeBytes) return;
    const free = this.#free.get(classBytes) ?? [];
    free.push(body.buffer);
    this.#free.set(classBytes, free);
    this.#freeBytes += classBytes;
  }

  /** Keeps no more than this much free memory, from now on. */
  fitInto(roomBytes: number): void {
    this.#maxFreeBytes = Math.max(0, Math.min(roomBytes, MAX_FREE_BYTES));
    if (this.#freeBytes <= this.#maxFreeBytes) return;
    for (const [classBytes, free] of this.#free) {
      while (this.#freeBytes > this.#maxFreeBytes && free.pop()) this.#freeBytes -= classBytes;
    }
  }
}
