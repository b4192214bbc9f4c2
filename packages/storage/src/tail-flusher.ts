import type { StorageContext } from './context.js';
import type { ChunkPool } from './journal/chunk-pool.js';
import type { PartitionLog } from './log/partition-log.js';

/** Segment writes may run this much faster than the journal, so that they catch up after a pause. */
const PACE = 1.5;

/**
 * Decides when tails go to their segments: when they are large, or old, or the pool is short. Waiting keeps segment
 * writes large even when each request brings a few bytes for each of thousands of partitions.
 */
export class TailFlusher {
  readonly #context: StorageContext;
  readonly #pool: ChunkPool;
  readonly #onError: (error: unknown) => void;
  /** Each log with something to write, and since when; oldest first. */
  readonly #waiting = new Map<PartitionLog, number>();
  readonly #large = new Set<PartitionLog>();
  readonly #running = new Map<PartitionLog, Promise<void>>();
  /**
   * What large tails may still write before the next commit. Evenly loaded partitions grow large together, and written
   * together they would hold up the journal's syncs for as long as the device takes over all of them.
   */
  #allowedBytes = 0;
  #paused = false;
  #stopped = false;

  constructor(context: StorageContext, pool: ChunkPool, onError: (error: unknown) => void) {
    this.#context = context;
    this.#pool = pool;
    this.#onError = onError;
  }

  /** Notes that more of a log has been synced. */
  note(log: PartitionLog, nowMs: number): void {
    if (this.#running.has(log)) return;
    if (!this.#waiting.has(log)) this.#waiting.set(log, nowMs);
    if (log.flushableBytes >= this.#context.limits.tailBytes) this.#large.add(log);
  }

  /** Follows the `note` calls of a commit. */
  afterCommit(sizeBytes: number): void {
    this.#allowedBytes = Math.min(this.#allowedBytes, sizeBytes) + sizeBytes * PACE;
    this.run();
  }

  /** Starts whatever is due. */
  run(): void {
    // One more than can write at once, so that the next is ready when a write finishes.
    while (!this.#paused && !this.#stopped && this.#running.size <= this.#context.limits.diskConcurrency) {
      const log = this.#nextDue();
      if (!log) return;
      this.#waiting.delete(log);
      if (this.#large.delete(log) && this.#allowedBytes > 0) this.#allowedBytes -= log.flushableBytes;
      this.#running.set(log, this.#flush(log));
    }
  }

  /** Goes on after a failed write. */
  retry(): void {
    this.#paused = false;
    this.run();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#running.values());
  }

  #nextDue(): PartitionLog | undefined {
    if (this.#allowedBytes > 0) for (const log of this.#large) return log;
    const { clock, limits } = this.#context;
    for (const [log, sinceMs] of this.#waiting) {
      return this.#pool.isShort || clock.monotonic() - sinceMs >= limits.tailMs ? log : undefined;
    }
    return undefined;
  }

  async #flush(log: PartitionLog): Promise<void> {
    try {
      await log.writer.flush();
    } catch (error) {
      // The tail stays in memory, where it can still be read, and in the journal.
      this.#paused = true;
      this.#onError(error);
    }
    this.#running.delete(log);
    if (log.flushableBytes > 0 && !log.removed) this.note(log, this.#context.clock.monotonic());
    this.run();
  }
}
