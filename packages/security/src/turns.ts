import { TailraceError } from '@tailrace/errors';
import pLimit from 'p-limit';

/** A derivation takes milliseconds, so the last of these waits about a second. */
const MAX_WAITING = 256;

const oneAtATime = pLimit(1);

/**
 * Runs this thread's key derivations one at a time, since they share libuv's pool with the disk.
 * Fails with `OVERLOADED` when too many wait.
 */
export async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  if (oneAtATime.activeCount + oneAtATime.pendingCount < MAX_WAITING) return oneAtATime(work);
  throw new TailraceError('OVERLOADED', `${MAX_WAITING} passwords are waiting to be checked. Try again.`);
}
