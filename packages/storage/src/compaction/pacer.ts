import { type Clock, sleep } from '@tailrace/platform';
import type { Steps } from '@tailrace/records';

/** How long compaction keeps the event loop before others get a turn, give or take one step. */
const SLICE_MS = 0.5;
/** Timers keep no shorter time. */
const MIN_SLEEP_MS = 2;

/** Holds background work to short slices of the event loop, and to a share of the disk. */
export class Pacer {
  readonly #clock: Clock;
  readonly #bytesPerMs: number;
  readonly #signal: AbortSignal;
  #sliceStartMs = -Infinity;
  /** When the bytes so far will have been paid for. */
  #paidAtMs = -Infinity;

  constructor(clock: Clock, bytesPerSecond: number, signal: AbortSignal) {
    this.#clock = clock;
    this.#bytesPerMs = bytesPerSecond / 1000;
    this.#signal = signal;
  }

  get isSliceOver(): boolean {
    return this.#clock.monotonic() - this.#sliceStartMs >= SLICE_MS;
  }

  async nextSlice(): Promise<void> {
    await new Promise<void>((resolve) => this.#clock.defer(resolve));
    this.#beginSlice();
  }

  async run<Result>(steps: Steps<Result>): Promise<Result> {
    for (;;) {
      if (this.isSliceOver) await this.nextSlice();
      const step = steps.next();
      if (step.done) return step.value;
    }
  }

  /** Follows a read or a write. */
  async spend(sizeBytes: number): Promise<void> {
    const nowMs = this.#clock.monotonic();
    this.#paidAtMs = Math.max(this.#paidAtMs + sizeBytes / this.#bytesPerMs, nowMs);
    if (this.#paidAtMs - nowMs >= MIN_SLEEP_MS)
      await sleep(this.#clock, this.#paidAtMs - nowMs, this.#signal);
    this.#beginSlice();
  }

  #beginSlice(): void {
    this.#signal.throwIfAborted();
    this.#sliceStartMs = this.#clock.monotonic();
  }
}
