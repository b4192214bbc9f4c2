import { type Clock, deferred, type Timer } from '@tailrace/platform';
import type { Blockage } from '@tailrace/rpc';
import type { Sighting } from './descriptions.js';
import type { Member } from './state.js';
import { checkAfter, RETRY_MS } from './timing.js';

const MAX_HEARTBEAT_INTERVAL_MS = 1000;

/** The connection that a heartbeat came in by. */
export interface Caller {
  readonly address: string;
  /** Fails unless its user may read all of these topics. */
  checkReads(topics: readonly string[]): void;
  /** Notes that a reply is held on purpose, until the result is called. `answerNow` asks for it early. */
  hold(answerNow: () => void): () => void;
}

export type Expiry = 'silent' | 'slow to release';

/** What one coordinator knows of a member and does not store: its deadlines, and its heartbeat that is being held. */
export class MemberSession implements Sighting {
  address = '';
  blockages: readonly Blockage[] = [];
  /** Another consumer has asked for this one's instance id since it was last heard from. */
  hasSuccessor = false;
  readonly #clock: Clock;
  readonly #onExpired: (expiry: Expiry) => void;
  #member: Member;
  #sessionEndsMs = 0;
  /** By the epoch that took partitions away. */
  #releaseByMs = new Map<number, number>();
  #timer: Timer | undefined;
  #answerHeld: (() => void) | undefined;
  #repliesInWaiting = 0;
  #closed = false;

  constructor(clock: Clock, member: Member, onExpired: (expiry: Expiry) => void) {
    this.#clock = clock;
    this.#member = member;
    this.#onExpired = onExpired;
    this.#renew();
    this.follow(member);
  }

  get epoch(): number {
    return this.#member.epoch;
  }

  heard(address: string, blockages: readonly Blockage[]): void {
    this.address = address;
    this.blockages = blockages;
    this.hasSuccessor = false;
    this.#renew();
    this.#answerHeld?.();
  }

  /** Takes up a change to the member's records. */
  follow(member: Member): void {
    const before = this.#member;
    this.#member = member;
    if (member.away && !before.away) {
      this.blockages = [];
      this.#renew();
    }
    const deadlineMs = this.#clock.monotonic() + member.terms.releaseTimeoutMs;
    this.#releaseByMs = new Map(
      member.revoked.map(({ revokedEpoch }) => [
        revokedEpoch,
        this.#releaseByMs.get(revokedEpoch) ?? deadlineMs,
      ]),
    );
    this.#wakeIn(this.#remainingMs());
    if (member.away || member.epoch !== before.epoch) this.#answerHeld?.();
  }

  /** Resolves when there is news for the member, or a heartbeat interval has passed. */
  hold(caller: Caller): Promise<void> {
    const held = deferred();
    const answer = () => {
      this.#answerHeld = undefined;
      timer.cancel();
      endHold();
      held.resolve();
    };
    const intervalMs = Math.min(MAX_HEARTBEAT_INTERVAL_MS, this.#member.terms.sessionTimeoutMs / 3);
    const timer = this.#clock.after(intervalMs, answer);
    const endHold = caller.hold(answer);
    this.#answerHeld = answer;
    return held.promise;
  }

  /** A member sends no heartbeat until it has this reply, so the time that replication takes is not its silence. */
  async excuse<Reply>(reply: Promise<Reply>): Promise<Reply> {
    const sinceMs = this.#clock.monotonic();
    this.#repliesInWaiting++;
    try {
      return await reply;
    } finally {
      this.#repliesInWaiting--;
      const nowMs = this.#clock.monotonic();
      const waitedMs = nowMs - sinceMs;
      this.#sessionEndsMs = Math.min(
        this.#sessionEndsMs + waitedMs,
        nowMs + this.#member.terms.sessionTimeoutMs,
      );
    }
  }

  close(): void {
    this.#closed = true;
    this.#timer?.cancel();
    this.#answerHeld?.();
  }

  #renew(): void {
    this.#sessionEndsMs = this.#clock.monotonic() + this.#member.terms.sessionTimeoutMs;
  }

  #remainingMs(): number {
    return Math.min(this.#sessionEndsMs, ...this.#releaseByMs.values()) - this.#clock.monotonic();
  }

  #wakeIn(delayMs: number): void {
    this.#timer?.cancel();
    this.#timer = checkAfter(this.#clock, delayMs, this.#check);
  }

  readonly #check = (): void => {
    if (this.#closed) return;
    const remainingMs = this.#remainingMs();
    this.#wakeIn(remainingMs > 0 ? remainingMs : RETRY_MS);
    if (remainingMs <= 0 && this.#repliesInWaiting === 0)
      this.#onExpired(this.#sessionEndsMs <= this.#clock.monotonic() ? 'silent' : 'slow to release');
  };
}
