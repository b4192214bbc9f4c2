import type { Clock } from '@tailrace/platform';
import { quote } from '@tailrace/rpc';
import type { Logger } from 'pino';

const WINDOW_MS = 10_000;
const LINES_PER_WINDOW = 10;

/** Logs a shard's failed sign-ins: the first few of a burst one by one, and the rest as a count. */
export class RefusalLog {
  totalCount = 0;
  readonly #clock: Clock;
  readonly #logger: Logger;
  #count = 0;

  constructor(clock: Clock, logger: Logger) {
    this.#clock = clock;
    this.#logger = logger;
  }

  note(remote: string, claimedName: string | undefined, reason: string): void {
    this.totalCount++;
    if (this.#count === 0) this.#clock.after(WINDOW_MS, () => this.#sumUp(), { background: true });
    if (++this.#count > LINES_PER_WINDOW) return;
    const who = claimedName === undefined ? remote : `${quote(claimedName)} at ${remote}`;
    this.#logger.warn(`Did not sign in ${who}. ${reason}`);
  }

  #sumUp(): void {
    const unlogged = this.#count - LINES_PER_WINDOW;
    if (unlogged > 0)
      this.#logger.warn(`${unlogged} more sign-ins failed in the last ${WINDOW_MS / 1000} s.`);
    this.#count = 0;
  }
}
