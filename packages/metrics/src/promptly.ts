import type { Clock } from '@tailrace/platform';

/**
 * Wraps a call that may hang. The wrapper gives undefined if the call fails or is not over in time. Callers share the
 * one that is under way, so nothing piles up behind it, and once that is late they wait no more.
 */
export function promptly<T>(
  clock: Clock,
  timeoutMs: number,
  call: () => Promise<T>,
): () => Promise<T | undefined> {
  let answer: Promise<T | undefined> | undefined;
  return () => {
    answer ??= new Promise((resolve) => {
      const timer = clock.after(timeoutMs, () => resolve(undefined));
      const finish = (result?: T) => {
        timer.cancel();
        answer = undefined;
        resolve(result);
      };
      call().then(finish, () => finish());
    });
    return answer;
  };
}
