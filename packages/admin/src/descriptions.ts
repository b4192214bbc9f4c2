import { TailraceError } from '@tailrace/errors';
import {
  DEFAULT_TOPIC_CONFIG,
  type DescribeTopicResponse,
  type Partition,
  type PartitionOffsets,
  type Topic,
} from '@tailrace/rpc';

export interface TopicSummary {
  readonly name: string;
  /** A topic that is deleted and created again has a new id. */
  readonly id: string;
  readonly partitionCount: number;
  readonly replicaCount: number;
  /** The settings that were given, as plain numbers of bytes and milliseconds. */
  readonly config: Readonly<Record<string, string>>;
}

export interface TopicDescription extends TopicSummary {
  /** Every setting in force: `config` over the defaults. Both are empty without the right `describe-configs`. */
  readonly settings: Readonly<Record<string, string>>;
  readonly partitions: readonly PartitionDescription[];
}

export interface PartitionState {
  readonly partition: number;
  /** A broker id, or null while the partition has no live leader. */
  readonly leader: number | null;
  readonly leaderEpoch: number;
  /** Broker ids, preferred leader first. During a move, both the old and the new. */
  readonly replicas: readonly number[];
  readonly inSync: readonly number[];
  /** During a move, the brokers that will remain. Otherwise empty. */
  readonly target: readonly number[];
}

export interface OffsetsDescription {
  readonly partition: number;
  /** Both offsets are null when the leader could not be asked, and `error` then says why. */
  readonly startOffset: number | null;
  /** Exclusive. */
  readonly endOffset: number | null;
  /** Where readers of committed records wait for a transaction. Only while that is before the end. */
  readonly stableOffset?: number;
  /** Given a timestamp: the first record at or after it, or the end offset when there is none. */
  readonly offsetAtTime?: number;
  /** On request: no record has a later timestamp. One that is uncommitted or deleted may be what set it. */
  readonly timestampBound?: number;
  readonly error?: string;
}

export interface PartitionDescription
  extends PartitionState,
    Omit<OffsetsDescription, 'offsetAtTime' | 'timestampBound'> {}

/** Protobuf makes every nested message optional. */
export function present<T>(part: T | undefined): T {
  if (part === undefined)
    throw new TailraceError('PROTOCOL_VIOLATION', "The controller's reply is incomplete.");
  return part;
}

export function summaryOf(topic: Topic | undefined): TopicSummary {
  const { name, id, partitionCount, replicaCount, config } = present(topic);
  return { name, id, partitionCount, replicaCount, config };
}

export function descriptionOf(
  { topic, minInSync, partitions: states, liveBrokerIds, settingsHidden }: DescribeTopicResponse,
  offsets: readonly OffsetsDescription[],
): TopicDescription {
  const partitions = states.map((state, index) => ({
    ...partitionStateOf(state),
    ...(!liveBrokerIds.includes(state.leader) && { leader: null }),
    ...present(offsets[index]),
  }));
  const summary = summaryOf(topic);
  const settings = { ...DEFAULT_TOPIC_CONFIG, ...summary.config, 'min.insync.replicas': String(minInSync) };
  return { ...summary, settings: settingsHidden ? {} : settings, partitions };
}

export function partitionStateOf(state: Partition | undefined): PartitionState {
  const { partition, leader, leaderEpoch, replicas, inSync, target } = present(state);
  return {
    partition,
    leader: leader < 0 ? null : leader,
    leaderEpoch,
    replicas: replicas.map((replica) => replica.brokerId),
    inSync,
    target,
  };
}

export function offsetsOf(offsets: PartitionOffsets): OffsetsDescription {
  const { partition, failure, startOffset, endOffset, stableOffset, offsetAtTime, timestampBound } = offsets;
  if (failure) return { partition, startOffset: null, endOffset: null, error: failure.message };
  return {
    partition,
    startOffset,
    endOffset,
    ...(stableOffset !== undefined && { stableOffset }),
    ...(offsetAtTime !== undefined && { offsetAtTime }),
    ...(timestampBound !== undefined && { timestampBound }),
  };
}
