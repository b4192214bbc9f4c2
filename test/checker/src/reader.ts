import type { Consumer, ConsumerRecord } from '@tailrace/consumer';
import { FIRST_TRAIL, type PartitionHistory, type Trail } from './partition-history.js';
import { decodePayload, keyOf } from './payload.js';

/** A consumer whose every record goes into the history. */
export class Reader {
  readonly consumer: Consumer;
  readonly #historyOf: (partition: number) => PartitionHistory;
  readonly #trails: Map<number, Trail>;

  constructor(
    consumer: Consumer,
    historyOf: (partition: number) => PartitionHistory,
    starts: ReadonlyMap<number, Trail> = new Map(),
  ) {
    this.consumer = consumer;
    this.#historyOf = historyOf;
    this.#trails = new Map(starts);
  }

  trail(partition: number): Trail {
    return this.#trails.get(partition) ?? FIRST_TRAIL;
  }

  /** Notes each record, and checks that every witness which stands at the same offset got there by the same records. */
  take(records: readonly ConsumerRecord[], witnesses: readonly Reader[] = []): void {
    for (const { topic, partition, offset, key, value } of records) {
      const history = this.#historyOf(partition);
      const id = key?.toString() === keyOf(topic, partition) ? decodePayload(value) : undefined;
      const trail = history.read(this.trail(partition), offset, id);
      this.#trails.set(partition, trail);
      for (const witness of witnesses) history.compare(trail, witness.trail(partition));
    }
  }
}
