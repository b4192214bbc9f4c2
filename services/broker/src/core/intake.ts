import { TailraceError } from '@tailrace/errors';
import type { ProduceResult } from '@tailrace/protocol';
import type { Waiter } from './waiters.js';

/**
 * Takes one entry into its log, and sees that `onSettled` is called once its result is final, now or later. Undefined
 * means that the store has no room, and the step is then repeated.
 */
export type IntakeStep<Entry, Result = ProduceResult> = (
  entry: Entry,
  onSettled: () => void,
) => Result | undefined;

/** Lets a step refuse its entry by throwing. */
export function refusing<Entry>(step: IntakeStep<Entry>): IntakeStep<Entry> {
  return (entry, onSettled) => {
    try {
      return step(entry, onSettled);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      onSettled();
      return { baseOffset: -1, error };
    }
  };
}

/** What a request has to wait for before any of it is taken. */
export interface Gate {
  readonly pending: Promise<void> | undefined;
}

/** One request's batches on their way into the logs. Each entry succeeds or fails by itself. */
export class Intake<Entry, Result extends object = ProduceResult> {
  /** Let go once all have been taken, so that they do not outlive a collection while the disk works. */
  #entries: readonly Entry[];
  readonly #gate: Gate | undefined;
  readonly #step: IntakeStep<Entry, Result>;
  readonly #onDone: (results: Result[]) => void;
  readonly #results: Result[] = [];
  /** Entries that have not settled, and one for the request until all have been taken. */
  #openCount: number;

  constructor(
    entries: readonly Entry[],
    step: IntakeStep<Entry, Result>,
    onDone: (results: Result[]) => void,
    gate?: Gate,
  ) {
    this.#gate = gate;
    this.#entries = entries;
    this.#step = step;
    this.#onDone = onDone;
    this.#openCount = entries.length + 1;
  }

  get pending(): Promise<void> | undefined {
    return this.#gate?.pending;
  }

  /**
   * Takes as many entries as there is room and time for. False means that it must be called again when there is more,
   * or after what is `pending`; true, that the request's memory is no longer needed.
   */
  advance(hasTime: () => boolean): boolean {
    if (this.pending) return false;
    const results = this.#results;
    while (results.length < this.#entries.length) {
      const result = hasTime() && this.#step(this.#entries[results.length] as Entry, this.#closeOne);
      if (!result) return false;
      results.push(result);
    }
    this.#entries = [];
    this.#closeOne();
    return true;
  }

  readonly #closeOne = (): void => {
    if (--this.#openCount === 0) this.#onDone(this.#results);
  };
}

/** The result of an entry that is in its log and has yet to be safe. It is all that the entry holds meanwhile. */
export class PendingResult implements ProduceResult, Waiter {
  readonly endOffset: number;
  error: TailraceError | undefined;
  readonly #baseOffset: number;
  readonly #onSettled: () => void;

  constructor(baseOffset: number, endOffset: number, onSettled: () => void) {
    this.#baseOffset = baseOffset;
    this.endOffset = endOffset;
    this.#onSettled = onSettled;
  }

  get baseOffset(): number {
    return this.error ? -1 : this.#baseOffset;
  }

  settle(error: TailraceError | undefined): void {
    this.error = error;
    this.#onSettled();
  }
}
