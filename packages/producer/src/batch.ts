import type { TailraceError } from '@tailrace/errors';
import { BatchBuilder, type Compression, compressBatch, type RecordDraft } from '@tailrace/records';
import type { MemoryPool } from './memory-pool.js';
import type { Outcome } from './outcome.js';

/** Below this, a codec's framing and the call to it cost more than they save. */
const MIN_COMPRESSED_BYTES = 512;

/** Records in a block of the pool, from the first append until nothing needs their bytes. */
export class Batch {
  readonly outcome: Outcome;
  /** Whether the bytes carry a producer id, epoch and sequence. */
  isSequenced = false;
  isInFlight = false;
  /** Whether an attempt has ended without telling if it wrote the batch. */
  isInDoubt = false;
  /** Why the latest attempt failed, until the partition has acted on that. */
  setback: TailraceError | undefined;

  readonly #pool: MemoryPool;
  readonly #builder: BatchBuilder;
  #bytes: Buffer | undefined;
  /** One for the queue that the batch is in, and one for each socket write. */
  #holds = 1;

  constructor(pool: MemoryPool, outcome: Outcome, first: RecordDraft, likelyBytes: number) {
    this.outcome = outcome;
    this.#pool = pool;
    this.#builder = new BatchBuilder(pool.acquire(BatchBuilder.sizeOfOne(first), likelyBytes));
    this.tryAppend(first, Infinity);
  }

  get sizeBytes(): number {
    return this.#bytes?.length ?? this.#builder.sizeBytes;
  }

  /** Grows into a larger block if need be. False if the record would take the batch past `limitBytes`. */
  tryAppend(draft: RecordDraft, limitBytes: number): boolean {
    const neededBytes = this.#builder.tryAppend(draft, limitBytes);
    if (neededBytes > limitBytes) return false;
    if (neededBytes > 0) this.#growAndAppend(draft, neededBytes);
    this.outcome.count++;
    this.#pool.recordCount++;
    return true;
  }

  /** The bytes, still to be sealed. Nothing may be appended after the first call. */
  finish(compression: Compression): Buffer {
    this.#bytes ??= shrink(this.#builder.finish(), compression);
    return this.#bytes;
  }

  hold(): void {
    this.#holds++;
  }

  release(): void {
    if (--this.#holds > 0) return;
    this.#pool.recordCount -= this.outcome.count;
    this.#pool.release(this.#builder.memory);
  }

  #growAndAppend(draft: RecordDraft, neededBytes: number): void {
    const outgrown = this.#builder.memory;
    this.#builder.moveTo(this.#pool.acquire(neededBytes));
    this.#pool.release(outgrown);
    this.#builder.tryAppend(draft, neededBytes);
  }
}

/** Compresses in place, where that pays. */
function shrink(plain: Buffer, compression: Compression): Buffer {
  if (compression === 'none' || plain.length < MIN_COMPRESSED_BYTES) return plain;
  const compressed = compressBatch(plain, compression);
  return compressed.length < plain.length ? plain.subarray(0, compressed.copy(plain)) : plain;
}
