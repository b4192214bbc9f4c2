import type { Clock } from '@tailrace/platform';
import type { Broker } from '@tailrace/rpc';

/** When this shard saw each broker stop being live. */
export class Departures {
  readonly #clock: Clock;
  /** By broker id. Infinity while it is live, and -Infinity if it has never been seen so. */
  #liveUntilMs = new Map<number, number>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Takes all of the cluster's brokers. */
  note(brokers: Iterable<Broker>): void {
    const nowMs = this.#clock.monotonic();
    this.#liveUntilMs = new Map(
      Array.from(brokers, ({ id, live }) => [id, live ? Infinity : Math.min(this.#until(id), nowMs)]),
    );
  }

  wasLiveWithin(brokerId: number, spanMs: number): boolean {
    return this.#clock.monotonic() - this.#until(brokerId) < spanMs;
  }

  #until(brokerId: number): number {
    return this.#liveUntilMs.get(brokerId) ?? -Infinity;
  }
}
