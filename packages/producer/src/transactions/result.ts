import { quiet } from '../quiet.js';
import type { Thrown } from './verdict.js';

/**
 * What `transaction` returns. A chain of them fails as one, so the application may await any of those that failed. It
 * notices being awaited, so that a failure which nobody hears of is still an unhandled rejection, of the chain's last.
 */
export class TransactionResult<Value> extends Promise<Value> {
  #isHeard = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  constructor(outcome: Promise<Value>, earlier: TransactionResult<unknown> | undefined) {
    super((resolve, reject) => outcome.then(resolve, reject));
    void earlier?.failure().then((failure) => {
      if (failure && earlier.#isHeard) quiet(this);
    });
  }

  /** Resolves once it has ended. Whoever calls this has to pass the failure on. */
  failure(): Promise<Thrown | undefined> {
    return super.then(
      () => undefined,
      (thrown) => ({ thrown }),
    );
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise, and `await`, `catch` and `finally` all come here.
  override then<Fulfilled = Value, Rejected = never>(
    onFulfilled?: ((value: Value) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.#isHeard = true;
    return super.then(onFulfilled, onRejected);
  }
}
