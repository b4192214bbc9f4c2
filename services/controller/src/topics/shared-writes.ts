import { type Deferred, deferred } from '@tailrace/platform';
import type { Partition } from '@tailrace/rpc';
import type { Change } from '../metadata/change.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision, MetadataWriter } from '../metadata/metadata-writer.js';
import type { WriteOptions } from '../store/metadata-store.js';

const MAX_DECISIONS_PER_WRITE = 128;

export interface SharedOptions {
  /** A decision whose signal aborts while it waits its turn is never made. */
  readonly signal: AbortSignal;
  /** The decision is made, and its change dropped. */
  readonly validateOnly?: boolean | undefined;
}

interface Waiting extends SharedOptions {
  readonly decide: (state: ClusterState) => Decision<unknown>;
  readonly outcome: Deferred<unknown>;
}

/**
 * Lets decisions about topics that wait for the writer at the same time share one write, and so one update to the
 * brokers. None sees the others' changes, except in the brokers' load, so each has a key for the records that it needs.
 */
export class SharedWrites {
  readonly #writer: MetadataWriter;
  readonly #options: WriteOptions;
  #open: Map<string, Waiting> | undefined;

  constructor(writer: MetadataWriter, options: WriteOptions) {
    this.#writer = writer;
    this.#options = options;
  }

  submit<T>(key: string, decide: (state: ClusterState) => Decision<T>, options: SharedOptions): Promise<T> {
    const waiting = { ...options, decide, outcome: deferred<unknown>() };
    if (this.#open && this.#open.size < MAX_DECISIONS_PER_WRITE && !this.#open.has(key)) {
      this.#open.set(key, waiting);
    } else {
      this.#open = new Map([[key, waiting]]);
      void this.#write(this.#open);
    }
    return waiting.outcome.promise as Promise<T>;
  }

  async #write(group: Map<string, Waiting>): Promise<void> {
    const close = () => {
      if (this.#open === group) this.#open = undefined;
    };
    try {
      const results = await this.#writer.submit((state) => {
        close();
        return decideAll(state, group.values());
      }, this.#options);
      for (const [{ outcome }, result] of results) outcome.resolve(result);
    } catch (error) {
      close();
      for (const { outcome } of group.values()) outcome.reject(error);
    }
  }
}

/** Rejects the decisions that fail, and gives the results of the rest. */
function decideAll(state: ClusterState, group: Iterable<Waiting>): Decision<Map<Waiting, unknown>> {
  const results = new Map<Waiting, unknown>();
  const changes: Change[] = [];
  state.supposing((add) => {
    let uncounted: readonly Partition[] = [];
    for (const waiting of group) {
      // Only a later decision needs them counted, and a large topic is mostly created alone.
      add(uncounted);
      uncounted = [];
      try {
        waiting.signal.throwIfAborted();
        const { change, result } = waiting.decide(state);
        results.set(waiting, result);
        if (!change || waiting.validateOnly) continue;
        changes.push(change);
        uncounted = change.partitions ?? [];
      } catch (error) {
        waiting.outcome.reject(error);
      }
    }
  });
  if (changes.length === 0) return { result: results };
  const change = {
    topics: changes.flatMap(({ topics = [] }) => topics),
    partitions: changes.flatMap(({ partitions = [] }) => partitions),
    deletedTopics: changes.flatMap(({ deletedTopics = [] }) => deletedTopics),
    tombstones: changes.flatMap(({ tombstones = [] }) => tombstones),
  };
  return { change, result: results };
}
