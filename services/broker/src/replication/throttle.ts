import type { Clock } from '@tailrace/platform';

/** The most that can be saved up, as time at the full rate. */
const BURST_SECONDS = 0.25;

/** Limits how fast a shard copies backlog to followers, so that catching up leaves room for producers. */
export class Throttle {
  readonly #clock: Clock;
  readonly #bytesPerSecond: number;
  #allowedBytes = 0;
  #refilledAtMs: number;

  constructor(clock: Clock, bytesPerSecond: number) {
    this.#clock = clock;
    this.#bytesPerSecond = bytesPerSecond;
    this.#refilledAtMs = clock.monotonic();
  }

  /** The size of a run that keeps the flow even. */
  get stepBytes(): number {
    return Math.ceil(this.#bytesPerSecond * BURST_SECONDS);
  }

  /** How long until more may be sent. */
  get waitMs(): number {
    const nowMs = this.#clock.monotonic();
    const earnedBytes = ((nowMs - this.#refilledAtMs) / 1000) * this.#bytesPerSecond;
    this.#refilledAtMs = nowMs;
    this.#allowedBytes += Math.max(0, Math.min(earnedBytes, this.stepBytes - this.#allowedBytes));
    return this.#allowedBytes >= 0 ? 0 : Math.ceil((-this.#allowedBytes / this.#bytesPerSecond) * 1000);
  }

  /** Allows this much on top of the rate. Up to a second's worth of such grants can be saved. */
  grant(sizeBytes: number): void {
    this.#allowedBytes = Math.min(this.#allowedBytes + sizeBytes, this.#bytesPerSecond + sizeBytes);
  }

  spend(sizeBytes: number): void {
    this.#allowedBytes -= sizeBytes;
  }
}
