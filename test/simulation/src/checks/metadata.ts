import { Violation } from '@tailrace/checker';
import { type MetadataUpdate, NO_LEADER, type Partition } from '@tailrace/rpc';
import type { Moments } from '../cluster/moments.js';
import type { World } from '../world.js';
import type { Durability } from './durability.js';

/** The newest that any controller has told any broker about one topic, checked as it changes. */
export class Metadata {
  readonly partitions: Partition[] = [];
  readonly #world: World;
  readonly #topic: string;
  readonly #durability: Durability;
  readonly #moments: Moments;
  readonly #directories = new Map<number, { id: string; epoch: number }>();
  /** The newest that has reached any broker. */
  readonly #heard: Partition[] = [];
  #topicId: string | undefined;
  readonly #topicIds = new Map<string, string>();
  /** By topic id, then partition. */
  readonly #leaders = new Map<string, number[]>();

  constructor(world: World, topic: string, durability: Durability, moments: Moments) {
    this.#world = world;
    this.#topic = topic;
    this.#durability = durability;
    this.#moments = moments;
  }

  /** Of any topic, as last sent. It is good enough to aim a fault. */
  leadersOf(topic: string): readonly number[] {
    return this.#leaders.get(this.#topicIds.get(topic) ?? '') ?? [];
  }

  /** What reached no broker is gone with a restored store, as if it had never been decided. */
  forgetUnheard(): void {
    this.partitions.splice(0, Infinity, ...this.#heard);
  }

  /** It may have been on its way when the store was restored, so it is applied again. */
  hear(update: MetadataUpdate): void {
    this.apply(update);
    for (const next of update.partitions) {
      const isNewer = next.partitionEpoch > (this.#heard[next.partition]?.partitionEpoch ?? -1);
      if (next.topicId === this.#topicId && isNewer) this.#heard[next.partition] = next;
    }
  }

  apply({ topics, brokers, partitions }: MetadataUpdate): void {
    this.#topicId ??= topics.find(({ name }) => name === this.#topic)?.id;
    for (const { name, id } of topics) this.#topicIds.set(name, id);
    for (const { topicId, partition, leader } of partitions) {
      const leaders = this.#leaders.get(topicId) ?? [];
      leaders[partition] = leader;
      this.#leaders.set(topicId, leaders);
    }
    for (const { id, epoch, directoryId } of brokers) {
      const known = this.#directories.get(id);
      // A recovery lists a missing broker without a directory.
      if (directoryId === '' || (known && epoch <= known.epoch)) continue;
      this.#directories.set(id, { id: directoryId, epoch });
      if (known && known.id !== directoryId) this.#durability.forget(id);
    }
    try {
      for (const partition of partitions) {
        if (partition.topicId === this.#topicId) this.#change(partition);
      }
      for (const partition of this.partitions) this.#durability.checkHolders(partition);
    } catch (error) {
      this.#world.fail(error);
    }
  }

  #change(next: Partition): void {
    const last = this.partitions[next.partition];
    if (last && next.partitionEpoch <= last.partitionEpoch) return;
    this.partitions[next.partition] = next;
    this.#world.note(`${this.#topic}/${next.partition}: ${describe(next)}`);
    if (!last) return;
    if (
      next.leaderEpoch < last.leaderEpoch ||
      (next.leaderEpoch === last.leaderEpoch && next.leader !== last.leader)
    ) {
      throw new Violation(
        'diverged',
        `a leader epoch was used again: ${describe(last)}, then ${describe(next)}.`,
      );
    }
    if (next.leaderEpoch > last.leaderEpoch && next.leader !== NO_LEADER) this.#moments.happen('election');
    if (next.inSync.length > last.inSync.length) this.#moments.happen('in-sync set grows');
    if (next.inSync.length < last.inSync.length) this.#moments.happen('in-sync set shrinks');
  }
}

export function describe(partition: Partition): string {
  const { leader, leaderEpoch, partitionEpoch, inSync, minInSync, eligible, unsure, target } = partition;
  const replicas = partition.replicas.map(({ brokerId }) => brokerId);
  return (
    `leader ${leader} epoch ${leaderEpoch}/${partitionEpoch} replicas [${replicas}] in sync [${inSync}] ` +
    `min ${minInSync} eligible [${eligible}] unsure [${unsure}] target [${target}] from ${partition.deletedBelow}`
  );
}
