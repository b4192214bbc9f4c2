import type { SeededRandom } from './random.js';
import type { Scheduler } from './scheduler.js';

/** One direction between two hosts. As under TCP, what meets an obstacle is late and never lost. */
export class Link {
  /** Packets take around this long. */
  readonly #latencyMs: number;
  readonly #scheduler: Scheduler;
  readonly #random: SeededRandom;
  readonly #destinationIsOn: () => boolean;
  readonly #held: (() => void)[] = [];
  #partitions = 0;

  constructor(scheduler: Scheduler, random: SeededRandom, destinationIsOn: () => boolean) {
    this.#scheduler = scheduler;
    this.#random = random;
    this.#destinationIsOn = destinationIsOn;
    this.#latencyMs = random.pick([0.05, 0.2, 1]);
  }

  /** Returns a sender whose packets arrive in order. Those of different senders overtake each other. */
  openLane(): (arrive: () => void) => void {
    let lastArrivalMs = 0;
    return (arrive) => {
      lastArrivalMs = Math.max(
        lastArrivalMs,
        this.#scheduler.elapsedMs + this.#random.latencyMs(this.#latencyMs),
      );
      this.#scheduler.at(lastArrivalMs, () => {
        this.#held.push(arrive);
        this.deliverHeld();
      });
    };
  }

  /** Returns the function that heals it. */
  partition(): () => void {
    let healed = false;
    this.#partitions++;
    return () => {
      if (healed) return;
      healed = true;
      this.#partitions--;
      this.deliverHeld();
    };
  }

  deliverHeld(): void {
    if (this.#partitions > 0 || !this.#destinationIsOn()) return;
    for (const arrive of this.#held.splice(0)) arrive();
  }
}
