import type { Meter } from '../shard/quotas/meter.js';

const MAX_INT32 = 2 ** 31 - 1;

/** A client sends nothing for this long, and adds it to the timeouts of the requests that it has sent. */
export function throttleTimeOf(meter: Meter): number {
  return Math.min(Math.ceil(meter.waitMs), MAX_INT32);
}
