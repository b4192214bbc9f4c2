import {
  type DescribeClusterResponse,
  type DescribeTopicResponse,
  type ListTopicsResponse,
  minInSyncOf,
  type Partition,
  type PartitionSample,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { topicOf } from '../moves/moves.js';
import { byName } from '../orders.js';
import { existingTopic } from '../topics/look-up.js';

const SAMPLE_SIZE = 100;

export function listTopics(state: ClusterState): ListTopicsResponse {
  return { topics: state.userTopics().sort(byName) };
}

export function describeTopic(state: ClusterState, name: string): DescribeTopicResponse {
  const { topic, partitions } = existingTopic(state, name);
  return {
    topic,
    partitions: [...partitions],
    liveBrokerIds: state.liveBrokers().map((broker) => broker.id),
    minInSync: minInSyncOf(topic.config, topic.replicaCount),
  };
}

/** All that the metadata can tell. */
export function describeCluster(
  state: ClusterState,
): Omit<DescribeClusterResponse, 'activeController' | 'needsRecovery' | 'waitingBrokerIds'> {
  const leaderCounts = new Map<number, number>();
  const offline: Partition[] = [];
  const underReplicated: Partition[] = [];
  const belowMinimum: Partition[] = [];
  const isLive = (id: number) => state.brokers.get(id)?.live;
  for (const { topic, partitions } of state.topics.values()) {
    for (const partition of partitions) {
      const { leader, inSync, minInSync } = partition;
      if (isLive(leader)) leaderCounts.set(leader, (leaderCounts.get(leader) ?? 0) + 1);
      else offline.push(partition);
      const inSyncCount = inSync.filter(isLive).length;
      if (inSyncCount < topic.replicaCount) underReplicated.push(partition);
      if (inSyncCount < minInSync) belowMinimum.push(partition);
    }
  }

  return {
    clusterId: state.cluster.id,
    brokers: [...state.brokers.values()]
      .sort((a, b) => a.id - b.id)
      .map((broker) => {
        const shardReplicas = state.shardReplicas(broker);
        const replicaCount = shardReplicas.reduce((sum, count) => sum + count, 0);
        return { broker, shardReplicas, replicaCount, leaderCount: leaderCounts.get(broker.id) ?? 0 };
      }),
    topicCount: state.userTopics().length,
    partitionCount: state.partitionCount,
    offline: sampleOf(state, offline),
    underReplicated: sampleOf(state, underReplicated),
    belowMinimum: sampleOf(state, belowMinimum),
    movingPartitionCount: state.load.moving.size,
  };
}

export function sampleOf(state: ClusterState, partitions: readonly Partition[]): PartitionSample {
  return {
    count: partitions.length,
    partitions: partitions
      .slice(0, SAMPLE_SIZE)
      .map((each) => ({ topic: topicOf(state, each).name, partition: each.partition })),
  };
}
