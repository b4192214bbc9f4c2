import type { Clock } from '@tailrace/platform';

/** A few milliseconds of copying and decrypting. */
const ROUND_BYTES = 2 * 2 ** 20;

/**
 * Keeps a round of the event loop short when many large requests arrive at once. Each step of everyone else's work, a
 * commit's too, takes a round.
 */
export class ReadPacer {
  readonly #clock: Clock;
  #readBytes = 0;
  readonly #paused: (() => void)[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** True if this round has read enough. The reader then pauses until `resume` is called. */
  mustPauseAfter(count: number, resume: () => void): boolean {
    if (this.#readBytes === 0) this.#clock.defer(this.#beginRound);
    this.#readBytes += count;
    if (this.#readBytes < ROUND_BYTES) return false;
    this.#paused.push(resume);
    return true;
  }

  readonly #beginRound = (): void => {
    this.#readBytes = 0;
    for (const resume of this.#paused.splice(0)) resume();
  };
}
