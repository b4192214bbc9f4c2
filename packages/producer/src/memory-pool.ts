import { type Deferred, deferred } from '@tailrace/platform';

const MIN_BLOCK_BYTES = 512;
/** Each undelivered record may have a promise, which takes heap however few its bytes are. */
const FULL_RECORD_COUNT = 1_000_000;
export const MAX_RECORD_COUNT = 4_000_000;

/**
 * The memory of undelivered records, in blocks whose sizes are powers of two. A little over `bufferBytes` is kept for
 * reuse, since a busy producer hovers around full. Blocks beyond that come from the heap and go back to it, so records
 * that wait for room take the same path as any other and keep their order.
 */
export class MemoryPool {
  usedBytes = 0;
  /** Kept up to date by the batches. */
  recordCount = 0;

  readonly #bufferBytes: number;
  readonly #keptBytes: number;
  readonly #limitBytes: number;
  /** By the logarithm of their size. */
  readonly #free: Buffer[][] = Array.from({ length: 32 }, () => []);
  #freeBytes = 0;
  #room: Deferred<void> | undefined;

  constructor({ bufferBytes, overflowBytes }: { bufferBytes: number; overflowBytes: number }) {
    this.#bufferBytes = bufferBytes;
    this.#keptBytes = bufferBytes + Math.floor(bufferBytes / 8);
    this.#limitBytes = bufferBytes + overflowBytes;
  }

  /** Batches should not be kept back to grow. */
  get isNearlyFull(): boolean {
    return this.usedBytes >= this.#bufferBytes * 0.75;
  }

  /** Senders should wait. */
  get isFull(): boolean {
    return this.usedBytes >= this.#bufferBytes || this.recordCount >= FULL_RECORD_COUNT;
  }

  /** Further records must be refused. */
  get isExhausted(): boolean {
    return this.usedBytes >= this.#limitBytes || this.recordCount >= MAX_RECORD_COUNT;
  }

  /** Resolves at the next release that leaves the pool less than full. */
  get room(): Promise<void> {
    this.#room ??= deferred();
    return this.#room.promise;
  }

  /** A block of at least `neededBytes`, and of `likelyBytes` while memory is plentiful. */
  acquire(neededBytes: number, likelyBytes = 0): Buffer {
    const canSpare = this.usedBytes + likelyBytes <= this.#bufferBytes / 2;
    const sizeClass = sizeClassOf(Math.max(MIN_BLOCK_BYTES, neededBytes, canSpare ? likelyBytes : 0));
    const sizeBytes = 1 << sizeClass;
    this.usedBytes += sizeBytes;
    return this.#takeFree(sizeClass) ?? this.#allocate(sizeBytes);
  }

  release(block: Buffer): void {
    this.usedBytes -= block.length;
    if (this.usedBytes + this.#freeBytes + block.length <= this.#keptBytes) {
      this.#free[sizeClassOf(block.length)]?.push(block);
      this.#freeBytes += block.length;
    }
    if (this.#room && !this.isFull) {
      this.#room.resolve();
      this.#room = undefined;
    }
  }

  #takeFree(sizeClass: number): Buffer | undefined {
    const block = this.#free[sizeClass]?.pop();
    if (block) this.#freeBytes -= block.length;
    return block;
  }

  /** Free blocks of other sizes make way, so the pool follows the workload. */
  #allocate(sizeBytes: number): Buffer {
    const isOverBudget = () => this.#freeBytes > 0 && this.usedBytes + this.#freeBytes > this.#keptBytes;
    for (let sizeClass = 0; isOverBudget(); ) {
      if (!this.#takeFree(sizeClass)) sizeClass++;
    }
    return Buffer.allocUnsafeSlow(sizeBytes);
  }
}

function sizeClassOf(sizeBytes: number): number {
  return 32 - Math.clz32(sizeBytes - 1);
}
