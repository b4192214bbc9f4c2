import { TailraceError } from '@tailrace/errors';
import { formatAddress } from '@tailrace/platform';
import {
  DEFAULT_TOPIC_CONFIG,
  type DescribeClusterResponse,
  type Endpoint,
  type Partition,
  type Topic,
} from '@tailrace/rpc';

export interface TopicSummary {
  readonly name: string;
  /** A topic that is deleted and created again has a new id. */
  readonly id: string;
  readonly partitionCount: number;
  /** The settings that were given, as plain numbers of bytes and milliseconds. */
  readonly config: Readonly<Record<string, string>>;
}

export interface TopicDescription extends TopicSummary {
  /** Every setting in force: `config` over the defaults. */
  readonly settings: Readonly<Record<string, string>>;
  readonly partitions: readonly PartitionDescription[];
}

export interface PartitionDescription {
  readonly partition: number;
  /** A broker id, or null while the partition has no live leader. */
  readonly leader: number | null;
  readonly leaderEpoch: number;
  /** Broker ids. */
  readonly replicas: readonly number[];
  readonly inSync: readonly number[];
  /** Both offsets are null when the leader could not be asked, and `error` then says why. */
  readonly startOffset: number | null;
  /** Exclusive. */
  readonly endOffset: number | null;
  readonly error?: string;
}

export interface ClusterDescription {
  readonly id: string;
  readonly brokers: readonly BrokerDescription[];
  readonly topicCount: number;
  readonly partitionCount: number;
}

export interface BrokerDescription {
  readonly id: number;
  readonly live: boolean;
  readonly rack: string | null;
  readonly shards: readonly {
    readonly address: string;
    readonly externalAddress: string | null;
    readonly replicaCount: number;
  }[];
}

/** Protobuf makes every nested message optional. */
export function present<T>(part: T | undefined): T {
  if (part === undefined)
    throw new TailraceError('PROTOCOL_VIOLATION', "The controller's reply is incomplete.");
  return part;
}

export function summaryOf(topic: Topic | undefined): TopicSummary {
  const { name, id, partitionCount, config } = present(topic);
  return { name, id, partitionCount, config };
}

export function descriptionOf(topic: Topic, partitions: readonly PartitionDescription[]): TopicDescription {
  return { ...summaryOf(topic), settings: { ...DEFAULT_TOPIC_CONFIG, ...topic.config }, partitions };
}

export function partitionOf(
  { partition, leader, leaderEpoch, replicas, inSync }: Partition,
  isLeaderLive: boolean,
  offsets: { startOffset: number; endOffset: number } | Error,
): PartitionDescription {
  return {
    partition,
    leader: isLeaderLive ? leader : null,
    leaderEpoch,
    replicas: replicas.map((replica) => replica.brokerId),
    inSync,
    ...(offsets instanceof Error
      ? { startOffset: null, endOffset: null, error: offsets.message }
      : { startOffset: offsets.startOffset, endOffset: offsets.endOffset }),
  };
}

export function clusterOf(response: DescribeClusterResponse): ClusterDescription {
  const brokers = response.brokers.map(({ broker, shardReplicas }) => {
    const { id, live, rack, shards } = present(broker);
    return {
      id,
      live,
      rack: rack || null,
      shards: shards.map(({ main, external }, shard) => ({
        address: formatAddress(present<Endpoint>(main)),
        externalAddress: external ? formatAddress(external) : null,
        replicaCount: present(shardReplicas[shard]),
      })),
    };
  });
  return {
    id: response.clusterId,
    brokers,
    topicCount: response.topicCount,
    partitionCount: response.partitionCount,
  };
}
