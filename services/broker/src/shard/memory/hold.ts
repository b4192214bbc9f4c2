import type { Account } from './account.js';
import type { Share } from './share.js';

/** How long memory can be held with nothing happening, when others wait for it. */
export const PATIENCE_MS = 2000;

/** What a connection's memory is held for, as the log says it. */
export const HELD_FOR = {
  arrival: 'a request that it is not sending, or only slowly',
  request: 'a request that waits behind another, or is being held',
  reading: 'replies that it is not reading, or only slowly',
} as const;

/** Memory that one request or reply has of the budget. */
export class Hold {
  readonly account: Account;
  /** Undefined for what is so small that it never waits. */
  readonly share: Share | undefined;
  sizeBytes = 0;
  /** Undefined while the broker is gathering a reply in it. */
  reason: string | undefined;
  patienceMs = 0;
  /** How often the budget has looked at it since it has had a reason. */
  ageTicks = 0;

  constructor(account: Account, share: Share | undefined, sizeBytes: number) {
    this.account = account;
    this.share = share;
    this.resize(sizeBytes);
  }

  /** From now on, it is the client that keeps this memory in use. */
  blame(reason: string, patienceMs: number): void {
    this.reason = reason;
    this.patienceMs = patienceMs;
  }

  /** Never waits, since it is for memory that has been taken already. */
  resize(sizeBytes: number): void {
    const addedBytes = sizeBytes - this.sizeBytes;
    this.sizeBytes = sizeBytes;
    this.account.book(this, addedBytes);
  }

  release(): void {
    this.resize(0);
  }
}
