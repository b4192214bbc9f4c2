import type { TailraceError } from '@tailrace/errors';
import { lengthOf, type SendPart, type Socket } from '@tailrace/platform';
import { footprintOf } from '../body-pool.js';
import type { Budget } from './budget.js';
import { HELD_FOR, Hold, PATIENCE_MS } from './hold.js';
import type { Claim, Share } from './share.js';

/** A request or a reply of up to this size does not wait for memory, until such fill their part of the budget. */
export const SMALL_BYTES = 16 * 1024;
/** A connection can have this much even then, so that it can always be heard. */
const OWN_BYTES = 1024;
/** The modest share takes claims of up to this part of the budget, and from a connection that is not proven, of this size. */
const MODEST_BYTES = 2 ** 20;
const MODEST_PART = 1 / 32;
/** A connection that has moved this much has shown that it finishes what it starts. */
const PROVEN_BYTES = 256 * 1024;
/** The reserve is for connections that want no more than this at a time, and have let no memory linger for this long. */
export const LIGHT_BYTES = 2 * 2 ** 20;
const LINGERING_MEMORY_MS = 10_000;
/** A socket does not tell how much of a reply has left, so a reader is given the time that this rate would take. */
const MIN_READ_BYTES_PER_MS = 2048;
/** A range takes no memory, but keeps a file open. This bounds how many do. */
const FILE_RANGE_BYTES = 64 * 1024;
/** A range that is to be encrypted goes through memory a piece at a time, once plain and once not. */
const TLS_RANGE_BYTES = 512 * 1024;
/** What is gathered at a time while memory is short. */
const SHORT_GATHER_BYTES = 256 * 1024;

/** A reply of batches that is about to be gathered. */
export interface Wish {
  readonly maxBytes: number;
  readonly readyBytes: number;
  /** It is sent even if it is over `maxBytes`. */
  readonly firstBatchBytes: number;
}

/** Memory for a reply that is about to be gathered. */
export interface Room {
  readonly hold: Hold;
  /** How many bytes of batches to gather. */
  readonly maxBytes: number;
}

/** One connection's use of its shard's budget. */
export class Account {
  readonly budget: Budget;
  /** Its requests are held up by the disk or by followers, which is no fault of the client's. */
  isWaitingForLogs = false;
  readonly #socket: Socket;
  readonly #isEncrypted: boolean;
  /** Each with what to call if the connection closes first. */
  #claims: Map<Claim, () => void> | undefined;
  #smallBytes = 0;
  #unsentBytes = 0;
  #movedBytes = 0;
  #promptAgainMs = -Infinity;
  #isClosed = false;

  constructor(budget: Budget, socket: Socket) {
    this.budget = budget;
    this.#socket = socket;
    this.#isEncrypted = socket.tls !== undefined;
  }

  get isProven(): boolean {
    return this.#movedBytes >= PROVEN_BYTES;
  }

  /** A request has arrived whole, or a reply has left. */
  noteMoved(sizeBytes: number): void {
    if (!this.isProven) this.#movedBytes += sizeBytes;
  }

  noteLingering(): void {
    this.#promptAgainMs = this.budget.clock.monotonic() + LINGERING_MEMORY_MS;
  }

  /** Undefined if it would have to wait. `demandBytes` is all that the connection wants now, of which this may be a part. */
  tryHold(
    sizeBytes: number,
    isPeer = false,
    likelyBytes = sizeBytes,
    demandBytes = likelyBytes,
  ): Hold | undefined {
    if (this.#isSmall(sizeBytes)) return new Hold(this, undefined, sizeBytes);
    const { general, modest } = this.budget;
    const share = general.hasRoomFor(sizeBytes) ? general : this.#shareFor(sizeBytes, isPeer, likelyBytes);
    const mayHave =
      share.hasRoomFor(sizeBytes) || (share === modest && this.#mayUseReserve(sizeBytes, demandBytes));
    return mayHave ? new Hold(this, share, sizeBytes) : undefined;
  }

  /** Waits its turn, after `tryHold` has failed. Undefined means that the connection has closed. */
  hold(sizeBytes: number, isPeer = false, likelyBytes = sizeBytes): Promise<Hold | undefined> {
    return new Promise((resolve) => {
      if (this.#isClosed) return resolve(undefined);
      const share = this.#shareFor(sizeBytes, isPeer, likelyBytes);
      const claim: Claim = {
        owner: this,
        sizeBytes,
        likelyBytes,
        grant: () => {
          this.#claims?.delete(claim);
          resolve(new Hold(this, share, sizeBytes));
        },
      };
      this.#claims ??= new Map();
      this.#claims.set(claim, () => {
        share.withdraw(claim);
        resolve(undefined);
      });
      share.enqueue(claim);
      this.budget.serveSoon();
    });
  }

  /** While memory is short, the room is for a smaller reply, and may have to be waited for. Undefined as for `hold`. */
  roomFor({ maxBytes, readyBytes, firstBatchBytes }: Wish): Room | Promise<Room | undefined> {
    const wantedBytes = Math.min(maxBytes, readyBytes);
    const wholeBytes = Math.max(wantedBytes, firstBatchBytes);
    const whole = this.tryHold(this.#worstCostOf(wholeBytes), false, wholeBytes);
    if (whole) return { hold: whole, maxBytes };
    // A wish can be larger than even an idle share. Taking half of what is spare leaves room for the next reader.
    const { general } = this.budget;
    const partBytes = Math.floor(general.spareBytes / 2 / this.#worstCostOf(1));
    if (partBytes > Math.max(SHORT_GATHER_BYTES, firstBatchBytes))
      return { hold: new Hold(this, general, this.#worstCostOf(partBytes)), maxBytes: partBytes };
    const shortBytes = Math.min(wantedBytes, SHORT_GATHER_BYTES);
    const sizeBytes = this.#worstCostOf(Math.max(shortBytes, firstBatchBytes));
    const hold = this.tryHold(sizeBytes, false, shortBytes, readyBytes);
    if (hold) return { hold, maxBytes: shortBytes };
    return this.hold(sizeBytes, false, shortBytes).then(
      (granted) => granted && { hold: granted, maxBytes: shortBytes },
    );
  }

  /**
   * Makes a reply whose size only making it tells. One that is large and finds no room is dropped, and made again when
   * there is some, so `make` must be safe to repeat.
   */
  async fit(make: () => Promise<SendPart[]>): Promise<{ parts: SendPart[]; hold: Hold | undefined }> {
    let parts = await make();
    const sizeBytes = this.#costOf(parts);
    const hold = this.tryHold(sizeBytes);
    if (hold) return { parts, hold };
    parts = [];
    const granted = await this.hold(sizeBytes);
    try {
      return { parts: granted ? await make() : parts, hold: granted };
    } catch (error) {
      granted?.release();
      throw error;
    }
  }

  /** Sends, and counts the memory until it has left, in `reserved` if some was set aside. */
  send(parts: readonly SendPart[], done: () => void, reserved?: Hold): void {
    const costBytes = this.#costOf(parts);
    const sizeBytes = lengthOf(parts);
    let hold = reserved;
    if (hold?.share) {
      hold.resize(costBytes);
    } else {
      hold?.release();
      const isSmall = this.#smallBytes + costBytes <= SMALL_BYTES && this.#isSmall(costBytes);
      hold = new Hold(this, isSmall ? undefined : this.budget.general, costBytes);
    }
    this.#unsentBytes += sizeBytes;
    hold.blame(HELD_FOR.reading, PATIENCE_MS + this.#unsentBytes / MIN_READ_BYTES_PER_MS);
    this.#socket.send(parts, () => {
      this.#unsentBytes -= sizeBytes;
      this.noteMoved(sizeBytes);
      hold.release();
      done();
    });
  }

  book(hold: Hold, addedBytes: number): void {
    if (!hold.share) this.#smallBytes += addedBytes;
    this.budget.book(hold, addedBytes);
  }

  evict(reason: TailraceError): void {
    this.#socket.destroy(reason);
  }

  /** Ends its waits. What is held is released by whoever holds it. */
  close(): void {
    this.#isClosed = true;
    if (!this.#claims) return;
    for (const abandon of this.#claims.values()) abandon();
    this.#claims = undefined;
    this.budget.serveSoon();
  }

  #isSmall(sizeBytes: number): boolean {
    if (sizeBytes > SMALL_BYTES) return false;
    return this.budget.hasRoomForSmall(sizeBytes) || this.#smallBytes + sizeBytes <= OWN_BYTES;
  }

  /** Those who are not proven get half, so that new connections which stall cannot keep the others out. */
  #mayUseReserve(sizeBytes: number, demandBytes: number): boolean {
    const { modest, clock } = this.budget;
    if (demandBytes > LIGHT_BYTES || clock.monotonic() < this.#promptAgainMs) return false;
    return modest.hasReserveFor(sizeBytes, this.isProven ? 1 : 1 / 2);
  }

  #shareFor(sizeBytes: number, isPeer: boolean, likelyBytes: number): Share {
    const { general, modest, peers, limitBytes } = this.budget;
    if (isPeer) return peers;
    const isLight = this.isProven || likelyBytes <= MODEST_BYTES;
    return isLight && sizeBytes <= limitBytes * MODEST_PART ? modest : general;
  }

  /** The pool rounds sizes up, at worst to double, and TLS makes a copy. */
  #worstCostOf(batchBytes: number): number {
    return batchBytes * (this.#isEncrypted ? 3 : 2);
  }

  #costOf(parts: readonly SendPart[]): number {
    let costBytes = 0;
    let rangeBytes = 0;
    for (const part of parts) {
      if ('file' in part) {
        costBytes += FILE_RANGE_BYTES;
        rangeBytes = Math.max(rangeBytes, part.lengthBytes);
      } else {
        costBytes += footprintOf(part.length) + (this.#isEncrypted ? part.length : 0);
      }
    }
    return costBytes + (this.#isEncrypted ? Math.min(rangeBytes, TLS_RANGE_BYTES) : 0);
  }
}
