import { setOrDelete } from '../core/maps.js';

export interface PartitionId {
  readonly topicId: string;
  readonly partition: number;
}

/** A map whose keys are partitions. */
export class PartitionMap<Value> {
  readonly #byTopic = new Map<string, Map<number, Value>>();
  #size = 0;

  static of<Value extends PartitionId>(values: Iterable<Value>): PartitionMap<Value> {
    const map = new PartitionMap<Value>();
    for (const value of values) map.set(value, value);
    return map;
  }

  get size(): number {
    return this.#size;
  }

  get({ topicId, partition }: PartitionId): Value | undefined {
    return this.#byTopic.get(topicId)?.get(partition);
  }

  /** No value deletes the key. */
  set({ topicId, partition }: PartitionId, value: Value | undefined): void {
    const partitions = this.#byTopic.get(topicId) ?? new Map<number, Value>();
    this.#size -= partitions.size;
    setOrDelete(partitions, partition, value);
    this.#size += partitions.size;
    setOrDelete(this.#byTopic, topicId, partitions.size > 0 ? partitions : undefined);
  }

  *values(): Generator<Value> {
    for (const partitions of this.#byTopic.values()) yield* partitions.values();
  }

  *keys(): Generator<PartitionId> {
    for (const [topicId, partitions] of this.#byTopic)
      for (const partition of partitions.keys()) yield { topicId, partition };
  }
}
