/** How much of its share a connection can save up. It is two of the largest requests that Kafka's clients send. */
const CREDIT_BYTES = 2 * 2 ** 20;
/** New connections come with credit. However many keep coming, those who wait get what one in this many would. */
const MAX_CROWD = 256;

/** A request's or a reply's place among those that want the same thing. */
export interface Turn {
  /** Lower goes first. */
  readonly place: number;
  readonly sizeBytes: number;
  /** How much of it takes its connection past an even share. */
  readonly excessBytes: number;
}

/**
 * Shares something that is short evenly, by bytes, among the connections that want it: weighted fair queueing. One that
 * asks for less than its share earns credit, with which it goes ahead of all who ask for more.
 */
export class Turns {
  /** What a connection that had always been waiting would have been given. */
  #evenBytes = 0;
  /** What each connection has asked for, on the same scale. */
  readonly #askedBytes = new WeakMap<object, number>();
  /** The connections that have asked for more than `#evenBytes`. */
  readonly #ahead = new Set<object>();
  /** Turns with an excess that have not ended. */
  #excessCount = 0;

  /** Each call is followed by one of `end`. */
  take(owner: object, sizeBytes: number): Turn {
    const place =
      Math.max(this.#askedBytes.get(owner) ?? -Infinity, this.#evenBytes - CREDIT_BYTES) + sizeBytes;
    const excessBytes = Math.min(sizeBytes, Math.max(0, place - this.#evenBytes));
    this.#askedBytes.set(owner, place);
    if (excessBytes > 0) {
      this.#ahead.add(owner);
      this.#excessCount++;
    }
    return { place, sizeBytes, excessBytes };
  }

  /** Whether it has waited so long that no later turn can come before it. */
  isOverdue({ place }: Turn): boolean {
    return place <= this.#evenBytes - CREDIT_BYTES;
  }

  /** It has been served, or given up. */
  end({ place, sizeBytes, excessBytes }: Turn): void {
    if (this.#excessCount === 0) return;
    const sharers = Math.max(1, this.#ahead.size);
    if (excessBytes === 0) {
      this.#evenBytes += sizeBytes / (sharers + MAX_CROWD);
    } else {
      this.#evenBytes = Math.max(this.#evenBytes + excessBytes / sharers, place - sizeBytes);
      this.#excessCount--;
    }
    for (const owner of this.#ahead)
      if ((this.#askedBytes.get(owner) as number) <= this.#evenBytes) this.#ahead.delete(owner);
  }
}
