import { TailraceError } from '@tailrace/errors';
import { formatAddress } from '@tailrace/platform';
import { violation } from '@tailrace/protocol';
import type { MetadataResponse, TopicRoutes } from '@tailrace/rpc';

export interface ClusterInfo {
  readonly clusterId: string;
  readonly adminAddresses: readonly string[];
  /** Of every shard of every live broker. */
  readonly shardAddresses: readonly string[];
}

export interface Route {
  /** The leading shard as `host:port`, or undefined while the partition has no live leader. */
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
  readonly partitions: readonly Route[];
}

export function clusterOf({ clusterId, adminAddresses, shards }: MetadataResponse): ClusterInfo {
  const shardAddresses = shards.map(({ endpoint }) => {
    if (!endpoint) throw violation('its metadata has a shard with no address');
    return formatAddress(endpoint);
  });
  return { clusterId, adminAddresses, shardAddresses };
}

export function topicOf(
  { name, id, maxMessageBytes, partitions }: TopicRoutes,
  cluster: ClusterInfo,
): RoutedTopic {
  return {
    name,
    id,
    maxMessageBytes,
    partitions: partitions.map(({ leader, leaderEpoch, brokerId }) => ({
      leader: cluster.shardAddresses[leader],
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
