import { Queue } from '@tailrace/platform';
import type { MetadataUpdate } from '@tailrace/rpc';

/** A follower that is further behind than this, in records, gets a snapshot in place of what it missed. */
const MAX_BACKLOG_RECORDS = 10_000;

/** The updates that one follower has yet to take. */
export class Backlog {
  readonly #updates = new Queue<MetadataUpdate>();
  #recordCount = 0;
  #needsSnapshot = true;

  get isEmpty(): boolean {
    return !this.#needsSnapshot && this.#updates.length === 0;
  }

  add(update: MetadataUpdate): void {
    if (this.#needsSnapshot) return;
    // One update is kept whatever its size, so a follower that keeps up never needs a snapshot.
    if (this.#recordCount > MAX_BACKLOG_RECORDS) {
      this.#updates.drain();
      this.#recordCount = 0;
      this.#needsSnapshot = true;
    } else {
      this.#updates.push(update);
      this.#recordCount += recordCount(update);
    }
  }

  /** Only when not empty. */
  take(snapshot: () => MetadataUpdate): MetadataUpdate {
    const update = this.#updates.shift();
    this.#needsSnapshot = false;
    if (!update) return snapshot();
    this.#recordCount -= recordCount(update);
    return update;
  }
}

function recordCount({ brokers, topics, partitions, deletedTopicIds, access }: MetadataUpdate): number {
  const accessLists = Object.values(access ?? {}).filter(Array.isArray);
  const lists: unknown[][] = [brokers, topics, partitions, deletedTopicIds, ...accessLists];
  return lists.reduce((count, list) => count + list.length, 0);
}
