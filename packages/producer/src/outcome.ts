import { type Deferred, deferred } from '@tailrace/platform';
import type { Receipt, SendError } from './send-error.js';

/** For each of a list of records: the outcome that it shares, and its index among that outcome's records. */
export class Placements {
  readonly outcomes: Outcome[];
  readonly indexes: number[];

  constructor(count: number) {
    this.outcomes = new Array(count);
    this.indexes = new Array(count);
  }

  /** For records that are all that the outcome has. */
  static all(count: number, outcome: Outcome): Placements {
    const placements = new Placements(count);
    placements.outcomes.fill(outcome);
    for (let at = 0; at < count; at++) placements.indexes[at] = at;
    return placements;
  }

  /** Notes that record `at` is the one most recently added to `outcome`. */
  setNewest(at: number, outcome: Outcome): void {
    this.outcomes[at] = outcome;
    this.indexes[at] = outcome.count - 1;
  }

  /** Of a record whose outcome has been written or has failed. */
  resultAt(at: number): Receipt | SendError {
    const outcome = this.outcomes[at] as Outcome;
    return outcome.error ?? outcome.receipt(this.indexes[at] as number);
  }

  /** Waits until every record has been written or has failed, and gives the first failure. */
  async settle(): Promise<SendError | undefined> {
    const { outcomes, indexes } = this;
    let firstError: SendError | undefined;
    for (let at = this.#skipWritten(0); at < outcomes.length; at = this.#skipWritten(at)) {
      const outcome = outcomes[at] as Outcome;
      if (!outcome.isSettled) await outcome.settled;
      if (outcome.movedTo) {
        const index = indexes[at] as number;
        outcomes[at] = outcome.movedTo.outcomes[index] as Outcome;
        indexes[at] = outcome.movedTo.indexes[index] as number;
      } else {
        firstError ??= outcome.error;
        at++;
      }
    }
    return firstError;
  }

  /** Nearly every record ends here, in a loop that is much tighter than one in an async function can be. */
  #skipWritten(at: number): number {
    const { outcomes } = this;
    while (at < outcomes.length && (outcomes[at] as Outcome).isWritten) at++;
    return at;
  }
}

export interface OutcomeWatcher {
  /** With the least and the greatest of the marks that it gave to `watch`. */
  onSettled(firstMark: number, lastMark: number): void;
}

/**
 * The shared fate of a run of records: they are written, or fail, or move to other outcomes once their partitions are
 * known. It holds none of their bytes, so callers can keep it.
 */
export class Outcome {
  readonly topic: string;
  /** -1 until it is known. */
  readonly partition: number;
  count = 0;
  isSettled = false;
  isWritten = false;
  error: SendError | undefined;
  movedTo: Placements | undefined;
  /** On the monotonic clock. */
  deadlineMs = Infinity;

  #baseOffset = -1;
  #settled: Deferred<void> | undefined;
  #watcher: OutcomeWatcher | undefined;
  #firstMark = 0;
  #lastMark = -1;

  constructor(topic = '', partition = -1) {
    this.topic = topic;
    this.partition = partition;
  }

  /** Only while it is not settled. Never rejects. */
  get settled(): Promise<void> {
    this.#settled ??= deferred();
    return this.#settled.promise;
  }

  receipt(index: number): Receipt {
    return { topic: this.topic, partition: this.partition, offset: this.#baseOffset + index };
  }

  /** Its one watcher is told when it settles, unless that has happened already. */
  watch(watcher: OutcomeWatcher, mark: number): void {
    if (mark === this.#lastMark) return;
    if (this.#watcher === undefined || mark < this.#firstMark) this.#firstMark = mark;
    if (mark > this.#lastMark) this.#lastMark = mark;
    this.#watcher = watcher;
  }

  succeed(baseOffset: number): void {
    this.#baseOffset = baseOffset;
    this.isWritten = true;
    this.#settle();
  }

  fail(error: SendError): void {
    this.error = error;
    this.#settle();
  }

  /** The outcomes that they move to must not have settled. */
  move(placements: Placements): void {
    this.movedTo = placements;
    this.#settle();
  }

  #settle(): void {
    this.isSettled = true;
    this.#watcher?.onSettled(this.#firstMark, this.#lastMark);
    this.#watcher = undefined;
    this.#settled?.resolve();
  }
}

/** Waits for all the records behind the outcomes, and gives a failure: one that may have been written, if any was. */
export async function worstFailure(outcomes: Iterable<Outcome>): Promise<SendError | undefined> {
  let worst: SendError | undefined;
  for (const outcome of outcomes) {
    if (!outcome.isSettled) await outcome.settled;
    const error = outcome.movedTo ? await worstFailure(new Set(outcome.movedTo.outcomes)) : outcome.error;
    if (!worst || (error?.mayHaveBeenWritten && !worst.mayHaveBeenWritten)) worst = error;
  }
  return worst;
}
