import { TailraceError } from '@tailrace/errors';
import type { ProduceEntry, ProduceRequest, ProduceResult } from '@tailrace/protocol';
import type { LogStore } from '@tailrace/storage';
import type { Partitions } from './partitions.js';

/** One produce request on its way into the logs. Each of its batches succeeds or fails by itself. */
export class Append {
  readonly #store: LogStore;
  readonly #partitions: Partitions;
  readonly #request: ProduceRequest;
  readonly #onDone: (results: ProduceResult[]) => void;
  readonly #results: ProduceResult[] = [];
  /** Batches without an outcome, and one for the request until all have been taken. */
  #openCount = 1;

  constructor(
    shard: { store: LogStore; partitions: Partitions },
    request: ProduceRequest,
    onDone: (results: ProduceResult[]) => void,
  ) {
    this.#store = shard.store;
    this.#partitions = shard.partitions;
    this.#request = request;
    this.#onDone = onDone;
  }

  /**
   * Appends as many batches as there is room for. False means that it must be called again when the store's room has
   * changed; true, that the request's memory is no longer needed.
   */
  advance(): boolean {
    const { entries } = this.#request;
    while (this.#results.length < entries.length) {
      const entry = entries[this.#results.length] as ProduceEntry;
      if (this.#store.mustWait(entry.batch.length)) return false;
      this.#take(entry);
    }
    this.#settleOne();
    return true;
  }

  #take({ topicId, partition, leaderEpoch, batch }: ProduceEntry): void {
    const index = this.#results.length;
    try {
      const leader = this.#partitions.leader(topicId, partition, leaderEpoch);
      const { baseOffset, endOffset } = leader.append(batch);
      this.#results.push({ baseOffset, error: undefined });
      this.#openCount++;
      leader.whenAcknowledged(endOffset, this.#request.acks, (error) => {
        if (error) this.#results[index] = { baseOffset: -1, error };
        this.#settleOne();
      });
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#results.push({ baseOffset: -1, error });
    }
  }

  #settleOne(): void {
    if (--this.#openCount === 0) this.#onDone(this.#results);
  }
}
