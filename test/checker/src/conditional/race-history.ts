import { Violation } from '../violation.js';

export type RaceCounts = Record<'won' | 'refused' | 'failed' | 'unknown', number>;

export type Result =
  | { readonly type: 'won'; readonly offset: number }
  | { readonly type: 'refused'; readonly endOffset: number }
  | { readonly type: 'failed' | 'unknown' };

interface Bid {
  readonly expectedOffset: number;
  readonly recordCount: number;
  /** The highest end that any writer had been told before this was sent. */
  readonly knownEnd: number;
  result: Result | undefined;
}

/** Conditional appends to one partition. Each method throws a `Violation` when a promise is broken. */
export class RaceHistory {
  /** The highest end that any writer has been told, by a win or a refusal. */
  knownEnd = 0;
  readonly #bids: Bid[] = [];

  /** Gives the bid's number, which its records carry. */
  sending(expectedOffset: number, recordCount: number): number {
    return this.#bids.push({ expectedOffset, recordCount, knownEnd: this.knownEnd, result: undefined }) - 1;
  }

  settled(id: number, result: Result): void {
    const bid = this.#bids[id] as Bid;
    const { expectedOffset, recordCount } = bid;
    bid.result = result;
    if (result.type === 'won') {
      if (result.offset !== expectedOffset) {
        throw new Violation('misplaced', `bid ${id} for offset ${expectedOffset} won ${result.offset}.`);
      }
      this.knownEnd = Math.max(this.knownEnd, expectedOffset + recordCount);
    } else if (result.type === 'refused') {
      if (result.endOffset === expectedOffset) {
        throw new Violation(
          'misplaced',
          `bid ${id} was refused with the end that it expected, ${expectedOffset}.`,
        );
      }
      this.knownEnd = Math.max(this.knownEnd, result.endOffset);
    }
  }

  /** Takes the bid of each record in the partition, by offset. */
  finish(log: readonly number[]): RaceCounts {
    for (const [offset, id] of log.entries()) this.#checkStored(offset, id);
    const counts = { won: 0, refused: 0, failed: 0, unknown: 0 };
    for (const [id, { expectedOffset, recordCount, result }] of this.#bids.entries()) {
      counts[result?.type ?? 'unknown']++;
      const stored = log
        .slice(expectedOffset, expectedOffset + recordCount)
        .filter((each) => each === id).length;
      if (stored === recordCount || (stored === 0 && result?.type !== 'won')) continue;
      throw new Violation(
        'lost',
        `only ${stored} of bid ${id}'s ${recordCount} records are at ${expectedOffset}.`,
      );
    }
    if (log.length < this.knownEnd) {
      throw new Violation(
        'end went backwards',
        `a writer was told of ${this.knownEnd}, and the end is ${log.length}.`,
      );
    }
    return counts;
  }

  #checkStored(offset: number, id: number): void {
    const bid = this.#bids[id];
    if (!bid || bid.result?.type === 'refused' || bid.result?.type === 'failed') {
      throw new Violation('phantom', `offset ${offset} holds bid ${id}, which was certainly not written.`);
    }
    const { expectedOffset, recordCount, knownEnd } = bid;
    if (offset < expectedOffset || offset >= expectedOffset + recordCount) {
      throw new Violation('misplaced', `offset ${offset} holds bid ${id}, which was for ${expectedOffset}.`);
    }
    if (offset < knownEnd) {
      throw new Violation(
        'end went backwards',
        `bid ${id} got offset ${offset} after a writer was told of ${knownEnd}.`,
      );
    }
  }
}
