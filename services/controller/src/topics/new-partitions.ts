import { TailraceError } from '@tailrace/errors';
import {
  invalidTopicField,
  MAX_PARTITIONS,
  minInSyncOf,
  Partition,
  type Placement,
  type Topic,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { givenPlacement } from '../placement/given-placement.js';
import { placePartitions } from '../placement/placement.js';
import { sitesOf } from '../placement/sites.js';

/**
 * Why the brokers cannot take a topic's replicas, if they cannot. Brokers that are down count, as they must during a
 * rolling restart, so long as enough are live for the topic to take writes.
 */
export function brokerShortage(
  state: ClusterState,
  topic: Topic,
  lowerWith: string,
): TailraceError | undefined {
  const { name, replicaCount, config } = topic;
  const open = [...state.brokers.values()].filter((broker) => !broker.draining);
  const liveCount = open.filter((broker) => broker.live).length;
  const minInSync = minInSyncOf(config, replicaCount);
  if (open.length >= replicaCount && liveCount >= minInSync) return undefined;

  const draining = open.length < state.brokers.size ? ' that are not draining' : '';
  const lower = replicaCount > 1 ? `, or lower ${lowerWith}` : '';
  return new TailraceError(
    'NOT_ENOUGH_BROKERS',
    `The topic "${name}" has a replica count of ${replicaCount}, so it needs that many brokers, with ${minInSync} ` +
      `live. The cluster has ${open.length}${draining}, with ${liveCount} live. Start more brokers${lower}.`,
  );
}

/** The partitions that bring a topic up to its partition count. There is no `brokerShortage`. */
export function newPartitions(
  state: ClusterState,
  topic: Topic,
  existing: readonly Partition[],
  placement: Placement | undefined,
): Partition[] {
  const partitionCount = topic.partitionCount - existing.length;
  if (state.partitionCount + partitionCount > MAX_PARTITIONS) {
    throw invalidTopicField(
      'partitions',
      `A cluster holds at most ${MAX_PARTITIONS} partitions. This one has ${state.partitionCount}, so there is no ` +
        `room for ${partitionCount} more. Ask for fewer, or delete a topic.`,
    );
  }

  const { replicaCount, config } = topic;
  const sites = sitesOf(state).filter((site) => !site.draining);
  const placed = placement
    ? givenPlacement(state, topic, existing.length, placement)
    : placePartitions(sites, { partitionCount, replicaCount, existing });
  return placed.map((replicas, index) => {
    const inSync = replicas.map(({ brokerId }) => brokerId).filter((id) => state.brokers.get(id)?.live);
    return Partition.create({
      topicId: topic.id,
      partition: existing.length + index,
      replicas,
      leader: inSync[0],
      inSync,
      minInSync: minInSyncOf(config, replicaCount),
      pinned: placement !== undefined,
    });
  });
}
