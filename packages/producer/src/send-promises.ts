import type { Outcome, OutcomeWatcher } from './outcome.js';
import type { Receipt } from './send-error.js';

type Resolve = (result: Receipt | Promise<Receipt>) => void;

const RUN_LENGTH = 256;
const SLOTS_PER_RECORD = 3;

/** One executor serves every record's promise, so that none needs a closure of ours. */
let newestResolve: Resolve;
function keepResolve(resolve: Resolve): void {
  newestResolve = resolve;
}

/** The unsettled promises of consecutive sends. */
class Run implements OutcomeWatcher {
  readonly number: number;
  count = 0;
  readonly #onDue: (run: Run) => void;
  /** For each record: its outcome, its index there, and the function that resolves its promise. */
  readonly #slots: (Outcome | number | Resolve | undefined)[] = new Array(RUN_LENGTH * SLOTS_PER_RECORD);
  #isDue = false;

  constructor(number: number, onDue: (run: Run) => void) {
    this.number = number;
    this.#onDue = onDue;
  }

  add(outcome: Outcome, index: number, resolve: Resolve): void {
    const at = this.count++ * SLOTS_PER_RECORD;
    this.#slots[at] = outcome;
    this.#slots[at + 1] = index;
    this.#slots[at + 2] = resolve;
  }

  onSettled(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#onDue(this);
  }

  /** Settles the promises whose outcomes are known, and keeps the rest. */
  settle(): void {
    const slots = this.#slots;
    const end = this.count * SLOTS_PER_RECORD;
    this.#isDue = false;
    this.count = 0;
    for (let at = 0; at < end; at += SLOTS_PER_RECORD) {
      let outcome = slots[at] as Outcome;
      let index = slots[at + 1] as number;
      const resolve = slots[at + 2] as Resolve;
      slots[at] = undefined;
      slots[at + 2] = undefined;
      while (outcome.movedTo) {
        const { outcomes, indexes } = outcome.movedTo;
        outcome = outcomes[index] as Outcome;
        index = indexes[index] as number;
        outcome.watch(this);
      }
      if (!outcome.isSettled) this.add(outcome, index, resolve);
      else resolve(outcome.error ? Promise.reject(outcome.error) : outcome.receipt(index));
    }
  }
}

/**
 * The promises that `send` returns. They are settled in the order in which they were made, which is their order in
 * memory, a short run at a time. Going batch by batch instead misses the CPU's cache on nearly every record.
 */
export class SendPromises {
  #due: Run[] = [];
  #settling: Promise<void> | undefined;

  readonly #onDue = (run: Run): void => {
    this.#due.push(run);
    this.#settling ??= this.#settleDue();
  };

  #run = new Run(0, this.#onDue);

  /** Resolves once the promises of every record whose outcome is known have settled. */
  get caughtUp(): Promise<void> | undefined {
    return this.#settling;
  }

  /** For the record that was added to the outcome last. */
  forNewest(outcome: Outcome): Promise<Receipt> {
    if (this.#run.count === RUN_LENGTH) this.#run = new Run(this.#run.number + 1, this.#onDue);
    const promise = new Promise<Receipt>(keepResolve);
    this.#run.add(outcome, outcome.count - 1, newestResolve);
    outcome.watch(this.#run);
    return promise;
  }

  async #settleDue(): Promise<void> {
    // The other batches of the same reply settle first.
    await undefined;
    while (this.#due.length > 0) {
      const due = this.#due.sort((a, b) => a.number - b.number);
      this.#due = [];
      for (const run of due) {
        run.settle();
        // The application's callbacks run while their promises are still in the cache.
        await undefined;
      }
    }
    this.#settling = undefined;
  }
}
