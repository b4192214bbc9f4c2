import { createHash } from 'node:crypto';
import type { Clock } from '@tailrace/platform';

/** The most subjects that can be ahead of their quotas at once. One that is not needs no slot. */
const SLOTS = 65_536;
const PROBES = 16;
/** How much of its quota a subject can use at once, after being idle. */
const BURST_MS = 1000;
const MICROSECONDS = 1000;

/** Two 64-bit numbers a slot: a hash of its bucket's name, and when all that it has used will have been paid for. */
export function newLedgerMemory(): SharedArrayBuffer {
  return new SharedArrayBuffer(SLOTS * 2 * BigInt64Array.BYTES_PER_ELEMENT);
}

/** One subject's bytes in one direction. */
export interface Bucket {
  readonly key: bigint;
  readonly bytesPerSecond: number;
}

/** The rate is part of the key, so a changed quota starts with no debt. */
export function bucketOf(name: string, bytesPerSecond: number): Bucket {
  const key = createHash('sha256').update(`${bytesPerSecond} ${name}`).digest().readBigInt64BE();
  return { key, bytesPerSecond };
}

/** What subjects have used, in memory that all of a broker's shards share. */
export class Ledger {
  readonly #slots: BigInt64Array;
  readonly #clock: Clock;
  /** Threads' monotonic clocks need not start together. */
  readonly #originMs: number;

  constructor(memory: SharedArrayBuffer, clock: Clock) {
    this.#slots = new BigInt64Array(memory);
    this.#clock = clock;
    this.#originMs = clock.now() - clock.monotonic();
  }

  /** Adds to a bucket's debt, and gives how long its subject should now wait. */
  charge({ key, bytesPerSecond }: Bucket, sizeBytes: number): number {
    const now = BigInt(Math.round((this.#originMs + this.#clock.monotonic()) * MICROSECONDS));
    const cost = BigInt(Math.ceil((sizeBytes / bytesPerSecond) * 1000 * MICROSECONDS));
    const at = this.#slotOf(key, now) + 1;
    for (;;) {
      const before = Atomics.load(this.#slots, at);
      const paidAt = (before > now ? before : now) + cost;
      if (Atomics.compareExchange(this.#slots, at, before, paidAt) === before)
        return Math.max(0, Number(paidAt - now) / MICROSECONDS - BURST_MS);
    }
  }

  /** Where every slot that it could have is in debt, it shares the one that will be free first. Nobody gains by that. */
  #slotOf(key: bigint, now: bigint): number {
    const slots = this.#slots;
    const first = Number(BigInt.asUintN(32, key));
    let best = (first % SLOTS) * 2;
    for (let probe = 0; probe < PROBES; probe++) {
      const at = ((first + probe) % SLOTS) * 2;
      if (Atomics.load(slots, at) === key) return at;
      if (Atomics.load(slots, at + 1) < Atomics.load(slots, best + 1)) best = at;
    }
    if (Atomics.load(slots, best + 1) <= now) Atomics.store(slots, best, key);
    return best;
  }
}
