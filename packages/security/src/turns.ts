import { TailraceError } from '@tailrace/errors';

/** A derivation takes milliseconds, so the last of these waits about a second. */
const MAX_WAITING = 256;

let waitingCount = 0;
let last: Promise<unknown> = Promise.resolve();

/**
 * Runs this thread's key derivations one at a time, since they share libuv's pool with the disk.
 * Fails with `OVERLOADED` when too many wait.
 */
export async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  if (waitingCount >= MAX_WAITING)
    throw new TailraceError('OVERLOADED', `${MAX_WAITING} passwords are waiting to be checked. Try again.`);
  waitingCount++;
  const result = last.then(work).finally(() => waitingCount--);
  last = result.then(
    () => {},
    () => {},
  );
  return result;
}
