/** A smaller frame costs little to collect. Blocks are multiples of this, so that frames of about one size share them. */
const STEP_BYTES = 64 * 1024;

/**
 * Memory for deliver frames. Records of a compressed batch are views of its decompressed copy, so its frame can be used
 * again. That spares page faults, and the full garbage collection that every 64 MiB of new buffers can cost.
 */
export class FramePool {
  readonly #maxFreeBytes: number;
  /** Oldest first. */
  readonly #free: ArrayBufferLike[] = [];
  #freeBytes = 0;
  /** Blocks that may come back, and their views that are still to be released. */
  readonly #lent = new WeakMap<ArrayBufferLike, Set<Buffer>>();

  constructor(maxFreeBytes: number) {
    this.#maxFreeBytes = maxFreeBytes;
  }

  readonly take = (sizeBytes: number): Buffer => {
    if (sizeBytes < STEP_BYTES) return Buffer.allocUnsafe(sizeBytes);
    const index = this.#free.findLastIndex(
      ({ byteLength }) => sizeBytes <= byteLength && byteLength <= 2 * sizeBytes,
    );
    const block =
      index >= 0
        ? this.#remove(index)
        : Buffer.allocUnsafeSlow(Math.ceil(sizeBytes / STEP_BYTES) * STEP_BYTES).buffer;
    return Buffer.from(block, 0, sizeBytes);
  };

  /** The body, which came from `take`, is used again once all these views of it are released, unless `keep` comes first. */
  lend(body: Buffer, views: readonly Buffer[]): void {
    if (body.length >= STEP_BYTES) this.#lent.set(body.buffer, new Set(views));
  }

  /** Leaves the frame that holds this view to the garbage collector. */
  keep(view: Buffer): void {
    this.#lent.delete(view.buffer);
  }

  release(view: Buffer): void {
    const block = view.buffer;
    const views = this.#lent.get(block);
    if (!views?.delete(view) || views.size > 0) return;
    this.#lent.delete(block);
    this.#free.push(block);
    this.#freeBytes += block.byteLength;
    while (this.#freeBytes > this.#maxFreeBytes) this.#remove(0);
  }

  #remove(index: number): ArrayBufferLike {
    const [block] = this.#free.splice(index, 1) as [ArrayBufferLike];
    this.#freeBytes -= block.byteLength;
    return block;
  }
}
