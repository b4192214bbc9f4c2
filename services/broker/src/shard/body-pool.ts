/** Node cuts anything smaller from a shared block. */
const MIN_POOLED_BYTES = 4 * 1024;
/** Enough for one body of each size up to 32 MiB. */
const MAX_FREE_BYTES = 64 * 2 ** 20;

/** Memory for requests and for copies of batches, reused because fresh memory costs a page fault for every 4 KiB. */
export class BodyPool {
  /** By size, each a power of two. */
  readonly #free = new Map<number, ArrayBufferLike[]>();
  #freeBytes = 0;

  readonly take = (sizeBytes: number): Buffer => {
    if (sizeBytes < MIN_POOLED_BYTES) return Buffer.allocUnsafe(sizeBytes);
    const classBytes = 2 ** Math.ceil(Math.log2(sizeBytes));
    const reused = this.#free.get(classBytes)?.pop();
    if (reused) this.#freeBytes -= classBytes;
    return Buffer.from(reused ?? Buffer.allocUnsafeSlow(classBytes).buffer, 0, sizeBytes);
  };

  /** Nothing may point into the body afterwards. */
  give(body: Buffer): void {
    const classBytes = body.buffer.byteLength;
    if (body.length < MIN_POOLED_BYTES || this.#freeBytes + classBytes > MAX_FREE_BYTES) return;
    const free = this.#free.get(classBytes) ?? [];
    free.push(body.buffer);
    this.#free.set(classBytes, free);
    this.#freeBytes += classBytes;
  }
}
