import type { Clock, Timer } from '@tailrace/platform';

/** How soon a change that could not be written is tried again. */
export const RETRY_MS = 500;

/** Sets a member's deadline. After a pause of this process, the heartbeats that wait in its sockets are read first. */
export function checkAfter(clock: Clock, delayMs: number, check: () => void): Timer {
  return clock.after(Math.ceil(delayMs), () => clock.defer(check), { background: true });
}
