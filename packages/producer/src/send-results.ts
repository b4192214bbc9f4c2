import type { Outcome, OutcomeWatcher } from './outcome.js';
import { quiet } from './quiet.js';
import type { Receipt, SendError } from './send-error.js';

type Resolve = (result: Receipt | Promise<Receipt>) => void;

/** Gets an error or a receipt. What it throws is an uncaught exception, as with Node's own callbacks. */
export type SendCallback = (error: SendError | null, receipt: Receipt | undefined) => void;

const RUN_LENGTH = 256;
const SLOTS_PER_RECORD = 3;

/**
 * Each run's slots are a copy of this. V8 would learn to make a `new Array` in the old generation, and then storing a
 * promise's function in it costs a write barrier.
 */
const EMPTY_SLOTS: readonly unknown[] = Array.from({ length: RUN_LENGTH * SLOTS_PER_RECORD });

/** Consecutive sends whose callers have not had their results. */
class Run {
  readonly number: number;
  /** Of the slots in use. */
  end = 0;
  /** For each record: its outcome, that outcome's count with it, and what resolves its promise; or `~count` and its callback. */
  readonly #slots = EMPTY_SLOTS.slice();
  /** Promises that are to count as handled if any fails. A `catch` on each would double the cost of those that do not. */
  excused: Promise<Receipt>[] | undefined;

  constructor(number: number) {
    this.number = number;
  }

  add(outcome: Outcome, count: number, taker: Resolve | SendCallback): void {
    const { end } = this;
    const slots = this.#slots;
    slots[end] = outcome;
    slots[end + 1] = count;
    slots[end + 2] = taker;
    this.end = end + SLOTS_PER_RECORD;
  }

  /** Gives the results that are known, and keeps the rest. Nothing else may be added meanwhile. */
  settle(watcher: OutcomeWatcher): void {
    const { end } = this;
    const slots = this.#slots;
    this.end = 0;
    for (let at = 0; at < end; at += SLOTS_PER_RECORD) {
      let outcome = slots[at] as Outcome;
      const stored = slots[at + 1] as number;
      const taker = slots[at + 2] as Resolve | SendCallback;
      const isCallback = stored < 0;
      let index = (isCallback ? ~stored : stored) - 1;
      // Slots that have reached the old generation would keep a young promise alive, even once they are garbage.
      slots[at + 2] = undefined;
      while (outcome.movedTo) {
        const { outcomes, indexes } = outcome.movedTo;
        outcome = outcomes[index] as Outcome;
        index = indexes[index] as number;
        outcome.watch(watcher, this.number);
      }
      if (!outcome.isSettled) this.add(outcome, isCallback ? ~(index + 1) : index + 1, taker);
      else if (isCallback) call(taker as SendCallback, outcome, index);
      else (taker as Resolve)(outcome.error ? this.#rejection(outcome.error) : outcome.receipt(index));
    }
    // As with the slots.
    if (this.end === 0 && this.excused) this.excused.length = 0;
  }

  #rejection(error: SendError): Promise<never> {
    for (const promise of this.excused ?? []) quiet(promise);
    this.excused = undefined;
    return Promise.reject(error);
  }
}

function call(callback: SendCallback, outcome: Outcome, index: number): void {
  try {
    if (outcome.error) callback(outcome.error, undefined);
    else callback(null, outcome.receipt(index));
  } catch (error) {
    // The other records' callers still get their results.
    queueMicrotask(() => {
      throw error;
    });
  }
}

/**
 * The promises and callbacks of `send`. They are settled in the order of their sends, which is the promises' order in
 * memory, a short run at a time. Going batch by batch instead misses the CPU's cache on nearly every record.
 */
export class SendResults implements OutcomeWatcher {
  #run = new Run(0);
  /** By number: the newest, and those with callers that wait. */
  readonly #runs = new Map([[0, this.#run]]);
  /** The numbers of the runs that may have results to give. */
  #dueStart = 0;
  #dueEnd = 0;
  #settling: Promise<void> | undefined;

  /** Resolves once every result that is known has been given. */
  get caughtUp(): Promise<void> | undefined {
    return this.#settling;
  }

  /** For the record that was added to the outcome last. */
  promise(outcome: Outcome): Promise<Receipt> {
    const run = this.#runFor(outcome);
    return new Promise((resolve) => run.add(outcome, outcome.count, resolve));
  }

  /** The promise that was made last is not to be an unhandled rejection. */
  excuse(promise: Promise<Receipt>): void {
    this.#run.excused ??= [];
    this.#run.excused.push(promise);
  }

  /** For the record that was added to the outcome last. */
  callBack(outcome: Outcome, callback: SendCallback): void {
    this.#runFor(outcome).add(outcome, ~outcome.count, callback);
  }

  onSettled(firstRun: number, lastRun: number): void {
    const isAnyDue = this.#dueStart < this.#dueEnd;
    this.#dueStart = isAnyDue ? Math.min(this.#dueStart, firstRun) : firstRun;
    this.#dueEnd = isAnyDue ? Math.max(this.#dueEnd, lastRun + 1) : lastRun + 1;
    this.#settling ??= this.#settleDue();
  }

  #runFor(outcome: Outcome): Run {
    if (this.#run.end === EMPTY_SLOTS.length) this.#startRun();
    outcome.watch(this, this.#run.number);
    return this.#run;
  }

  #startRun(): void {
    this.#run = new Run(this.#run.number + 1);
    this.#runs.set(this.#run.number, this.#run);
  }

  async #settleDue(): Promise<void> {
    // The other batches of the same reply settle first.
    await undefined;
    while (this.#dueStart < this.#dueEnd) {
      const run = this.#runs.get(this.#dueStart++);
      if (!run) continue;
      // A callback may send.
      if (run === this.#run) this.#startRun();
      run.settle(this);
      if (run.end === 0) this.#runs.delete(run.number);
      // The application's callbacks run while their promises are still in the cache.
      await undefined;
    }
    this.#settling = undefined;
  }
}
