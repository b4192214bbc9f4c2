import { performance } from 'node:perf_hooks';
import * as timers from 'node:timers';
import { runInNewContext } from 'node:vm';
import type { Clock } from '../clock.js';

// An application's tests may fake the globals, even before this loads. That must not freeze its clients or embedded
// cluster, so nothing here is read from them. Only a fresh context has a Date that is certain to be real.
const { setTimeout, clearTimeout, setImmediate } = timers;
const now: () => number = runInNewContext('Date.now');
const monotonic = performance.now.bind(performance);

/** Node fires a timer with a longer delay at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

export const nodeClock: Clock = {
  now,
  monotonic,
  after(delayMs, callback, options) {
    let timeout: NodeJS.Timeout;
    const wait = (remainingMs: number) => {
      timeout =
        remainingMs > MAX_DELAY_MS
          ? setTimeout(() => wait(remainingMs - MAX_DELAY_MS), MAX_DELAY_MS)
          : setTimeout(callback, Math.max(remainingMs, 0));
      if (options?.background) timeout.unref();
    };
    wait(delayMs);
    return { cancel: () => clearTimeout(timeout) };
  },
  defer(callback) {
    setImmediate(callback);
  },
};
