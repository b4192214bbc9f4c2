import { TailraceError } from '@tailrace/errors';
import { type Clock, repeat, type Timer } from '@tailrace/platform';
import { SCRATCH_BYTES } from '@tailrace/protocol';
import { BodyPool } from '../body-pool.js';
import { HELD_FOR, type Hold, PATIENCE_MS } from './hold.js';
import { Share } from './share.js';

const DEFAULT_BUDGET_BYTES = 256 * 2 ** 20;
/** What is read at a time from a connection that may have to wait, and so what it then keeps. */
const CAUTIOUS_READ_BYTES = 4 * 1024;
const TICK_MS = 250;
/** Memory lingers if it is still held after this many ticks, whoever is to blame. */
const LINGERING_TICKS = 3;

/**
 * A shard's memory for requests and replies. Memory is taken for a whole request before any of it is read, so requests
 * that are half there never wait for each other. The eighth that no share has is for what is too small to wait.
 */
export class Budget {
  readonly clock: Clock;
  readonly limitBytes: number;
  /** Its free memory gives way to what is in use. */
  readonly bodies = new BodyPool();
  /** For anything. */
  readonly general: Share;
  /** For clients' requests and replies of ordinary size, when the general share is full. */
  readonly modest: Share;
  /** For other brokers and the controller, likewise. */
  readonly peers: Share;
  readonly scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  readonly cautiousScratch = this.scratch.subarray(0, CAUTIOUS_READ_BYTES);
  usedBytes = 0;
  /** The most that has been in use or free in the pool. */
  peakBytes = 0;
  readonly #shares: readonly Share[];
  /** Held outside the shares. */
  #smallBytes = 0;
  #ticker: Timer | undefined;
  #willServe = false;

  constructor(clock: Clock, limitBytes = DEFAULT_BUDGET_BYTES) {
    this.clock = clock;
    this.limitBytes = limitBytes;
    this.general = new Share(limitBytes / 2);
    this.modest = new Share((limitBytes * 3) / 16, limitBytes / 16);
    this.peers = new Share(limitBytes / 8);
    this.#shares = [this.peers, this.modest, this.general];
  }

  get isShort(): boolean {
    return this.general.isShort || this.modest.isShort;
  }

  hasRoomForSmall(sizeBytes: number): boolean {
    return this.#smallBytes + sizeBytes <= this.limitBytes / 8;
  }

  book(hold: Hold, addedBytes: number): void {
    this.usedBytes += addedBytes;
    this.bodies.fitInto(this.limitBytes - this.usedBytes);
    this.peakBytes = Math.max(this.peakBytes, this.usedBytes + this.bodies.freeBytes);
    const { share } = hold;
    if (!share) {
      this.#smallBytes += addedBytes;
      return;
    }
    share.usedBytes += addedBytes;
    if (hold.sizeBytes === 0) share.holds.delete(hold);
    else share.holds.add(hold);
    this.#ticker ??= repeat(this.clock, TICK_MS, () => this.#tick());
    if (addedBytes < 0 && share.isShort) this.serveSoon();
  }

  /** Not at once, since whoever is served goes on with its connection, and the caller is in the middle of its own. */
  serveSoon(): void {
    if (this.#willServe) return;
    this.#willServe = true;
    this.clock.defer(() => {
      this.#willServe = false;
      for (const share of this.#shares) share.serve();
    });
  }

  /** Replies that have been made cannot wait, so many that go unread can overrun the budget with nobody waiting. */
  #isNeededBack(share: Share): boolean {
    return share.isWaitedFor || (this.usedBytes > this.limitBytes && share.holds.size > 1);
  }

  /** Time is counted in ticks, so that a shard which was itself held up blames nobody for that. */
  #tick(): void {
    for (const share of this.#shares) {
      for (const hold of share.holds) {
        if (hold.reason === undefined) continue;
        if (++hold.ageTicks >= LINGERING_TICKS) hold.account.noteLingering();
        const isExcused = hold.account.isWaitingForLogs && hold.reason !== HELD_FOR.reading;
        hold.patienceMs = Math.max(isExcused ? PATIENCE_MS : 0, hold.patienceMs - TICK_MS);
        if (hold.patienceMs > 0 || !this.#isNeededBack(share)) continue;
        const message = `It held ${hold.sizeBytes} bytes for ${hold.reason}, while others waited for memory.`;
        hold.account.evict(new TailraceError('OVERLOADED', message));
      }
    }
    if (this.#shares.some((share) => share.holds.size > 0)) return;
    this.#ticker?.cancel();
    this.#ticker = undefined;
  }
}
