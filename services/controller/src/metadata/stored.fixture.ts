import { decideRegistration } from '../brokers/registration.js';
import { registration } from '../cluster.fixture.js';
import { ReplicaEnds } from '../partitions/replica-ends.js';
import { loadState, operationsOf } from './stored-records.js';

export function applied(entries, operations) {
  const result = new Map(entries);
  for (const { key, value } of operations) value === undefined ? result.delete(key) : result.set(key, value);
  return result;
}

/** Metadata and its store, changed by bare decisions. */
export class StoredMetadata {
  entries = new Map();
  state;
  ends;
  #termCount = 0;

  static async open(entries = new Map()) {
    const stored = new StoredMetadata();
    stored.entries = entries;
    await stored.takeOver();
    return stored;
  }

  async takeOver() {
    const termId = String(++this.#termCount).padStart(32, 'c');
    const { state, repairs } = await loadState(new Map(this.entries), termId, async () => {});
    this.entries = applied(this.entries, repairs);
    this.state = state;
    this.ends = new ReplicaEnds();
  }

  operationsFor(change) {
    return change ? operationsOf(change.cluster ?? this.state.clusterAfter(change), change) : [];
  }

  commit({ change, result }) {
    if (!change) return result;
    this.entries = applied(this.entries, this.operationsFor(change));
    this.state.apply(change.cluster ?? this.state.clusterAfter(change), change);
    return result;
  }

  /** Stores only the first operations of the decision, then starts the next term. */
  async crashDuring({ change }, operationCount) {
    this.entries = applied(this.entries, this.operationsFor(change).slice(0, operationCount));
    await this.takeOver();
  }

  /** Of a new run with an up-to-date directory, unless told otherwise. */
  registration(brokerId, overrides = {}) {
    const previousEpoch = this.state.brokers.get(brokerId)?.epoch ?? 0;
    const request = registration(brokerId, { runId: `after-${previousEpoch}`, previousEpoch, ...overrides });
    return decideRegistration(this.state, request, { ends: this.ends, isFollowing: () => false });
  }
}
