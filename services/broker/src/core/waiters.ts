import type { TailraceError } from '@tailrace/errors';
import { Queue } from '@tailrace/platform';

export type Settle = (error: TailraceError | undefined) => void;

export function settled(wait: (settle: Settle) => void): Promise<void> {
  return new Promise((resolve, reject) => wait((error) => (error ? reject(error) : resolve())));
}

export interface Waiter {
  readonly endOffset: number;
  settle(error: TailraceError | undefined): void;
}

/** Replies that wait for a log to reach an offset. They are settled in the order in which they came. */
export class Waiters {
  readonly #queue = new Queue<Waiter>();

  /** Settles at once if `reachedOffset` is far enough. */
  add(waiter: Waiter, reachedOffset: number): void {
    if (waiter.endOffset <= reachedOffset) waiter.settle(undefined);
    else this.#queue.push(waiter);
  }

  reach(offset: number): void {
    for (let next = this.#queue.at(0); next && next.endOffset <= offset; next = this.#queue.at(0)) {
      this.#queue.shift();
      next.settle(undefined);
    }
  }

  failAll(error: TailraceError): void {
    for (const waiter of this.#queue.drain()) waiter.settle(error);
  }
}
