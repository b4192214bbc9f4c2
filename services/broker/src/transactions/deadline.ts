import { type Clock, type Deferred, deferred } from '@tailrace/platform';

/** Runs `work` with a promise that resolves after the delay, unless `work` has finished by then. */
export async function withDeadline<T>(
  clock: Clock,
  delayMs: number,
  work: (due: Promise<void>) => Promise<T>,
): Promise<T> {
  const due: Deferred<void> = deferred();
  const timer = clock.after(delayMs, due.resolve, { background: true });
  try {
    return await work(due.promise);
  } finally {
    timer.cancel();
  }
}
