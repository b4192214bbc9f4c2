import { abortable, type Clock, deferred } from '@tailrace/platform';

/** Lets calls wait for something to become true. */
export class Conditions {
  readonly #clock: Clock;
  readonly #checks = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Resolves to false when the time runs out first. */
  async until(isMet: () => boolean, signal: AbortSignal, timeoutMs?: number): Promise<boolean> {
    signal.throwIfAborted();
    if (isMet()) return true;
    const outcome = deferred<boolean>();
    const check = () => isMet() && outcome.resolve(true);
    const timer =
      timeoutMs === undefined ? undefined : this.#clock.after(timeoutMs, () => outcome.resolve(false));
    this.#checks.add(check);
    try {
      return await abortable(outcome.promise, signal);
    } finally {
      this.#checks.delete(check);
      timer?.cancel();
    }
  }

  /** Follows anything that may have met a condition. */
  recheck(): void {
    for (const check of this.#checks) check();
  }
}
