import { hasCode, messageOf, TailraceError } from '@tailrace/errors';

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, 'ENOSPC', 'EDQUOT');
}

/** Whether a failed open or write harmed nothing and may work later. A failed sync never is: see `mustSync`. */
export function isShortage(error: unknown): boolean {
  return isDiskFull(error) || hasCode(error, 'EMFILE', 'ENFILE');
}

/** Whether the system refused a read for good, which is damage to one log and no reason to stop the store. */
export function isUnreadable(error: unknown): boolean {
  return error instanceof Error && 'code' in error && !(error instanceof TailraceError) && !isShortage(error);
}

export function corrupt(message: string): TailraceError {
  return new TailraceError('CORRUPT_DATA', message);
}

export function asDiskFailure(cause: unknown): Error {
  if (cause instanceof TailraceError || (cause instanceof Error && !('code' in cause))) return cause;
  return new TailraceError('DISK_FAILED', `The disk failed: ${messageOf(cause)}`, { cause });
}

/** Like `Promise.all`, but leaves nothing running when it rejects, and prefers a fault to a shortage. */
export async function finishAll(work: Iterable<Promise<unknown>>): Promise<void> {
  const reasons = (await Promise.allSettled(work))
    .filter((result) => result.status === 'rejected')
    .map((result) => result.reason);
  if (reasons.length > 0) throw reasons.find((reason) => !isShortage(reason)) ?? reasons[0];
}
