import type { TailraceError } from '@tailrace/errors';
import { Queue } from '@tailrace/platform';

export type Settle = (error: TailraceError | undefined) => void;

/** Replies that wait for a log to reach an offset. They are settled in the order in which they came. */
export class Waiters {
  readonly #queue = new Queue<{ endOffset: number; settle: Settle }>();

  /** Settles at once if `reachedOffset` is far enough. */
  add(endOffset: number, reachedOffset: number, settle: Settle): void {
    if (endOffset <= reachedOffset) settle(undefined);
    else this.#queue.push({ endOffset, settle });
  }

  reach(offset: number): void {
    for (let next = this.#queue.at(0); next && next.endOffset <= offset; next = this.#queue.at(0)) {
      this.#queue.shift();
      next.settle(undefined);
    }
  }

  failAll(error: TailraceError): void {
    for (const { settle } of this.#queue.drain()) settle(error);
  }
}
