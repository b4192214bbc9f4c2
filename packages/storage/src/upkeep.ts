import { repeat, type Timer } from '@tailrace/platform';
import { Checkpointer, type CheckpointParts } from './checkpointer.js';
import { Compactor } from './compaction/compactor.js';
import type { CompactionHost } from './compaction/pass.js';
import type { StorageContext } from './context.js';
import { isDiskFull, isShortage } from './faults.js';
import type { ChunkPool } from './journal/chunk-pool.js';
import type { PartitionLog } from './log/partition-log.js';
import { trimOffset } from './retention.js';
import { Scrubber } from './scrub/scrubber.js';
import type { StallWatch } from './stall-watch.js';
import { TailFlusher } from './tail-flusher.js';

const TICK_MS = 500;

/** What upkeep needs of the store. */
export interface UpkeepHost extends CheckpointParts, CompactionHost {
  readonly pool: ChunkPool;
  readonly stallWatch: StallWatch;
  /** Does nothing while the journal has no room. */
  trim(log: PartitionLog, offset: number): void;
  announceRoom(): void;
}

/** All that a store does unasked: it writes tails to segments, checkpoints, enforces retention, compacts and scrubs. */
export class Upkeep {
  readonly flusher: TailFlusher;
  readonly scrubber: Scrubber;
  readonly #context: StorageContext;
  readonly #host: UpkeepHost;
  readonly #checkpointer: Checkpointer;
  readonly #compactor: Compactor;
  #timers: Timer[] = [];
  /** After a shortage, background writes are not tried again until the next tick. */
  #backingOff = false;
  #isHalted = false;

  constructor(context: StorageContext, host: UpkeepHost, checkpointedSequence: number) {
    this.#context = context;
    this.#host = host;
    this.flusher = new TailFlusher(context, host.pool, this.#failed);
    this.scrubber = new Scrubber(context, host.logs, host.folders.data);
    this.#checkpointer = new Checkpointer(context, host, checkpointedSequence);
    this.#compactor = new Compactor(context, { ...host, checkpoint: () => this.checkpoint() });
  }

  async start(): Promise<void> {
    const { clock, limits } = this.#context;
    await this.#host.space.measure();
    // Writing tails can hide that a segment was short, so what is known of that is stored before anything is served.
    if ([...this.#logs].some((log) => log.damage)) await this.checkpoint();
    else this.#checkpointSoon();
    for (const log of this.#logs) if (log.flushableBytes > 0) this.flusher.note(log, clock.monotonic());
    if (this.#isHalted) return;
    this.scrubber.start();
    const tickMs = Math.min(TICK_MS, limits.tailMs);
    this.#timers = [
      repeat(clock, tickMs, () => this.#tick(tickMs)),
      repeat(clock, limits.checkpointIntervalMs, () => this.#checkpointSoon()),
      repeat(clock, limits.retentionIntervalMs, () => this.#enforceRetention()),
      repeat(clock, limits.retentionIntervalMs, () => this.#compactor.review(this.#logs)),
    ];
  }

  async checkpoint(): Promise<void> {
    try {
      await this.#checkpointer.checkpoint();
      this.afterJournalProgress();
    } catch (error) {
      this.#failed(error);
    }
  }

  afterJournalProgress(): void {
    if (this.#host.journalFiles.needsCheckpoint) this.#checkpointSoon();
    this.#host.announceRoom();
  }

  /** Starts nothing more by itself, and resolves when compaction and the scrub have stopped. */
  async halt(): Promise<void> {
    this.#isHalted = true;
    for (const timer of this.#timers) timer.cancel();
    await Promise.all([this.#compactor.stop(), this.scrubber.stop()]);
  }

  /** Follows `halt`, and resolves when no tail or checkpoint is being written. */
  async stopWriting(): Promise<void> {
    await Promise.allSettled([this.flusher.stop(), this.#checkpointer.idle()]);
  }

  get #logs(): Iterable<PartitionLog> {
    return this.#host.logs.byId.values();
  }

  #checkpointSoon(): void {
    const { isRunning, isCurrent } = this.#checkpointer;
    if (!isRunning && !isCurrent && !this.#backingOff && !this.#isHalted) void this.checkpoint();
  }

  #tick(tickMs: number): void {
    const { stallWatch, space, journalFiles, announceRoom } = this.#host;
    stallWatch.tick(tickMs);
    this.#backingOff = false;
    if (!space.isFull) journalFiles.prepareSpare();
    void space.measure().then(announceRoom);
    this.flusher.retry();
    this.afterJournalProgress();
  }

  #enforceRetention(): void {
    const { clock, limits } = this.#context;
    const nowMs = clock.now();
    for (const log of this.#logs) {
      log.producers.forgetSilentSince(nowMs - limits.producerExpiryMs, log.transactions.activeProducerIds());
      const offset = trimOffset(log, nowMs);
      if (offset !== undefined) this.#host.trim(log, offset);
    }
  }

  readonly #failed = (error: unknown): void => {
    if (!isShortage(error)) {
      this.#context.fail(error);
      return;
    }
    this.#backingOff = true;
    if (isDiskFull(error)) this.#host.space.markFull();
    else this.#context.logger.warn({ err: error }, 'Writing to segments is held up.');
    this.#host.announceRoom();
  };
}
