import type { Arrival, Stream } from './streams.js';

/** Room for all that two shards can have on its way. */
const MAX_BYTES_MULTIPLE = 4;

/** Deliveries that came for held cursors, kept so that they need not be fetched again. */
export class Shelf {
  readonly #byStream = new Map<Stream, Arrival[]>();
  /** Streams whose arrivals are wanted again. */
  readonly #reopened = new Set<Stream>();
  #roomBytes: number;

  constructor(maxBytes: number) {
    this.#roomBytes = MAX_BYTES_MULTIPLE * maxBytes;
  }

  has(stream: Stream): boolean {
    return this.#byStream.has(stream);
  }

  /** Refuses when it is full, unless the arrival is partly read: the records taken from that hold its memory anyway. */
  add(arrival: Arrival): boolean {
    if (this.#roomBytes <= 0 && !arrival.reader) return false;
    const arrivals = this.#byStream.get(arrival.stream) ?? [];
    arrivals.push(arrival);
    this.#byStream.set(arrival.stream, arrivals);
    this.#roomBytes -= arrival.delivery.sizeBytes;
    arrival.isShelved = true;
    return true;
  }

  /** Lets `next` give the stream's arrivals, and says whether it has any. */
  reopen(stream: Stream): boolean {
    if (this.has(stream)) this.#reopened.add(stream);
    return this.has(stream);
  }

  /** The oldest arrival of a stream that is no longer held. It stays until it is removed. */
  next(): Arrival | undefined {
    for (const stream of this.#reopened) {
      if (!stream.cursor.isHeld) return this.#byStream.get(stream)?.[0];
      this.#reopened.delete(stream);
    }
    return undefined;
  }

  /** For an arrival that `next` gave. */
  remove({ stream, delivery }: Arrival): void {
    const arrivals = this.#byStream.get(stream);
    if (!arrivals) return;
    arrivals.shift();
    this.#roomBytes += delivery.sizeBytes;
    if (arrivals.length === 0) this.drop(stream);
  }

  drop(stream: Stream): void {
    for (const { delivery } of this.#byStream.get(stream) ?? []) this.#roomBytes += delivery.sizeBytes;
    this.#byStream.delete(stream);
    this.#reopened.delete(stream);
  }

  clear(): void {
    for (const stream of this.#byStream.keys()) this.drop(stream);
  }
}
