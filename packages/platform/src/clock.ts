export interface Timer {
  cancel(): void;
}

export interface Clock {
  /** Milliseconds since the Unix epoch. It can jump, so deadlines use `monotonic`. */
  now(): number;
  /** Milliseconds since an arbitrary moment. */
  monotonic(): number;
  /** A pending timer keeps the process alive unless it is a `background` one. */
  after(delayMs: number, callback: () => void, options?: { background?: boolean }): Timer;
  /** Runs once the IO events that are ready now have been handled. */
  defer(callback: () => void): void;
}

/** Rejects with the signal's reason when it aborts. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      timer.cancel();
      reject(signal?.reason);
    };
    const timer = clock.after(delayMs, () => {
      signal?.removeEventListener('abort', abort);
      resolve();
    });
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/** Calls back every `intervalMs` until cancelled, without keeping the process alive. */
export function repeat(clock: Clock, intervalMs: number, callback: () => void): Timer {
  const schedule = (): Timer =>
    clock.after(
      intervalMs,
      () => {
        timer = schedule();
        callback();
      },
      { background: true },
    );
  let timer = schedule();
  return { cancel: () => timer.cancel() };
}
