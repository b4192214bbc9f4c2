import { type Clock, repeat, type Timer } from '@tailrace/platform';

const TICK_MS = 250;
/** A wait is suspicious from its second tick. An election has long been held by the last eager one. */
const FIRST_TICK = 2;
const LAST_EAGER_TICK = 40;
const TICKS_PER_LAZY_CALL = 4;

/** Calls back while any wait has gone on for a while: often at first, then once a second. One timer serves them all. */
export class Watchdog {
  readonly #clock: Clock;
  readonly #onOverdue: () => void;
  readonly #waits = new Set<{ readonly startTick: number }>();
  #ticker: Timer | undefined;
  #tickCount = 0;

  constructor(clock: Clock, onOverdue: () => void) {
    this.#clock = clock;
    this.#onOverdue = onOverdue;
  }

  /** The wait counts only from `expectedMs` on. */
  async watch<T>(work: Promise<T>, expectedMs = 0): Promise<T> {
    const wait = { startTick: this.#tickCount + Math.ceil(expectedMs / TICK_MS) };
    this.#waits.add(wait);
    this.#ticker ??= repeat(this.#clock, TICK_MS, () => this.#tick());
    try {
      return await work;
    } finally {
      this.#waits.delete(wait);
    }
  }

  /** The next `watch` starts it again. */
  stop(): void {
    this.#ticker?.cancel();
    this.#ticker = undefined;
  }

  #tick(): void {
    if (this.#waits.size === 0) this.stop();
    const tick = ++this.#tickCount;
    const lastTick = tick % TICKS_PER_LAZY_CALL === 0 ? Infinity : LAST_EAGER_TICK;
    const ages = Array.from(this.#waits, ({ startTick }) => tick - startTick);
    if (ages.some((age) => age >= FIRST_TICK && age <= lastTick)) this.#onOverdue();
  }
}
