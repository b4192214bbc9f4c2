import type { Clock } from '@tailrace/platform';

const MIN_REUSE_MS = 1000;
const MAX_REUSE_MS = 10_000;
/** An answer is reused for this many times as long as it took, so that a costly one is asked for less often. */
const REUSE_PER_COST = 10;
const MAX_ANSWERS = 64;

/** Lets any number of polling tabs cost the cluster no more than one does. */
export class RecentAnswers {
  readonly #clock: Clock;
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Shares an answer that is on its way or came a moment ago. `key` stands for the question, and so for the type. */
  get<T>(key: string, ask: () => Promise<T>): Promise<T> {
    const known = this.#answers.get(key);
    if (known) return known as Promise<T>;

    const answer = ask();
    if (this.#answers.size >= MAX_ANSWERS) return answer;
    this.#answers.set(key, answer);
    const askedAtMs = this.#clock.monotonic();
    const forget = () => {
      if (this.#answers.get(key) === answer) this.#answers.delete(key);
    };
    answer.then(() => {
      const reuseMs = (this.#clock.monotonic() - askedAtMs) * REUSE_PER_COST;
      this.#clock.after(Math.min(Math.max(reuseMs, MIN_REUSE_MS), MAX_REUSE_MS), forget, {
        background: true,
      });
    }, forget);
    return answer;
  }

  /** After a change, so that whoever made it sees it. */
  clear(): void {
    this.#answers.clear();
  }
}
