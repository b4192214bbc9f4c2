import type { Clock } from '@tailrace/platform';
import type { LogStore } from '@tailrace/storage';

/** A request lets smaller ones that come later go first, for as long as it would take at this rate, up to a limit. */
const YIELD_BYTES_PER_MS = 256;
const MAX_YIELD_MS = 10_000;

/** Orders the requests that wait for the disk, so that a light producer does not queue behind all the heavy ones. */
export class DiskQueue {
  readonly #store: Pick<LogStore, 'roomChanged'>;
  readonly #clock: Clock;
  #waiting: { readonly turnMs: number; readonly goOn: () => void }[] = [];

  constructor(store: Pick<LogStore, 'roomChanged'>, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** A request keeps its turn through all its waits. */
  turnFor(sizeBytes: number): number {
    return this.#clock.monotonic() + Math.min(sizeBytes / YIELD_BYTES_PER_MS, MAX_YIELD_MS);
  }

  wait(turnMs: number, goOn: () => void): void {
    const changed = this.#store.roomChanged();
    if (this.#waiting.push({ turnMs, goOn }) === 1) void changed.then(this.#wake);
  }

  readonly #wake = (): void => {
    const waiting = this.#waiting.sort((a, b) => a.turnMs - b.turnMs);
    this.#waiting = [];
    for (const { goOn } of waiting) goOn();
  };
}
