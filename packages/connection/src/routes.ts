import { TailraceError } from '@tailrace/errors';
import { formatAddress } from '@tailrace/platform';
import { violation } from '@tailrace/protocol';
import type { MetadataResponse, TopicRoutes } from '@tailrace/rpc';

export interface ClusterInfo {
  readonly clusterId: string;
  readonly adminAddresses: readonly string[];
  /** Every shard of every broker that is live, or leads a partition that was last asked about. */
  readonly shards: readonly ListedShard[];
  /** Whether the addresses are those of the brokers' external listeners. */
  readonly isExternal: boolean;
}

export interface ListedShard {
  readonly brokerId: number;
  /** As `host:port`. */
  readonly address: string;
  readonly isDown: boolean;
}

export interface Route {
  /** The leading shard as `host:port`, or undefined while the partition has no leader. */
  readonly leader: string | undefined;
  readonly leaderEpoch: number;
  /** The broker that leads the partition or last did. */
  readonly brokerId: number;
}

/** A snapshot: each refresh gives a new one. */
export interface RoutedTopic {
  readonly name: string;
  readonly id: string;
  readonly maxMessageBytes: number;
  readonly isCompacted: boolean;
  readonly partitions: readonly Route[];
}

export function clusterOf({ clusterId, adminAddresses, shards, external }: MetadataResponse): ClusterInfo {
  const listed = shards.map(({ brokerId, endpoint, down }) => {
    if (!endpoint) throw violation('its metadata has a shard with no address');
    return { brokerId, address: formatAddress(endpoint), isDown: down };
  });
  return { clusterId, adminAddresses, shards: listed, isExternal: external };
}

export function topicOf(
  { name, id, maxMessageBytes, compacted, partitions }: TopicRoutes,
  cluster: ClusterInfo,
): RoutedTopic {
  return {
    name,
    id,
    maxMessageBytes,
    isCompacted: compacted,
    partitions: partitions.map(({ leader, leaderEpoch, brokerId }) => ({
      leader: cluster.shards[leader]?.address,
      leaderEpoch,
      brokerId,
    })),
  };
}

/** Fails with `UNKNOWN_PARTITION`, or with `UNAVAILABLE` while the partition has no leader. */
export function leaderOf(topic: RoutedTopic, partition: number): { leader: string; leaderEpoch: number } {
  const { leader, leaderEpoch, brokerId } = routeOf(topic, partition);
  if (leader !== undefined) return { leader, leaderEpoch };
  throw new TailraceError(
    'UNAVAILABLE',
    `${topic.name}/${partition} has no leader: broker ${brokerId} is down.`,
  );
}

/** Fails with `UNKNOWN_PARTITION`. */
export function routeOf({ name, partitions }: RoutedTopic, partition: number): Route {
  const route = partitions[partition];
  if (route) return route;
  throw new TailraceError(
    'UNKNOWN_PARTITION',
    `Topic ${name} has no partition ${partition}. Its partitions are 0 to ${partitions.length - 1}.`,
  );
}
