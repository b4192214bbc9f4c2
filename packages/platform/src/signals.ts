import { setMaxListeners } from 'node:events';

/** Aborts `controller` when one of the signals aborts, until the function that it returns is called. */
export function followSignals(
  controller: AbortController,
  signals: readonly (AbortSignal | undefined)[],
): () => void {
  const abort = () => controller.abort(signals.find((signal) => signal?.aborted)?.reason);
  for (const signal of signals) {
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
  }
  return () => {
    for (const signal of signals) signal?.removeEventListener('abort', abort);
  };
}

/** Like `AbortSignal.any`, which on Node 20 leaves memory behind on a long-lived signal each time it is called. */
export async function withSignals<T>(
  signals: readonly (AbortSignal | undefined)[],
  use: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const stopFollowing = followSignals(controller, signals);
  try {
    return await use(controller.signal);
  } finally {
    stopFollowing();
  }
}
