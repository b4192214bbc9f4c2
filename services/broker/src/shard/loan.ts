import type { BodyPool } from './body-pool.js';

/**
 * The pooled memory that one outgoing message is copied to. Fresh memory would cost page faults, and V8 collects the
 * whole heap after every few dozen megabytes of it.
 */
export class Loan {
  readonly #pool: BodyPool;
  readonly #taken: Buffer[] = [];

  constructor(pool: BodyPool) {
    this.#pool = pool;
  }

  readonly take = (sizeBytes: number): Buffer => {
    const bytes = this.#pool.take(sizeBytes);
    this.#taken.push(bytes);
    return bytes;
  };

  /** Called once the socket has finished with the message. */
  readonly giveBack = (): void => {
    for (const bytes of this.#taken.splice(0)) this.#pool.give(bytes);
  };
}
