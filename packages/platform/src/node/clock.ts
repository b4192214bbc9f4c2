import { performance } from 'node:perf_hooks';
import type { Clock } from '../clock.js';

// Taken at import, so that fake timers in an application's tests do not freeze its clients or embedded cluster.
const { setTimeout, clearTimeout, setImmediate } = globalThis;
const now = Date.now;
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
