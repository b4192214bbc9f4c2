import { setMaxListeners } from 'node:events';
import { followSignals } from '@tailrace/platform';

export interface ScopedCall {
  /** Aborts with the caller's signal, with `abort`, or when the scope closes. */
  readonly signal: AbortSignal;
  abort(reason: unknown): void;
  /** Must follow every `begin`. */
  end(): void;
}

/** The calls under way on something that can close. Unlike `AbortSignal.any`, it keeps nothing of a finished call. */
export class CallScope {
  readonly #closing = new AbortController();

  constructor() {
    setMaxListeners(0, this.#closing.signal);
  }

  /** Throws when the scope is closed or the signal has aborted. */
  begin(callerSignal: AbortSignal | undefined): ScopedCall {
    const signals = [this.#closing.signal, callerSignal];
    for (const signal of signals) signal?.throwIfAborted();
    const call = new AbortController();
    return { signal: call.signal, abort: (reason) => call.abort(reason), end: followSignals(call, signals) };
  }

  close(reason: Error): void {
    this.#closing.abort(reason);
  }
}
