import type { Timer } from '@tailrace/platform';
import type { ClientPlatform } from './connection.js';
import { backoffMs } from './retry.js';

/**
 * One retry shared by many partitions. It runs when the soonest of them is due, so that one which has been failing for
 * long does not pass its long wait on to one that has only begun to. Runs never overlap.
 */
export class RetryTimer {
  readonly #platform: ClientPlatform;
  readonly #retry: () => Promise<void>;
  #timer: Timer | undefined;
  #dueMs = Infinity;
  #isRunning = false;
  #isClosed = false;

  constructor(platform: ClientPlatform, retry: () => Promise<void>) {
    this.#platform = platform;
    this.#retry = retry;
  }

  get isIdle(): boolean {
    return !this.#isRunning && this.#dueMs === Infinity;
  }

  /** Asks for a run after the back-off for this many failures in a row; with none, as soon as can be. */
  request(failures: number): void {
    const { clock, random } = this.#platform;
    const dueMs = clock.monotonic() + (failures === 0 ? 0 : backoffMs(failures, random));
    if (dueMs >= this.#dueMs) return;
    this.#dueMs = dueMs;
    this.#arm();
  }

  close(): void {
    this.#isClosed = true;
    this.#timer?.cancel();
  }

  #arm(): void {
    if (this.#isRunning || this.#isClosed || this.#dueMs === Infinity) return;
    const { clock } = this.#platform;
    this.#timer?.cancel();
    this.#timer = clock.after(Math.max(0, this.#dueMs - clock.monotonic()), () => void this.#run());
  }

  async #run(): Promise<void> {
    this.#dueMs = Infinity;
    this.#isRunning = true;
    await this.#retry();
    this.#isRunning = false;
    this.#arm();
  }
}
