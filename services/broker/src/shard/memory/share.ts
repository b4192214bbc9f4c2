import { type Turn, Turns } from '../turns.js';
import type { Hold } from './hold.js';

/** A wait for memory. */
export interface Claim {
  readonly owner: object;
  readonly sizeBytes: number;
  /** What it expects to use, which decides its turn. */
  readonly likelyBytes: number;
  /** Called when its turn has come, and must take the memory before it returns. */
  grant(): void;
}

/**
 * A part of the budget that runs out by itself, so that what fills one part keeps nobody out of another. Those who wait
 * take turns: a connection that asks for little goes first, and one that asks for much is not starved.
 */
export class Share {
  readonly sizeBytes: number;
  readonly holds = new Set<Hold>();
  usedBytes = 0;
  /** Beyond its size, for those who take little and soon give it back. */
  readonly #reserveBytes: number;
  readonly #turns = new Turns();
  /** The next to be served is last. */
  readonly #waiting: { readonly claim: Claim; readonly turn: Turn }[] = [];

  constructor(sizeBytes: number, reserveBytes = 0) {
    this.sizeBytes = sizeBytes;
    this.#reserveBytes = reserveBytes;
  }

  get isWaitedFor(): boolean {
    return this.#waiting.length > 0;
  }

  get isShort(): boolean {
    return this.isWaitedFor || this.usedBytes > this.sizeBytes;
  }

  /** What can be had without waiting. */
  get spareBytes(): number {
    return this.isShort ? 0 : this.sizeBytes - this.usedBytes;
  }

  hasRoomFor(sizeBytes: number): boolean {
    return sizeBytes <= this.spareBytes;
  }

  /** Whether it fits with this part of the reserve, whoever waits. */
  hasReserveFor(sizeBytes: number, part: number): boolean {
    return this.usedBytes + sizeBytes <= this.sizeBytes + this.#reserveBytes * part;
  }

  enqueue(claim: Claim): void {
    const turn = this.#turns.take(claim.owner, claim.likelyBytes);
    const index = this.#waiting.findLastIndex((other) => other.turn.place > turn.place) + 1;
    this.#waiting.splice(index, 0, { claim, turn });
  }

  withdraw(claim: Claim): void {
    const index = this.#waiting.findIndex((each) => each.claim === claim);
    if (index >= 0) for (const { turn } of this.#waiting.splice(index, 1)) this.#turns.end(turn);
  }

  /** A claim that is larger than the whole share has it alone. */
  serve(): void {
    for (let next = this.#waiting.at(-1); next; next = this.#waiting.at(-1)) {
      const { claim, turn } = next;
      if (this.usedBytes > 0 && this.usedBytes + claim.sizeBytes > this.sizeBytes) return;
      this.#turns.end(turn);
      this.#waiting.pop();
      claim.grant();
    }
  }
}
