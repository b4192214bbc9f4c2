import type { Clock, Timer } from '@tailrace/platform';
import { RETRY_MS } from './timing.js';

/** After this long, the groups that are left wait for a later turn of the event loop. */
const SLICE_MS = 5;

/** Decides when groups whose assignments may be out of date are settled: once for all of a turn's changes. */
export class Settler {
  readonly #clock: Clock;
  readonly #settle: (group: string) => boolean;
  readonly #unsettled = new Set<string>();
  /** Those whose last change could not be written, until the next try. */
  readonly #refused = new Set<string>();
  #retry: Timer | undefined;
  #settlesSoon = false;
  #stopped = false;

  /** `settle` gives false if it should be tried again. */
  constructor(clock: Clock, settle: (group: string) => boolean) {
    this.#clock = clock;
    this.#settle = settle;
  }

  add(group: string): void {
    this.#unsettled.add(group);
    if (this.#settlesSoon) return;
    this.#settlesSoon = true;
    this.#clock.defer(this.#settleAll);
  }

  stop(): void {
    this.#stopped = true;
    this.#retry?.cancel();
  }

  readonly #settleAll = (): void => {
    if (this.#stopped) return;
    const clock = this.#clock;
    const startMs = clock.monotonic();
    for (const group of this.#unsettled) {
      if (!this.#settle(group)) this.#refused.add(group);
      this.#unsettled.delete(group);
      if (clock.monotonic() - startMs >= SLICE_MS) break;
    }
    this.#settlesSoon = this.#unsettled.size > 0;
    if (this.#settlesSoon) clock.defer(this.#settleAll);
    if (this.#refused.size > 0)
      this.#retry ??= clock.after(RETRY_MS, this.#settleAgain, { background: true });
  };

  readonly #settleAgain = (): void => {
    this.#retry = undefined;
    for (const group of this.#refused) this.add(group);
    this.#refused.clear();
  };
}
