import { repeat } from '@tailrace/platform';
import { nodeClock } from '@tailrace/platform/node';
import { statusLine } from './status-line.js';

const REFRESH_MS = 250;

/** An empty one shows nothing. */
type Status = (elapsedMs: number) => string;

/** Of the work under way. What began last is shown. */
const statuses: Status[] = [];

/** Keeps a status line fresh on standard error while `work` runs, if that is a terminal. */
export async function withProgress<T>(status: Status, work: () => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work();
  const startMs = nodeClock.monotonic();
  const timer = repeat(nodeClock, REFRESH_MS, () => {
    if (statuses.at(-1) === status) statusLine.draw(status(nodeClock.monotonic() - startMs));
  });
  statuses.push(status);
  try {
    return await work();
  } finally {
    timer.cancel();
    statuses.splice(statuses.indexOf(status), 1);
    statusLine.clear();
  }
}
