import { TailraceError } from '@tailrace/errors';
import { abortable, type Random, sleep } from '@tailrace/platform';
import type { ClientPlatform } from './connection.js';

const FIRST_BACKOFF_MS = 20;
/** The wait stays at this for the first few seconds, in which a new leader is most likely to be elected. */
const FAILOVER_BACKOFF_MS = 100;
const FAILOVER_FAILURES = 30;
const MAX_BACKOFF_MS = 1000;

/** An address that has never worked. That points to a mistake in the settings, so clients do not wait it out. */
export class NeverReachedError extends TailraceError {
  constructor(message: string, options?: ErrorOptions) {
    super('UNREACHABLE', message, options);
  }
}

/** Whether a client should try again by itself. Retry loops ask this, and not `error.retriable`. */
export function worthRetrying(error: unknown): error is TailraceError {
  return error instanceof TailraceError && error.retriable && !(error instanceof NeverReachedError);
}

/** The wait after `failures` failures in a row. */
export function backoffMs(failures: number, random: Random): number {
  const ceilingMs =
    failures <= FAILOVER_FAILURES
      ? Math.min(FAILOVER_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1))
      : Math.min(MAX_BACKOFF_MS, FAILOVER_BACKOFF_MS * 2 ** (failures - FAILOVER_FAILURES));
  return jitteredMs(ceilingMs, random);
}

/** From half of the ceiling to all of it, so that those who failed together do not come back together. */
export function jitteredMs(ceilingMs: number, random: Random): number {
  return (ceilingMs * (1 + random.fraction())) / 2;
}

export interface RetryOptions {
  /** No attempt starts later than this. One that is under way runs to its own deadline. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
}

/** Repeats `attempt` while its errors are worth retrying. At the deadline it fails with the last of them. */
export async function retry<T>(
  { clock, random }: ClientPlatform,
  { timeoutMs, signal }: RetryOptions,
  attempt: (failures: number) => Promise<T>,
): Promise<T> {
  const deadlineMs = clock.monotonic() + timeoutMs;
  for (let failures = 0; ; ) {
    signal?.throwIfAborted();
    try {
      return await abortable(attempt(failures), signal);
    } catch (error) {
      const leftMs = deadlineMs - clock.monotonic();
      if (!worthRetrying(error) || leftMs <= 0) throw error;
      await sleep(clock, Math.min(leftMs, backoffMs(++failures, random)), signal);
    }
  }
}
