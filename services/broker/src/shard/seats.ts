import { TailraceError } from '@tailrace/errors';

export const DEFAULT_MAX_CONNECTIONS = 20_000;
/** Connections past the limit that have yet to show whether they are brokers. The oldest makes way. */
const MAX_STANDING = 64;
/** Past the limit, brokers can have this many for each that clients can. */
const PEER_SEATS_PER_SEAT = 1 / 8;
const MIN_PEER_SEATS = 64;
/** Partitions that a shard's connections read at once, which cost memory outside the budget. */
const MAX_STREAMS = 1_000_000;

/** One connection's place on a shard. */
export class Seat {
  /** Closes the connection. */
  drop: ((reason?: TailraceError) => void) | undefined;
  streamCount = 0;
  readonly #seats: Seats;
  #isConfirmed = false;

  constructor(seats: Seats) {
    this.#seats = seats;
  }

  /** Fails with `OVERLOADED` if the connection came past the limit, and there is still no room for its kind. */
  confirm(isPeer: boolean): void {
    if (this.#isConfirmed) return;
    this.#seats.confirm(this, isPeer);
    this.#isConfirmed = true;
  }

  setStreamCount(count: number): void {
    if (count !== this.streamCount) this.#seats.countStreams(this, count);
  }

  leave(): void {
    this.#seats.leave(this);
  }
}

/** Bounds a shard's connections, so that its storage never runs out of descriptors, and what they read at once. */
export class Seats {
  readonly #limit: number;
  readonly #seated = new Set<Seat>();
  /** Oldest first. */
  readonly #standing = new Set<Seat>();
  readonly #onRefusal: (refusal: TailraceError) => void;
  #streamCount = 0;

  constructor(limit: number, onRefusal: (refusal: TailraceError) => void) {
    this.#limit = limit;
    this.#onRefusal = onRefusal;
  }

  enter(): Seat {
    const seat = new Seat(this);
    (this.#seated.size < this.#limit ? this.#seated : this.#standing).add(seat);
    const [oldest] = this.#standing;
    if (oldest && this.#standing.size > MAX_STANDING) {
      this.#standing.delete(oldest);
      this.#refuse();
      oldest.drop?.();
    }
    return seat;
  }

  confirm(seat: Seat, isPeer: boolean): void {
    if (this.#seated.has(seat)) return;
    const peerSeats = Math.max(MIN_PEER_SEATS, this.#limit * PEER_SEATS_PER_SEAT);
    if (this.#seated.size >= this.#limit + (isPeer ? peerSeats : 0)) throw this.#refuse();
    this.#standing.delete(seat);
    this.#seated.add(seat);
  }

  /** Past the limit it is the largest reader that goes, so that it cannot keep the others out. */
  countStreams(seat: Seat, count: number): void {
    if (!this.#seated.has(seat)) return;
    this.#streamCount += count - seat.streamCount;
    seat.streamCount = count;
    if (this.#streamCount <= MAX_STREAMS) return;
    let largest = seat;
    for (const other of this.#seated) if (other.streamCount > largest.streamCount) largest = other;
    const message = `It read ${largest.streamCount} partitions at once, the most on a shard whose clients read over ${MAX_STREAMS}.`;
    this.leave(largest);
    largest.drop?.(new TailraceError('OVERLOADED', message));
  }

  leave(seat: Seat): void {
    this.#standing.delete(seat);
    if (this.#seated.delete(seat)) this.#streamCount -= seat.streamCount;
  }

  #refuse(): TailraceError {
    const refusal = new TailraceError(
      'OVERLOADED',
      `The shard has its limit of ${this.#limit} connections. Close some, or raise the broker's ` +
        '--max-connections and its limit of open files.',
    );
    this.#onRefusal(refusal);
    return refusal;
  }
}
