import { printable } from '@tailrace/errors';
import { repeat } from '@tailrace/platform';
import { nodeClock } from '@tailrace/platform/node';

const REFRESH_MS = 250;
const CLEAR_LINE = '\r\x1b[K';

/** Keeps a status line fresh on standard error while `work` runs, if that is a terminal. */
export async function withProgress<T>(status: () => string, work: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  const timer = repeat(nodeClock, REFRESH_MS, () => {
    // A line that wrapped could not be cleared.
    process.stderr.write(CLEAR_LINE + printable(status()).slice(0, (process.stderr.columns || Infinity) - 1));
  });
  try {
    return await work;
  } finally {
    timer.cancel();
    process.stderr.write(CLEAR_LINE);
  }
}
