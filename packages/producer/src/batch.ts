import type { TailraceError } from '@tailrace/errors';
import { BatchBuilder, type RecordDraft } from '@tailrace/records';
import type { MemoryPool } from './memory-pool.js';
import type { Outcome } from './outcome.js';

/** Doubling all the way to a size that was expected would only copy more. */
const GROWTH_TOWARDS_LIKELY = 4;

/** Records in a block of the pool, from the first append until nothing needs their bytes. */
export class Batch {
  readonly outcome: Outcome;
  /** What is sent, once the compressor has finished with it. */
  bytes: Buffer | undefined;
  /** Where its partition has to end, for a conditional batch. */
  expectedOffset: number | undefined;
  /** Whether it was closed while it could still have gained from lingering. */
  isCutShort = false;
  /** Whether the bytes carry a producer id, epoch and sequence. */
  isSequenced = false;
  isInFlight = false;
  /** Whether an attempt has ended without telling if it wrote the batch. */
  isInDoubt = false;
  /** Why the latest attempt failed, until the partition has acted on that. */
  setback: TailraceError | undefined;

  readonly #pool: MemoryPool;
  readonly #builder: BatchBuilder;
  readonly #likelyBytes: number;
  /** One for the queue that the batch is in, one for each socket write, and one while it is compressed. */
  #holds = 1;

  /** Its block has at least `minBytes`, and `likelyBytes` as soon as the pool can spare that. */
  constructor(pool: MemoryPool, outcome: Outcome, first: RecordDraft, minBytes = 0, likelyBytes = 0) {
    this.outcome = outcome;
    this.#pool = pool;
    this.#likelyBytes = likelyBytes;
    const neededBytes = Math.max(minBytes, BatchBuilder.sizeOfOne(first));
    this.#builder = new BatchBuilder(pool.acquire(neededBytes, likelyBytes));
    this.tryAppend(first, neededBytes);
  }

  get sizeBytes(): number {
    return this.bytes?.length ?? this.#builder.sizeBytes;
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

  /** The uncompressed bytes, still to be sealed. Nothing may be appended afterwards. */
  close(): Buffer {
    return this.#builder.finish();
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
    const strideBytes = Math.min(this.#likelyBytes, outgrown.length * GROWTH_TOWARDS_LIKELY);
    this.#builder.moveTo(this.#pool.acquire(Math.max(neededBytes, strideBytes), this.#likelyBytes));
    this.#pool.release(outgrown);
    this.#builder.tryAppend(draft, neededBytes);
  }
}
