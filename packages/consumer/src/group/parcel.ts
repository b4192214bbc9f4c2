import { TailraceError } from '@tailrace/errors';
import type { GroupOffsets, TopicRecord } from '@tailrace/producer';

/** The output of some of a partition's records. A commit may pass those records only by writing it too. */
export interface Parcel {
  readonly records: readonly CapturedRecord[];
  readonly courier: Courier;
  /** Called once, when the commit that carried it has ended. */
  settle(isCommitted: boolean): void;
}

/** A record in memory of its own, already encoded. */
export interface CapturedRecord extends TopicRecord {
  /** As a batch of its own. */
  readonly sizeBytes: number;
}

export interface Courier {
  /** Writes the parcels and the offsets together or not at all. Fails with a `Rewind` if that is worth another go. */
  deliver(parcels: readonly Parcel[], offsets: GroupOffsets, signal: AbortSignal): Promise<void>;
}

/**
 * A transaction did not commit, or may not have, so the member no longer knows where its partitions stand. It leaves
 * and joins again, which tells it: the group grants no partition while a transaction's offsets are pending there.
 */
export class Rewind extends TailraceError {
  constructor(cause: TailraceError) {
    super(cause.code, cause.message, { cause });
  }
}
