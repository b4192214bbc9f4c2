import { type Clock, repeat, type Timer } from '@tailrace/platform';
import { type DurationCounts, Durations } from './durations.js';

const INTERVAL_MS = 50;

/** How late a thread's timers fire. Measuring begins at the first `read`, so it costs nothing until then. */
export class LoopDelay {
  readonly #clock: Clock;
  readonly #delays = new Durations();
  #timer: Timer | undefined;
  #isClosed = false;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  read(): DurationCounts {
    if (!this.#isClosed) this.#timer ??= this.#start();
    return this.#delays;
  }

  close(): void {
    this.#isClosed = true;
    this.#timer?.cancel();
  }

  #start(): Timer {
    let lastMs = this.#clock.monotonic();
    return repeat(this.#clock, INTERVAL_MS, () => {
      const nowMs = this.#clock.monotonic();
      this.#delays.add(Math.max(0, nowMs - lastMs - INTERVAL_MS));
      lastMs = nowMs;
    });
  }
}
