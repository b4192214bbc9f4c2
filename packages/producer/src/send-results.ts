import type { Outcome, OutcomeWatcher } from './outcome.js';
import type { Receipt, SendError } from './send-error.js';

type Resolve = (result: Receipt | Promise<Receipt>) => void;

/** Gets an error or a receipt. What it throws is an uncaught exception, as with Node's own callbacks. */
export type SendCallback = (error: SendError | null, receipt: Receipt | undefined) => void;

const RUN_LENGTH = 256;
const SLOTS_PER_RECORD = 4;

/**
 * Each run's slots are a copy of this. V8 would learn to make a `new Array` in the old generation, and then storing a
 * promise's function in it costs a write barrier.
 */
const EMPTY_SLOTS: readonly unknown[] = Array.from({ length: RUN_LENGTH * SLOTS_PER_RECORD });

/** Consecutive sends whose callers have not had their results. */
class Run implements OutcomeWatcher {
  readonly number: number;
  count = 0;
  readonly #onDue: (run: Run) => void;
  /** For each record: its outcome, its index there, and either what resolves its promise or its callback. */
  readonly #slots = EMPTY_SLOTS.slice();
  #isDue = false;

  constructor(number: number, onDue: (run: Run) => void) {
    this.number = number;
    this.#onDue = onDue;
  }

  add(
    outcome: Outcome,
    index: number,
    resolve: Resolve | undefined,
    callback: SendCallback | undefined,
  ): void {
    const at = this.count++ * SLOTS_PER_RECORD;
    this.#slots[at] = outcome;
    this.#slots[at + 1] = index;
    this.#slots[at + 2] = resolve;
    this.#slots[at + 3] = callback;
  }

  onSettled(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#onDue(this);
  }

  /** Gives the results that are known, and keeps the rest. Nothing else may be added meanwhile. */
  settle(): void {
    const slots = this.#slots;
    const end = this.count * SLOTS_PER_RECORD;
    this.#isDue = false;
    this.count = 0;
    for (let at = 0; at < end; at += SLOTS_PER_RECORD) {
      let outcome = slots[at] as Outcome;
      let index = slots[at + 1] as number;
      const resolve = slots[at + 2] as Resolve | undefined;
      const callback = slots[at + 3] as SendCallback | undefined;
      slots[at] = undefined;
      slots[at + 2] = undefined;
      slots[at + 3] = undefined;
      while (outcome.movedTo) {
        const { outcomes, indexes } = outcome.movedTo;
        outcome = outcomes[index] as Outcome;
        index = indexes[index] as number;
        outcome.watch(this);
      }
      if (!outcome.isSettled) this.add(outcome, index, resolve, callback);
      else if (callback) call(callback, outcome, index);
      else resolve?.(outcome.error ? Promise.reject(outcome.error) : outcome.receipt(index));
    }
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
export class SendResults {
  #due: Run[] = [];
  #settling: Promise<void> | undefined;

  readonly #onDue = (run: Run): void => {
    this.#due.push(run);
    this.#settling ??= this.#settleDue();
  };

  #run = new Run(0, this.#onDue);

  /** Resolves once every result that is known has been given. */
  get caughtUp(): Promise<void> | undefined {
    return this.#settling;
  }

  /** For the record that was added to the outcome last. */
  promise(outcome: Outcome): Promise<Receipt> {
    return new Promise((resolve) => this.#add(outcome, resolve, undefined));
  }

  /** For the record that was added to the outcome last. */
  callBack(outcome: Outcome, callback: SendCallback): void {
    this.#add(outcome, undefined, callback);
  }

  #add(outcome: Outcome, resolve: Resolve | undefined, callback: SendCallback | undefined): void {
    if (this.#run.count === RUN_LENGTH) this.#startRun();
    this.#run.add(outcome, outcome.count - 1, resolve, callback);
    outcome.watch(this.#run);
  }

  #startRun(): void {
    this.#run = new Run(this.#run.number + 1, this.#onDue);
  }

  async #settleDue(): Promise<void> {
    // The other batches of the same reply settle first.
    await undefined;
    while (this.#due.length > 0) {
      const due = this.#due.sort((a, b) => a.number - b.number);
      this.#due = [];
      for (const run of due) {
        // A callback may send.
        if (run === this.#run) this.#startRun();
        run.settle();
        // The application's callbacks run while their promises are still in the cache.
        await undefined;
      }
    }
    this.#settling = undefined;
  }
}
