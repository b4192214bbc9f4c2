import { inspect } from 'node:util';
import type { Placements } from './outcome.js';
import { type Receipt, SendManyError } from './send-error.js';

/** Where each record of a `sendMany` was written, in order. A receipt is made only when it is asked for. */
export class Receipts implements Iterable<Receipt> {
  readonly length: number;
  readonly #placements: Placements;

  /** Waits for every record. Fails with `SendManyError`. */
  static async of(placements: Placements): Promise<Receipts> {
    const firstError = await placements.settle();
    if (!firstError) return new Receipts(placements);
    const outcomes = placements.outcomes.map((_, at) => placements.resultAt(at));
    throw new SendManyError(firstError, outcomes);
  }

  private constructor(placements: Placements) {
    this.length = placements.outcomes.length;
    this.#placements = placements;
  }

  /** As `Array.prototype.at`: a negative index counts from the end. */
  at(index: number): Receipt | undefined {
    return this.#placements.outcomes.at(index)?.receipt(this.#placements.indexes.at(index) as number);
  }

  *[Symbol.iterator](): Iterator<Receipt> {
    for (let index = 0; index < this.length; index++) yield this.at(index) as Receipt;
  }

  toJSON(): Receipt[] {
    return [...this];
  }

  [inspect.custom](): Receipt[] {
    return [...this];
  }
}
