import type { ClusterChange, PartitionState } from '@tailrace/admin';
import { deferred, type Timer, withSignals } from '@tailrace/platform';
import type { Session } from './session.js';

const CLOSE_WHEN_UNUSED_MS = 30_000;

/** By topic, then partition. `leader` is as the controller has it, and may be down. */
export type Placement = ReadonlyMap<string, readonly PartitionState[]>;

/** Where every replica is. It follows the controller's changes while pages ask, so that asking costs the cluster nothing. */
export class Placements {
  readonly #session: Session;
  #watch: { readonly ready: Promise<Placement>; readonly unused: AbortController } | undefined;
  #closer: Timer | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  read(): Promise<Placement> {
    const { ready, unused } = this.#watch ?? this.#open();
    this.#closer?.cancel();
    this.#closer = this.#session.clock.after(CLOSE_WHEN_UNUSED_MS, () => unused.abort(), {
      background: true,
    });
    return ready;
  }

  #open() {
    const { reader, ended } = this.#session;
    const ready = deferred<Placement>();
    const unused = new AbortController();
    const topics = new Map<string, PartitionState[]>();
    withSignals([ended, unused.signal], async (signal) => {
      for await (const change of reader.watch({ signal })) {
        apply(change, topics);
        ready.resolve(topics);
      }
    }).catch((error) => {
      // The next reader opens another, and so learns of a failure that lasts.
      this.#watch = undefined;
      ready.reject(error);
    });
    this.#watch = { ready: ready.promise, unused };
    return this.#watch;
  }
}

function apply(
  { snapshot, deletedTopics, partitions }: ClusterChange,
  topics: Map<string, PartitionState[]>,
): void {
  if (snapshot) topics.clear();
  for (const name of deletedTopics) topics.delete(name);
  for (const { topic, ...state } of partitions) {
    const states = topics.get(topic) ?? [];
    states[state.partition] = state;
    topics.set(topic, states);
  }
}
