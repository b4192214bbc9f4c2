import { TailraceError } from '@tailrace/errors';
import type { Clock, Socket, Timer } from '@tailrace/platform';
import type { Scratch } from '@tailrace/protocol';
import { footprintOf } from './body-pool.js';
import { type Account, LIGHT_BYTES } from './memory/account.js';
import { HELD_FOR, type Hold, PATIENCE_MS } from './memory/hold.js';
import { type Meter, RECHECK_MS } from './quotas/meter.js';
import type { ReadPacer } from './read-pacer.js';
import type { Seat } from './seats.js';

/** While others wait, a request has to arrive at this rate, or at one that completes it in this time if that is higher. */
const MIN_ARRIVAL_BYTES_PER_MS = 256;
const MAX_ARRIVAL_MS = 30_000;
/** Longer than a follower can lag and stay in sync. */
const PEER_PATIENCE_MS = 10_000;

/** A `metered` request waits for its connection's quota. */
export type Traffic = 'client' | 'metered' | 'peer';

/** A front end, as its inlet sees it. */
export interface Reader {
  /** The request that got no memory can have it now. */
  resume(): void;
  /** Called again and again while a request waits for its quota. */
  onThrottled?(): void;
}

interface Arrival {
  readonly hold: Hold;
  readonly body: Buffer;
  readonly patienceMs: number;
}

export interface InletParts {
  readonly clock: Clock;
  readonly socket: Socket;
  readonly account: Account;
  readonly seat: Seat;
  readonly meter: Meter;
  readonly pacer: ReadPacer;
}

/** Lets a connection's requests in one at a time, as its quota and the shard's memory allow, by pausing its socket. */
export class Inlet {
  reader: Reader | undefined;
  readonly #parts: InletParts;
  /** For the next request, which waited for it. */
  #granted: Hold | undefined;
  #arriving: Arrival | undefined;
  #timer: Timer | undefined;
  #isWaiting = false;
  #hasBacklog = false;
  #isYielding = false;
  #isPaused = false;
  #isClosed = false;

  constructor(parts: InletParts) {
    this.#parts = parts;
  }

  readonly scratch: Scratch = () => {
    const { budget, isProven } = this.#parts.account;
    return isProven && !budget.isShort ? budget.scratch : budget.cautiousScratch;
  };

  /** Memory for the next request. Without any, the reader is resumed later. Fails with `OVERLOADED`. */
  take(sizeBytes: number, traffic: Traffic): Buffer | undefined {
    const { account, seat, meter } = this.#parts;
    const isPeer = traffic === 'peer';
    seat.confirm(isPeer);
    if (!this.#granted && traffic === 'metered' && meter.waitMs > 0) return this.#waitForQuota();
    const hold = this.#granted ?? account.tryHold(footprintOf(sizeBytes), isPeer, sizeBytes);
    if (!hold) return this.#waitForMemory(sizeBytes, isPeer);
    this.#granted = undefined;
    const patienceMs = isPeer ? PEER_PATIENCE_MS : PATIENCE_MS;
    hold.blame(HELD_FOR.arrival, patienceMs);
    const body = account.budget.bodies.take(sizeBytes);
    this.#arriving = { hold, body, patienceMs };
    return body;
  }

  /** Bytes have been read. They buy time for the request that is arriving. */
  noteProgress(count: number): void {
    if (!this.#arriving) return;
    const { hold, body, patienceMs } = this.#arriving;
    const earnedMs = count / Math.max(MIN_ARRIVAL_BYTES_PER_MS, body.length / MAX_ARRIVAL_MS);
    hold.patienceMs = Math.min(hold.patienceMs + earnedMs, patienceMs);
    const { account, pacer } = this.#parts;
    if (body.length <= LIGHT_BYTES || !account.budget.isShort || this.#isYielding) return;
    this.#isYielding = pacer.mustPauseAfter(count, this.#stopYielding);
    this.#steer();
  }

  /** The request is whole. The caller now owns its body and its hold. */
  arrived(): Hold {
    const { hold, body, patienceMs } = this.#arriving as Arrival;
    this.#arriving = undefined;
    this.#parts.account.noteMoved(body.length);
    hold.blame(HELD_FOR.request, patienceMs);
    return hold;
  }

  /** While whole requests wait to be started, no more are read. */
  setBacklog(hasBacklog: boolean): void {
    this.#hasBacklog = hasBacklog;
    this.#steer();
  }

  /** Only once the socket has closed, since until then it can still write to the body that was arriving. */
  close(): void {
    this.#isClosed = true;
    this.#timer?.cancel();
    if (!this.#arriving) return;
    this.#arriving.hold.release();
    this.#parts.account.budget.bodies.give(this.#arriving.body);
    this.#arriving = undefined;
  }

  #waitForQuota(): undefined {
    const { clock, meter } = this.#parts;
    this.reader?.onThrottled?.();
    this.#timer = clock.after(Math.min(meter.waitMs, RECHECK_MS), () => this.#retry());
    this.#isWaiting = true;
    this.#steer();
  }

  #waitForMemory(sizeBytes: number, isPeer: boolean): undefined {
    void this.#parts.account.hold(footprintOf(sizeBytes), isPeer, sizeBytes).then((hold) => {
      if (this.#isClosed) return hold?.release();
      this.#granted = hold;
      this.#retry();
    });
    this.#isWaiting = true;
    this.#steer();
  }

  #retry(): void {
    this.#isWaiting = false;
    try {
      this.reader?.resume();
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#parts.socket.destroy(error);
      return;
    }
    this.#steer();
  }

  readonly #stopYielding = (): void => {
    this.#isYielding = false;
    this.#steer();
  };

  #steer(): void {
    const isPaused = this.#isWaiting || this.#hasBacklog || this.#isYielding;
    if (isPaused === this.#isPaused) return;
    this.#isPaused = isPaused;
    if (isPaused) this.#parts.socket.pause();
    else this.#parts.socket.resume();
  }
}
