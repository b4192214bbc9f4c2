import { TailraceError } from '@tailrace/errors';
import { ClusterView, type MetadataUpdate, type Partition, type Topic, topicSettings } from '@tailrace/rpc';
import type { LogStore, PartitionLog } from '@tailrace/storage';
import type { Logger } from 'pino';
import { Leader } from './leader.js';

export interface ShardId {
  readonly brokerId: number;
  readonly shard: number;
}

interface Held {
  readonly log: PartitionLog;
  leader: Leader | undefined;
  /** Why the log cannot be served although the metadata says that it should be. */
  refusal: TailraceError | undefined;
}

/** The partitions that a shard holds, kept in step with the cluster's metadata. */
export class Partitions {
  readonly cluster = new ClusterView();
  readonly #self: ShardId;
  readonly #store: LogStore;
  readonly #logger: Logger;
  /** By topic id and then partition. */
  readonly #held = new Map<string, Map<number, Held>>();

  constructor(self: ShardId, store: LogStore, logger: Logger) {
    this.#self = self;
    this.#store = store;
    this.#logger = logger;
    for (const log of store.logs) this.#hold(log);
  }

  /** Fails unless this shard leads the partition in exactly that epoch. */
  leader(topicId: string, partition: number, leaderEpoch: number): Leader {
    const held = this.#held.get(topicId)?.get(partition);
    if (held?.leader?.epoch === leaderEpoch) return held.leader;
    const topic = this.cluster.topics.get(topicId)?.topic.name ?? 'that topic';
    throw (
      held?.refusal ??
      new TailraceError(
        'NOT_LEADER',
        `Broker ${this.#self.brokerId} does not lead partition ${partition} of ${topic} in epoch ${leaderEpoch}.`,
      )
    );
  }

  /** One call runs at a time. When it resolves, the update's deletions are durable. */
  async apply(update: MetadataUpdate): Promise<void> {
    this.cluster.apply(update);
    await Promise.all(update.deletedTopicIds.flatMap((id) => this.#deleteTopic(id)));
    if (update.snapshot) this.#idleUnknownTopics();

    const changed = new Set(update.partitions);
    for (const { id } of update.topics) {
      for (const partition of this.cluster.topics.get(id)?.partitions ?? []) changed.add(partition);
    }
    for (const partition of changed) {
      const topic = this.cluster.topics.get(partition.topicId)?.topic;
      if (topic) await this.#follow(topic, partition);
    }
  }

  async #follow(topic: Topic, state: Partition): Promise<void> {
    const { brokerId, shard } = this.#self;
    const assigned = state.replicas.some(
      (replica) => replica.brokerId === brokerId && replica.shard === shard,
    );
    let held = this.#held.get(topic.id)?.get(state.partition);
    if (!held && assigned) {
      held = this.#hold(
        await this.#store.createLog({ topicId: topic.id, topic: topic.name, partition: state.partition }),
      );
    }
    if (!held) return;

    const leads = assigned && state.leader === brokerId;
    if (!leads || held.leader?.epoch !== state.leaderEpoch) stepDown(held);
    const settings = topicSettings(topic.config);
    held.log.policy = settings;
    if (!leads) return;
    held.refusal = this.#refusalToLead(held.log, state);
    if (held.refusal) return;
    held.leader ??= new Leader(this.#store, held.log, state.leaderEpoch);
    held.leader.maxMessageBytes = settings.maxMessageBytes;
  }

  #refusalToLead(log: PartitionLog, state: Partition): TailraceError | undefined {
    if (log.lastEpoch <= state.leaderEpoch) return undefined;
    const refusal = new TailraceError(
      'WRONG_DATA_DIRECTORY',
      `${log.name.topic}/${state.partition} has records of leader epoch ${log.lastEpoch}, but the controller is at ` +
        `epoch ${state.leaderEpoch}. Its metadata is older than this broker's data, so the partition is not served.`,
    );
    this.#logger.error(refusal.message);
    return refusal;
  }

  #deleteTopic(topicId: string): Promise<void>[] {
    const partitions = [...(this.#held.get(topicId)?.values() ?? [])];
    this.#held.delete(topicId);
    return partitions.map((held) => {
      stepDown(held);
      return this.#store.deleteLog(held.log);
    });
  }

  /** Only an explicit deletion removes data. Metadata that merely lacks a topic may itself be what is wrong. */
  #idleUnknownTopics(): void {
    for (const [topicId, partitions] of this.#held) {
      if (this.cluster.topics.has(topicId)) continue;
      let name = '';
      for (const held of partitions.values()) {
        stepDown(held);
        name = held.log.name.topic;
      }
      this.#logger.warn(
        { topicId },
        `The controller does not know topic ${name}. Its data is kept and not served.`,
      );
    }
  }

  #hold(log: PartitionLog): Held {
    const held = { log, leader: undefined, refusal: undefined };
    const partitions = this.#held.get(log.name.topicId) ?? new Map<number, Held>();
    this.#held.set(log.name.topicId, partitions.set(log.name.partition, held));
    return held;
  }
}

function stepDown(held: Held): void {
  held.leader?.resign();
  held.leader = undefined;
}
