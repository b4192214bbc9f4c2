import { TailraceError } from '@tailrace/errors';
import type { ProduceResult } from '@tailrace/protocol';

/**
 * Takes one entry into its log, and sees that `settle` is called, now or later. Throwing settles it as refused. False
 * means that the store has no room, and the step is then repeated.
 */
export type IntakeStep<Entry> = (entry: Entry, settle: (result: ProduceResult) => void) => boolean;

/** One request's batches on their way into the logs. Each entry succeeds or fails by itself. */
export class Intake<Entry> {
  readonly #entries: readonly Entry[];
  readonly #step: IntakeStep<Entry>;
  readonly #onDone: (results: ProduceResult[]) => void;
  readonly #results: ProduceResult[];
  #takenCount = 0;
  /** Entries without a result, and one for the request until all have been taken. */
  #openCount: number;

  constructor(
    entries: readonly Entry[],
    step: IntakeStep<Entry>,
    onDone: (results: ProduceResult[]) => void,
  ) {
    this.#entries = entries;
    this.#step = step;
    this.#onDone = onDone;
    this.#results = new Array(entries.length);
    this.#openCount = entries.length + 1;
  }

  /**
   * Takes as many entries as there is room for. False means that it must be called again when the store's room has
   * changed; true, that the request's memory is no longer needed.
   */
  advance(): boolean {
    for (; this.#takenCount < this.#entries.length; this.#takenCount++) {
      if (!this.#take(this.#takenCount)) return false;
    }
    this.#closeOne();
    return true;
  }

  #take(index: number): boolean {
    const settle = (result: ProduceResult) => {
      this.#results[index] = result;
      this.#closeOne();
    };
    try {
      return this.#step(this.#entries[index] as Entry, settle);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      settle({ baseOffset: -1, error });
      return true;
    }
  }

  #closeOne(): void {
    if (--this.#openCount === 0) this.#onDone(this.#results);
  }
}
