export interface ScopedCall {
  /** Aborts with the caller's signal, with `abort`, or when the scope closes. */
  readonly signal: AbortSignal;
  abort(reason: unknown): void;
  /** Must follow every `begin`. */
  end(): void;
}

/** The calls under way on something that can close. Unlike `AbortSignal.any`, it keeps nothing of a finished call. */
export class CallScope {
  readonly #calls = new Set<AbortController>();
  #closedBy: Error | undefined;

  /** Throws when the scope is closed or the signal has aborted. */
  begin(callerSignal: AbortSignal | undefined): ScopedCall {
    if (this.#closedBy) throw this.#closedBy;
    callerSignal?.throwIfAborted();
    const call = new AbortController();
    const follow = () => call.abort(callerSignal?.reason);
    callerSignal?.addEventListener('abort', follow);
    this.#calls.add(call);
    return {
      signal: call.signal,
      abort: (reason) => call.abort(reason),
      end: () => {
        callerSignal?.removeEventListener('abort', follow);
        this.#calls.delete(call);
      },
    };
  }

  close(reason: Error): void {
    this.#closedBy ??= reason;
    for (const call of this.#calls) call.abort(this.#closedBy);
  }
}
