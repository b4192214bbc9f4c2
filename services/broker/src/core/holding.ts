import { TailraceError } from '@tailrace/errors';
import { isCandidate, isInternalTopic, type MetadataVersion, NO_LEADER, topicSettings } from '@tailrace/rpc';
import type { PartitionLog } from '@tailrace/storage';
import { Follower } from '../replication/follower.js';
import type { Peers } from '../replication/peers.js';
import { Leader } from './leader.js';
import { type Label, Replica, type ReplicaContext } from './replica.js';
import type { Report } from './reporter.js';

/** A replica together with the part that it plays in the current leader epoch. */
export class Holding extends Replica {
  /** `idle` is a partition without a leader. Undefined until the controller has spoken, and between two roles. */
  role: Leader | Follower | 'idle' | undefined;
  /** Why the log is not served although the metadata says that it should be. */
  refusal: TailraceError | undefined;
  #storedHighWatermark: number;

  constructor(context: ReplicaContext, log: PartitionLog) {
    super(context, log);
    this.#storedHighWatermark = log.highWatermark;
  }

  stepDown(): void {
    if (typeof this.role === 'object') this.role.resign();
    this.role = undefined;
  }

  /** The first half of a change of metadata. It ends an outdated role at once, and stores the label. */
  async hear(label: Label): Promise<void> {
    const before = this.label;
    const { leaderEpoch, partitionEpoch } = label.partition;
    this.refusal =
      partitionEpoch < before.partition.partitionEpoch ? this.#outdated(partitionEpoch) : undefined;
    if (this.refusal || leaderEpoch !== before.partition.leaderEpoch) this.stepDown();
    if (this.refusal) return;
    const isSame =
      partitionEpoch === before.partition.partitionEpoch &&
      JSON.stringify(label.topic) === JSON.stringify(before.topic);
    // The turn is taken even with nothing to store: no new role may begin while the log is being cut or replaced.
    await this.inTurn(() => (isSame ? undefined : this.context.store.setLabel(this.log, label)));
  }

  /** The second half, once the label is durable. */
  async act(peers: Peers): Promise<void> {
    if (this.refusal) return;
    const { topic, partition } = this.label;
    this.log.policy = { ...topicSettings(topic.config), usesReserve: isInternalTopic(topic.name) };
    // A forced election can lower it, and that is always a new epoch.
    this.log.deletedBelow = Math.max(this.role ? this.log.deletedBelow : 0, partition.deletedBelow);
    if (partition.leader === this.context.brokerId) this.role ??= await Leader.begin(this, peers);
    else this.role ??= partition.leader === NO_LEADER ? 'idle' : new Follower(this, partition.leaderEpoch);
    if (this.role instanceof Leader) this.role.update();
    if (this.role === 'idle' || this.damage) this.context.onNews(this);
  }

  /** Notes that the label still holds at a later version of the metadata. */
  storeSeen(seen: MetadataVersion): Promise<void> {
    return this.inTurn(() => this.context.store.setLabel(this.log, { ...this.label, seen }));
  }

  /** True once for each rise. A lone replica has no need to remember it. */
  takeHighWatermarkChange(): boolean {
    if (this.log.highWatermark === this.#storedHighWatermark) return false;
    this.#storedHighWatermark = this.log.highWatermark;
    return this.label.partition.replicas.length > 1;
  }

  addNewsTo({ inSyncChanges, ends, damage }: Report): boolean {
    const { role, log } = this;
    const { topicId, partition, leaderEpoch, partitionEpoch } = this.label.partition;
    const countBefore = inSyncChanges.length + ends.length + damage.length;
    if (role instanceof Leader && role.proposal) inSyncChanges.push(role.proposal);
    if (role === 'idle')
      ends.push({ topicId, partition, leaderEpoch, lastEpoch: log.lastEpoch, endOffset: log.end.offset });
    const givesWay = role && this.damage && isCandidate(this.label.partition, this.context.brokerId);
    if (givesWay && this.label.partition.replicas.length > 1)
      damage.push({ topicId, partition, partitionEpoch });
    return inSyncChanges.length + ends.length + damage.length > countBefore;
  }

  #outdated(partitionEpoch: number): TailraceError {
    const refusal = new TailraceError(
      'NEEDS_RECOVERY',
      `${this.name} has been at partition epoch ${this.label.partition.partitionEpoch}, but the controller is at ` +
        `${partitionEpoch}. Its metadata is older than this broker's data: run \`tailrace cluster recover\`.`,
    );
    this.context.logger.error(refusal.message);
    return refusal;
  }
}
