import type { Partition } from '@tailrace/rpc';
import type { ClusterRecord } from '../metadata/change.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { keyOf } from './names.js';
import { canTakeOver, withLeader } from './transitions.js';

/** Each change of leader stalls its partition briefly, so only this many are made at once. */
const MAX_RETURNS = 500;
const STEADY_ROUNDS = 3;

/** Hands a batch of partitions to their preferred replicas, and gives their number. Repeat it until that is 0. */
export function decidePreferredLeaders(
  state: ClusterState,
  isDue: (partition: Partition, brokerEpoch: number) => boolean = () => true,
): Decision<number> {
  const partitions: Partition[] = [];
  for (const partition of state.partitions()) {
    const [preferred] = partition.replicas;
    if (!preferred || preferred.brokerId === partition.leader || partition.target.length > 0) continue;
    const broker = state.brokers.get(preferred.brokerId);
    if (!broker?.live || broker.draining || !canTakeOver(partition, broker.id)) continue;
    if (isDue(partition, broker.epoch) && partitions.length < MAX_RETURNS) {
      partitions.push(withLeader(partition, broker.id));
    }
  }
  return { change: partitions.length > 0 ? { partitions } : undefined, result: partitions.length };
}

/** Returns a leadership only to a replica that has been fit for it for several rounds on end, in one run. */
export class LeaderReturns {
  #fitRounds = new Map<string, number>();
  /** Every change replaces this record, so a cluster at rest is not searched again. */
  #lastSearched: ClusterRecord | undefined;

  decideRound(state: ClusterState): Decision<number> {
    if (this.#fitRounds.size === 0 && this.#lastSearched === state.cluster) return { result: 0 };
    this.#lastSearched = state.cluster;
    const before = this.#fitRounds;
    this.#fitRounds = new Map();
    return decidePreferredLeaders(state, (partition, brokerEpoch) => {
      const key = `${keyOf(partition)}/${partition.leaderEpoch}/${brokerEpoch}`;
      const rounds = before.get(key) ?? 0;
      this.#fitRounds.set(key, rounds + 1);
      return rounds >= STEADY_ROUNDS;
    });
  }
}
