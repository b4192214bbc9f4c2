import type { Replica } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Load } from './cluster-load.js';

/** A broker as one decision sees it. The decision keeps the counts current as it places replicas. */
export interface Site extends Load {
  readonly id: number;
  readonly rack: string;
  readonly live: boolean;
  readonly draining: boolean;
  /** The number of replicas on each shard. */
  readonly shards: number[];
}

/** In id order, which settles every tie. */
export function sitesOf(state: ClusterState): Site[] {
  return Array.from(state.brokers.values(), (broker) => ({
    id: broker.id,
    rack: broker.rack,
    live: broker.live,
    draining: broker.draining,
    shards: state.shardReplicas(broker),
    ...state.load.of(broker.id),
  })).sort((a, b) => a.id - b.id);
}

export function idsOf(sites: readonly Site[]): number[] {
  return sites.map((site) => site.id);
}

/** The first of those that sort lowest. */
export function least<T>(items: Iterable<T>, compare: (a: T, b: T) => number): T | undefined {
  let best: T | undefined;
  for (const item of items) if (best === undefined || compare(item, best) < 0) best = item;
  return best;
}

/** How many of the others are in the site's rack. A broker with no rack shares it with none. */
export function rackMates(site: Site, others: readonly Site[]): number {
  if (site.rack === '') return 0;
  let count = 0;
  for (const other of others) if (other !== site && other.rack === site.rack) count++;
  return count;
}

/** How many partitions the site already has in common with the others. */
export function overlap(site: Site, others: readonly Site[]): number {
  let count = 0;
  for (const other of others) count += site.shared.get(other.id) ?? 0;
  return count;
}

/** Puts a replica on the shard with the least of its topic, where that is given, and then with the least in all. */
export function takeShard(site: Site, topicShards: number[] = []): Replica {
  const ofTopic = (shard: number) => topicShards[shard] ?? 0;
  const inAll = (shard: number) => site.shards[shard] ?? 0;
  const shard = least(site.shards.keys(), (a, b) => ofTopic(a) - ofTopic(b) || inAll(a) - inAll(b)) ?? 0;
  topicShards[shard] = ofTopic(shard) + 1;
  site.shards[shard] = inAll(shard) + 1;
  return { brokerId: site.id, shard };
}
