import { TailraceError } from '@tailrace/errors';
import { Durations } from '@tailrace/metrics';
import { type Clock, sleep } from '@tailrace/platform';
import type { MetadataUpdate } from '@tailrace/rpc';
import pLimit from 'p-limit';
import type { Term, WriteOptions } from '../store/metadata-store.js';
import type { Change } from './change.js';
import type { ClusterState } from './cluster-state.js';
import { checkNotBehind } from './history.js';
import { operationsOf } from './stored-records.js';

const MAX_WAITING_DECISIONS = 10_000;
/** Deciding on this many partitions is slow, and so is writing them out. A lease can be renewed in between. */
const LARGE_CHANGE = { partitions: 50_000, pauseMs: 50 };

export interface Decision<T> {
  /** Absent when there is nothing to write. */
  readonly change?: Change;
  readonly result: T;
}

export interface SubmitOptions extends WriteOptions {
  /** A decision whose signal aborts while it waits its turn is never made. */
  readonly signal?: AbortSignal;
  /** Every other decision fails with `NEEDS_RECOVERY` while the store is known to be behind. */
  readonly recovering?: boolean;
}

/**
 * The one way in which metadata changes. Decisions are made one at a time, each on the state that the last one left,
 * and a change is applied and published only when all of it is durable.
 */
export class MetadataWriter {
  readonly writes = new Durations();
  readonly #term: Term;
  readonly #state: ClusterState;
  readonly #clock: Clock;
  readonly #publish: (update: MetadataUpdate) => void;
  readonly #inTurn = pLimit(1);

  constructor(term: Term, state: ClusterState, clock: Clock, publish: (update: MetadataUpdate) => void) {
    this.#term = term;
    this.#state = state;
    this.#clock = clock;
    this.#publish = publish;
  }

  async submit<T>(decide: (state: ClusterState) => Decision<T>, options: SubmitOptions): Promise<T> {
    if (!options.essential && this.#inTurn.pendingCount >= MAX_WAITING_DECISIONS) {
      throw new TailraceError(
        'UNAVAILABLE',
        `The controller has ${MAX_WAITING_DECISIONS} changes waiting. Try again.`,
      );
    }
    return this.#inTurn(async () => {
      this.#term.ended.throwIfAborted();
      options.signal?.throwIfAborted();
      if (!options.recovering) checkNotBehind(this.#state.cluster);
      const { change, result } = decide(this.#state);
      if (change) await this.#commit(change, options);
      return result;
    });
  }

  async #commit(change: Change, options: WriteOptions): Promise<void> {
    if ((change.partitions?.length ?? 0) >= LARGE_CHANGE.partitions) {
      await sleep(this.#clock, LARGE_CHANGE.pauseMs, this.#term.ended);
    }
    const versionBefore = this.#state.cluster.version;
    const cluster = change.cluster ?? this.#state.clusterAfter(change);
    const startedMs = this.#clock.monotonic();
    await this.#term.write(operationsOf(cluster, change), options);
    this.writes.add(this.#clock.monotonic() - startedMs);
    const update = this.#state.apply(cluster, change);
    if (update.version > versionBefore) this.#publish(update);
  }
}
