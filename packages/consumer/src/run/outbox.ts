import { type Clock, type Deferred, deferred } from '@tailrace/platform';
import type { CapturedRecord, Courier, Parcel } from '../group/parcel.js';
import type { Claim } from './feed.js';

/** Of `bufferBytes`. The rest is for the input, and for output that waits behind an unfinished record. */
export const OUTBOX_SHARE = 1 / 4;
/** After this long without a transaction, the next does not wait for the feed's regular commit. */
const QUIET_MS = 200;
/** Roughly what a record's objects take on the heap, beyond what its `sizeBytes` allows for a batch's header. */
const RECORD_OVERHEAD_BYTES = 64;

export function heldBytesOf(records: readonly CapturedRecord[]): number {
  let sizeBytes = 0;
  for (const record of records) sizeBytes += record.sizeBytes + RECORD_OVERHEAD_BYTES;
  return sizeBytes;
}

/** The output of each partition's finished prefix, from when it may be committed until it has been. */
export class Outbox {
  readonly #clock: Clock;
  readonly #limitBytes: number;
  readonly #courier: Courier;
  readonly #commit: () => void;
  readonly #ready = new Map<Claim, { readonly records: CapturedRecord[]; sizeBytes: number }>();
  #readyBytes = 0;
  /** What is ready, and what has been taken and not settled. */
  #heldBytes = 0;
  #takenAtMs = -Infinity;
  #isCommitDue = false;
  #hasLostOutput = false;
  #settlement: Deferred<void> | undefined;

  /** `commit` makes the feed commit now, and so `take` all that is ready. */
  constructor(clock: Clock, bufferBytes: number, courier: Courier, commit: () => void) {
    this.#clock = clock;
    this.#limitBytes = bufferBytes * OUTBOX_SHARE;
    this.#courier = courier;
    this.#commit = commit;
  }

  /** No handler may start meanwhile. */
  get isFull(): boolean {
    return this.#heldBytes >= this.#limitBytes;
  }

  /** Whether all that it was ever given has been committed. */
  get isDelivered(): boolean {
    return this.#heldBytes === 0 && !this.#hasLostOutput;
  }

  /** Resolves when a parcel is next settled. */
  get settlement(): Promise<void> {
    this.#settlement ??= deferred();
    return this.#settlement.promise;
  }

  async emptied(): Promise<void> {
    while (this.#heldBytes > 0) await this.settlement;
  }

  /** In the order of the claim's records. */
  add(claim: Claim, records: readonly CapturedRecord[]): void {
    const isAfterQuiet = this.#heldBytes === 0 && this.#clock.monotonic() - this.#takenAtMs >= QUIET_MS;
    const sizeBytes = heldBytesOf(records);
    let ready = this.#ready.get(claim);
    if (!ready) {
      ready = { records: [], sizeBytes: 0 };
      this.#ready.set(claim, ready);
    }
    for (const record of records) ready.records.push(record);
    ready.sizeBytes += sizeBytes;
    this.#readyBytes += sizeBytes;
    this.#heldBytes += sizeBytes;
    // At half, so that handlers can fill the other half while this one is on its way.
    if (isAfterQuiet || this.#readyBytes >= this.#limitBytes / 2) this.#commitSoon();
  }

  take(claim: Claim): Parcel | undefined {
    const ready = this.#ready.get(claim);
    if (!ready) return undefined;
    const { records, sizeBytes } = ready;
    this.#ready.delete(claim);
    this.#readyBytes -= sizeBytes;
    this.#takenAtMs = this.#clock.monotonic();
    return { records, courier: this.#courier, settle: (isCommitted) => this.#settle(sizeBytes, isCommitted) };
  }

  #settle(sizeBytes: number, isCommitted: boolean): void {
    this.#heldBytes -= sizeBytes;
    this.#hasLostOutput ||= !isCommitted;
    this.#settlement?.resolve();
    this.#settlement = undefined;
  }

  #commitSoon(): void {
    if (this.#isCommitDue) return;
    this.#isCommitDue = true;
    this.#clock.defer(() => {
      this.#isCommitDue = false;
      this.#commit();
    });
  }
}
