import type { Broker, Partition } from '@tailrace/rpc';
import type { Change } from './change.js';
import type { ClusterState } from './cluster-state.js';

/** The state as a decision in several steps has left it so far. Each record is written once, in its last form. */
export class Draft {
  readonly #state: ClusterState;
  readonly #brokers = new Map<number, Broker>();
  /** By the stored record. */
  readonly #partitions = new Map<Partition, Partition>();

  constructor(state: ClusterState) {
    this.#state = state;
  }

  broker(id: number): Broker | undefined {
    return this.#brokers.get(id) ?? this.#state.brokers.get(id);
  }

  setBroker(broker: Broker): void {
    this.#brokers.set(broker.id, broker);
  }

  /** Does nothing if there is no such partition. `revise` returns its argument to leave it alone. */
  revise(at: Pick<Partition, 'topicId' | 'partition'>, revise: (partition: Partition) => Partition): void {
    const stored = this.#state.topics.get(at.topicId)?.partitions[at.partition];
    if (stored) this.#revise(stored, revise);
  }

  reviseAll(revise: (partition: Partition) => Partition): void {
    for (const { partitions } of this.#state.topics.values()) {
      for (const stored of partitions) this.#revise(stored, revise);
    }
  }

  /** Undefined when nothing has changed. */
  change(): Change | undefined {
    if (this.#brokers.size + this.#partitions.size === 0) return undefined;
    return { brokers: [...this.#brokers.values()], partitions: [...this.#partitions.values()] };
  }

  #revise(stored: Partition, revise: (partition: Partition) => Partition): void {
    const revised = revise(this.#partitions.get(stored) ?? stored);
    if (revised !== stored) this.#partitions.set(stored, revised);
  }
}
