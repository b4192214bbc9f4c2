import { TailraceError } from '@tailrace/errors';
import type { ProduceResult } from '@tailrace/protocol';

/**
 * Takes one entry into its log, and sees that `settle` is called, now or later. False means that the store has no
 * room, and the step is then repeated.
 */
export type IntakeStep<Entry, Result = ProduceResult> = (
  entry: Entry,
  settle: (result: Result) => void,
) => boolean;

/** Lets a step refuse its entry by throwing. */
export function refusing<Entry>(step: IntakeStep<Entry>): IntakeStep<Entry> {
  return (entry, settle) => {
    try {
      return step(entry, settle);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      settle({ baseOffset: -1, error });
      return true;
    }
  };
}

/** One request's batches on their way into the logs. Each entry succeeds or fails by itself. */
export class Intake<Entry, Result = ProduceResult> {
  readonly #entries: readonly Entry[];
  readonly #step: IntakeStep<Entry, Result>;
  readonly #onDone: (results: Result[]) => void;
  readonly #results: Result[];
  #takenCount = 0;
  /** Entries without a result, and one for the request until all have been taken. */
  #openCount: number;

  constructor(
    entries: readonly Entry[],
    step: IntakeStep<Entry, Result>,
    onDone: (results: Result[]) => void,
  ) {
    this.#entries = entries;
    this.#step = step;
    this.#onDone = onDone;
    this.#results = new Array(entries.length);
    this.#openCount = entries.length + 1;
  }

  /**
   * Takes as many entries as there is room and time for. False means that it must be called again when there is more;
   * true, that the request's memory is no longer needed.
   */
  advance(hasTime: () => boolean): boolean {
    for (; this.#takenCount < this.#entries.length; this.#takenCount++) {
      if (!hasTime() || !this.#take(this.#takenCount)) return false;
    }
    this.#closeOne();
    return true;
  }

  #take(index: number): boolean {
    return this.#step(this.#entries[index] as Entry, (result) => {
      this.#results[index] = result;
      this.#closeOne();
    });
  }

  #closeOne(): void {
    if (--this.#openCount === 0) this.#onDone(this.#results);
  }
}
