import { type Broker, candidatesOf, NO_LEADER, type Partition } from '@tailrace/rpc';
import type { Draft } from '../metadata/draft.js';
import { greatestEnd, type ReplicaEnds } from './replica-ends.js';
import { withInSync, withLeader, withoutLeader, withSoleLeader } from './transitions.js';

/** Brings every partition in line with which brokers are live. */
export function settleAll(draft: Draft, ends: ReplicaEnds): void {
  const election = new Election(draft, ends);
  draft.reviseAll((partition) => election.settle(partition));
}

/** One round of elections. It spreads the leaderships that it hands out over the brokers. */
export class Election {
  readonly #brokers: Pick<Draft, 'broker'>;
  readonly #ends: ReplicaEnds;
  /** By broker id. */
  readonly #wins = new Map<number, number>();
  readonly #isLive = (id: number) => this.#brokers.broker(id)?.live === true;

  constructor(brokers: Pick<Draft, 'broker'>, ends: ReplicaEnds) {
    this.#brokers = brokers;
    this.#ends = ends;
  }

  /** Returns its argument when there is nothing to do, as there never is for its own result. */
  settle(partition: Partition): Partition {
    const led = this.#isLive(partition.leader) ? partition : this.#elect(partition);
    // Without a live leader nothing would be gained, and the absent ones may still be replicating among themselves.
    if (!this.#isLive(led.leader) || led.inSync.every(this.#isLive)) return led;
    return withInSync(led, led.inSync.filter(this.#isLive));
  }

  #elect(partition: Partition): Partition {
    const isSureAndLive = (id: number) => this.#isLive(id) && !partition.unsure.includes(id);
    const inSync = this.#choose(partition, partition.inSync.filter(isSureAndLive));
    if (inSync !== undefined) return withLeader(partition, inSync);
    const eligible = this.#choose(partition, partition.eligible.filter(isSureAndLive));
    if (eligible !== undefined) return withSoleLeader(partition, eligible);

    const candidates = candidatesOf(partition);
    const unsure = candidates.filter(this.#isLive);
    if (candidates.length === 1 && unsure[0] !== undefined) return withSoleLeader(partition, unsure[0]);
    const comparable = unsure.length >= 2;

    if (partition.leader !== NO_LEADER) {
      // Replicas report their ends only once there is no leader to move them.
      const isGone = this.#brokers.broker(partition.leader)?.stopped ?? true;
      return comparable || isGone ? withoutLeader(partition) : partition;
    }
    const ends = unsure.flatMap((id) => this.#ends.of(partition, this.#brokers.broker(id)) ?? []);
    const best = comparable && ends.length === unsure.length ? greatestEnd(ends) : undefined;
    if (best) return withSoleLeader(partition, best.brokerId);
    return partition.inSync.length > 0 ? withoutLeader(partition) : partition;
  }

  /** One that is staying, then the preferred leader, then the one that has won least, then the first. */
  #choose(partition: Partition, ids: readonly number[]): number | undefined {
    const preferred = partition.replicas[0]?.brokerId;
    const staying = ids.filter((id) => isStaying(partition, this.#brokers.broker(id)));
    const wins = (id: number) => this.#wins.get(id) ?? 0;
    const pool = staying.length > 0 ? staying : [...ids];
    const winner = pool.find((id) => id === preferred) ?? pool.sort((a, b) => wins(a) - wins(b))[0];
    if (winner !== undefined) this.#wins.set(winner, wins(winner) + 1);
    return winner;
  }
}

function isStaying({ target }: Partition, broker: Broker | undefined): boolean {
  return broker?.draining === false && (target.length === 0 || target.includes(broker.id));
}
