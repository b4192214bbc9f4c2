import type { Hold } from './hold.js';

/** A wait for memory. */
export interface Claim {
  readonly sizeBytes: number;
  /** What it expects to use, which decides its turn. */
  readonly likelyBytes: number;
  /** Called when its turn has come, and must take the memory before it returns. */
  grant(): void;
}

/**
 * A part of the budget that runs out by itself, so that what fills one part keeps nobody out of another. Those who wait
 * are served as if all were being given bytes at one rate: small claims go first, and large ones are not starved.
 */
export class Share {
  readonly sizeBytes: number;
  readonly holds = new Set<Hold>();
  usedBytes = 0;
  /** The next to be served is last. */
  readonly #waiting: { readonly claim: Claim; readonly turn: number }[] = [];
  /** The bytes that one who had always waited would have been given. */
  #turn = 0;

  constructor(sizeBytes: number) {
    this.sizeBytes = sizeBytes;
  }

  get isShort(): boolean {
    return this.#waiting.length > 0 || this.usedBytes > this.sizeBytes;
  }

  /** What can be had without waiting. */
  get spareBytes(): number {
    return this.isShort ? 0 : this.sizeBytes - this.usedBytes;
  }

  hasRoomFor(sizeBytes: number): boolean {
    return sizeBytes <= this.spareBytes;
  }

  enqueue(claim: Claim): void {
    const turn = this.#turn + claim.likelyBytes;
    this.#waiting.splice(this.#waiting.findLastIndex((other) => other.turn > turn) + 1, 0, { claim, turn });
  }

  withdraw(claim: Claim): void {
    const index = this.#waiting.findIndex((each) => each.claim === claim);
    if (index >= 0) this.#waiting.splice(index, 1);
  }

  /** A claim that is larger than the whole share has it alone. */
  serve(): void {
    for (let next = this.#waiting.at(-1); next; next = this.#waiting.at(-1)) {
      const { claim } = next;
      if (this.usedBytes > 0 && this.usedBytes + claim.sizeBytes > this.sizeBytes) return;
      this.#turn += claim.likelyBytes / this.#waiting.length;
      this.#waiting.pop();
      claim.grant();
    }
  }
}
