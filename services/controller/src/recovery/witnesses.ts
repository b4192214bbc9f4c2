import { TailraceError } from '@tailrace/errors';
import type { AccessUpdate, Partition, RegisterRequest, Topic } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { isInHistory } from '../metadata/history.js';
import { keyOf, someOf } from '../partitions/names.js';
import type { Offer } from './offers.js';
import { isForeign } from './signs.js';

/** A broker of the cluster being recovered, with what it knows. */
export interface Witness {
  readonly broker: RegisterRequest;
  /**
   * It has seen what the store lost. The others know nothing past the snapshot, except what a restored controller told
   * them before it halted, and that must not outweigh the real history however high its epochs are.
   */
  readonly isAhead: boolean;
  /** By topic id. */
  readonly topics: ReadonlyMap<string, { readonly topic: Topic; readonly version: number }>;
  /** By `keyOf`. */
  readonly partitions: ReadonlyMap<string, Partition>;
  readonly access: AccessUpdate | undefined;
}

/** The store's own id, unless it was wiped: then no broker has that id, and they must agree on another. */
export function clusterIdOf(state: ClusterState, offers: readonly Offer[]): string {
  const ids = [...new Set(offers.map(({ broker }) => broker.clusterId))].filter((id) => id !== '');
  if (!state.cluster.behind?.wiped) return state.cluster.id;
  if (ids.length <= 1) return ids[0] ?? state.cluster.id;
  const members = (id: string) =>
    someOf(offers.filter(({ broker }) => broker.clusterId === id).map(({ broker }) => broker.brokerId));
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `Brokers of several clusters are waiting: ${someOf(ids.map((id) => `${id} (${members(id)})`))}. Stop those that ` +
      'do not belong here, then try again.',
  );
}

/** By broker id. */
export function witnessesOf(
  state: ClusterState,
  offers: readonly Offer[],
  clusterId: string,
): Map<number, Witness> {
  const witnesses = new Map<number, Witness>();
  for (const { broker, inventory } of offers) {
    if (broker.clusterId !== clusterId || !inventory) continue;
    if (witnesses.has(broker.brokerId)) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `Two data directories are waiting as broker ${broker.brokerId}. Stop the outdated one, then try again.`,
      );
    }
    witnesses.set(broker.brokerId, {
      broker,
      isAhead:
        isForeign(state, broker) || (broker.seen !== undefined && !isInHistory(state.cluster, broker.seen)),
      topics: new Map(
        inventory.topics.flatMap(({ topic, version }) => (topic ? [[topic.id, { topic, version }]] : [])),
      ),
      partitions: new Map(inventory.partitions.map((partition) => [keyOf(partition), partition])),
      access: inventory.access,
    });
  }
  return witnesses;
}

/** Keeps the newest value for each key. What a witness that is ahead says comes before any number. */
export class Newest<T> {
  readonly #entries = new Map<string, { value: T; isAhead: boolean; rank: number }>();

  consider(key: string, value: T, isAhead: boolean, rank: number): void {
    const best = this.#entries.get(key);
    if (!best || (isAhead === best.isAhead ? rank > best.rank : isAhead))
      this.#entries.set(key, { value, isAhead, rank });
  }

  get(key: string): T | undefined {
    return this.#entries.get(key)?.value;
  }

  entries() {
    return this.#entries.values();
  }
}
