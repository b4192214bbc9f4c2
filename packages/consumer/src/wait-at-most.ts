import { MAX_DELAY_MS } from '@tailrace/connection';
import { type Clock, deferred } from '@tailrace/platform';

/** Resolves when the work has ended, however it did, or when the time is up. */
export async function waitAtMost(clock: Clock, timeoutMs: number, work: Promise<unknown>): Promise<void> {
  const over = deferred();
  const end = () => over.resolve();
  const timer = clock.after(Math.min(timeoutMs, MAX_DELAY_MS), end);
  work.then(end, end);
  await over.promise;
  timer.cancel();
}
