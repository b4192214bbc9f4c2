import type { PartitionRecord } from '@tailrace/records';
import type { Parcel } from '../group/parcel.js';

/** A record that keeps its partition from moving on. */
export interface Obstacle {
  readonly offset: number;
  /** When its first attempt began, in milliseconds since 1970. */
  readonly sinceMs: number;
  readonly attempts: number;
  readonly lastError: string;
}

/** One unbroken spell of reading a partition. A revocation or a seek ends it. */
export interface Claim {
  readonly topic: string;
  readonly partition: number;
  /** While the application has paused the partition, none of its records may start. */
  readonly isPaused: boolean;
  /** While held, none of its records are fed. Other partitions go on. */
  setHeld(isHeld: boolean): void;
}

/** Records of one claim, in order and still undecoded. */
export interface Portion {
  readonly claim: Claim;
  readonly records: readonly PartitionRecord[];
}

/** What a feed asks of whoever handles its records. */
export interface Worker {
  /** Set under `exactlyOnce`. `take` gives the output, since it was last asked, of all before `firstUnfinished`. */
  readonly outbox?: { take(claim: Claim): Parcel | undefined } | undefined;
  /** The first record that was fed and is not finished. Without one, all that was fed may be committed. */
  firstUnfinished(claim: Claim): Obstacle | undefined;
  /**
   * Starts no more of these claims' records, aborts those still running after `drainMs`, and resolves once none runs.
   * `firstUnfinished` still answers for them afterwards.
   */
  release(claims: readonly Claim[], drainMs: number): Promise<void>;
}

/** What `run` needs of a consumer, with or without a group. The feed commits what its worker has finished. */
export interface Feed {
  /**
   * Waits for records, and calls `accept` in the turn in which they come to count as fed: a commit that came between
   * would pass them. It gives false once the consumer is closing, or at the end under `untilEnd`.
   */
  next(accept: (portion: Portion) => void): Promise<boolean>;
  /**
   * Undefined while the member is sure of its partitions. Otherwise no handler may start until this has resolved, by
   * when the claims that were lost have been given to `release`. `nowMs` is the monotonic clock's time.
   */
  doubtAt(nowMs: number): Promise<void> | undefined;
  /**
   * Called once, when nothing runs any more or the worker has given up on it. It commits, and leaves each partition's
   * position at its first unfinished record.
   */
  end(): Promise<void>;
}
