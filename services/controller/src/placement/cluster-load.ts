import type { Partition } from '@tailrace/rpc';

/** What one broker will carry once the moves under way have ended. */
export interface Load {
  replicas: number;
  /** Partitions whose preferred leader it is. */
  leaders: number;
  /** By broker id: how many partitions it has in common with that broker. */
  readonly shared: Map<number, number>;
  /** By broker id: for how many of its leaderships that broker is next in line. */
  readonly heirs: Map<number, number>;
}

export function replicaIds(partition: Partition): number[] {
  return partition.replicas.map((replica) => replica.brokerId);
}

export function isMoving(partition: Partition): boolean {
  return partition.target.length > 0;
}

/** Where a partition will be once any move has ended, preferred leader first. */
export function plannedIds(partition: Partition): readonly number[] {
  return isMoving(partition) ? partition.target : replicaIds(partition);
}

/** A partition's brokers, other than those that a move is adding. */
export function settledIds(partition: Partition): readonly number[] {
  return isMoving(partition) ? partition.origin : replicaIds(partition);
}

/** Running totals, so that no decision has to visit every partition to learn them. */
export class ClusterLoad {
  readonly #loads = new Map<number, Load>();
  readonly #moving = new Set<Partition>();

  get moving(): ReadonlySet<Partition> {
    return this.#moving;
  }

  /** A copy, which the caller may change. */
  of(brokerId: number): Load {
    const { replicas, leaders, shared, heirs } = this.#loadOf(brokerId);
    return { replicas, leaders, shared: new Map(shared), heirs: new Map(heirs) };
  }

  count(partition: Partition, step: 1 | -1): void {
    if (step < 0) this.#moving.delete(partition);
    else if (isMoving(partition)) this.#moving.add(partition);
    const ids = plannedIds(partition);
    for (const id of ids) {
      const load = this.#loadOf(id);
      countReplica(load, id, ids, step);
      if (id === ids[0]) countLeader(load, ids[1], step);
    }
  }

  #loadOf(brokerId: number): Load {
    const load = this.#loads.get(brokerId) ?? {
      replicas: 0,
      leaders: 0,
      shared: new Map(),
      heirs: new Map(),
    };
    this.#loads.set(brokerId, load);
    return load;
  }
}

/** Counts the replica that `brokerId` has of a partition on the brokers `ids`. */
export function countReplica(load: Load, brokerId: number, ids: readonly number[], step: 1 | -1): void {
  load.replicas += step;
  for (const peer of ids) {
    if (peer !== brokerId) load.shared.set(peer, (load.shared.get(peer) ?? 0) + step);
  }
}

export function countLeader(load: Load, heirId: number | undefined, step: 1 | -1): void {
  load.leaders += step;
  if (heirId !== undefined) load.heirs.set(heirId, (load.heirs.get(heirId) ?? 0) + step);
}
