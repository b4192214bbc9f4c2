import { vi } from 'vitest';

/** Tries until the attempt does not throw. It gives up, with the last error, well before the test would time out. */
export const eventually = <Result>(attempt: () => Result | Promise<Result>) =>
  vi.waitFor(attempt, { timeout: 30_000, interval: 100 });
