import { abortable, type Clock, sleep } from '@tailrace/platform';
import { REFUSAL_DELAY_MS } from '@tailrace/security';

/**
 * Slows guessing. A connection can make many calls at once, so a delay alone would not: its passwords are checked one
 * at a time, which also keeps it from filling the queue of key derivations that all callers share.
 */
export class PasswordChecks {
  readonly #clock: Clock;
  /** By the caller's address. None rejects. */
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The signal ends only the wait for a turn, so cancelling a call does not bring the next guess forward. */
  async inTurn<T>(remote: string, signal: AbortSignal, check: () => Promise<T>): Promise<T> {
    for (let earlier = this.#underWay.get(remote); earlier; earlier = this.#underWay.get(remote))
      await abortable(earlier, signal);
    const refuseAtMs = this.#clock.monotonic() + REFUSAL_DELAY_MS;
    const outcome = check().catch(async (error) => {
      await sleep(this.#clock, refuseAtMs - this.#clock.monotonic());
      throw error;
    });
    const endTurn = () => this.#underWay.delete(remote);
    this.#underWay.set(remote, outcome.then(endTurn, endTurn));
    return outcome;
  }
}
