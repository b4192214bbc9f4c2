import type { Clock } from '@tailrace/platform';

const MAX_STRIDE = 32;

/**
 * Timestamps for records. Reading the clock costs about as much as encoding a record, so a reading is shared by more
 * and more records for as long as the clock keeps showing the same millisecond.
 */
export class RecordClock {
  readonly #clock: Clock;
  #nowMs = 0;
  #stride = 1;
  #usesLeft = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  now(): number {
    if (this.#usesLeft === 0) {
      const nowMs = Math.floor(this.#clock.now());
      this.#stride = nowMs === this.#nowMs ? Math.min(MAX_STRIDE, this.#stride * 2) : 1;
      this.#usesLeft = this.#stride;
      this.#nowMs = nowMs;
    }
    this.#usesLeft--;
    return this.#nowMs;
  }

  /** Any amount of time may pass before the next record. */
  expire(): void {
    this.#usesLeft = 0;
  }
}
