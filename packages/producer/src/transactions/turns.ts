import { TailraceError } from '@tailrace/errors';
import {
  abortable,
  type Clock,
  type Deferred,
  deferred,
  Queue,
  repeat,
  type Timer,
} from '@tailrace/platform';

/**
 * Lets transactions' bodies run one at a time, in order. A body that awaits another transaction of its producer looks like any
 * slow body with a caller waiting, so those who wait give up once the body has outlasted a transaction's timeout.
 */
export class Turns {
  readonly #clock: Clock;
  readonly #timeoutMs: number;
  readonly #waiting = new Queue<Deferred<void>>();
  #isTaken = false;
  /** When the running body began, while there is one. */
  #bodySinceMs: number | undefined;
  #checker: Timer | undefined;
  #idle: Deferred<void> | undefined;

  constructor(clock: Clock, timeoutMs: number) {
    this.#clock = clock;
    this.#timeoutMs = timeoutMs;
  }

  /** Resolves once nobody has a turn or waits for one. */
  get idle(): Promise<void> {
    if (!this.#isTaken) return Promise.resolve();
    this.#idle ??= deferred();
    return this.#idle.promise;
  }

  /** Once this resolves, the caller has to `pass`. */
  async take(signal: AbortSignal | undefined): Promise<void> {
    if (!this.#isTaken) {
      this.#isTaken = true;
      return;
    }
    const turn = deferred();
    this.#waiting.push(turn);
    this.#checker ??= repeat(this.#clock, Math.min(1000, this.#timeoutMs), () => this.#check());
    try {
      await abortable(turn.promise, signal);
    } catch (error) {
      turn.promise.then(
        () => this.pass(),
        () => {},
      );
      throw error;
    }
  }

  pass(): void {
    const next = this.#waiting.shift();
    if (next) {
      next.resolve();
      return;
    }
    this.#stopChecking();
    this.#isTaken = false;
    this.#idle?.resolve();
    this.#idle = undefined;
  }

  async timeBody<T>(body: Promise<T>): Promise<T> {
    this.#bodySinceMs = this.#clock.monotonic();
    try {
      return await body;
    } finally {
      this.#bodySinceMs = undefined;
    }
  }

  refuseWaiting(error: TailraceError): void {
    this.#stopChecking();
    for (const turn of this.#waiting.drain()) turn.reject(error);
  }

  #check(): void {
    if (this.#bodySinceMs === undefined) return;
    if (this.#clock.monotonic() - this.#bodySinceMs <= this.#timeoutMs) return;
    this.refuseWaiting(
      new TailraceError(
        'TIMEOUT',
        `The transaction did not begin, since the body of an earlier one has been running for over ${this.#timeoutMs} ms ` +
          '(transactionTimeoutMs). Does that body wait for this transaction? They cannot be nested.',
      ),
    );
  }

  #stopChecking(): void {
    this.#checker?.cancel();
    this.#checker = undefined;
  }
}
