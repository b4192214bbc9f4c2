import type { DescribeClusterResponse, DescribeTopicResponse, ListTopicsResponse } from '@tailrace/rpc';
import type { ClusterState } from './metadata/cluster-state.js';
import { existingTopic } from './topics/topic-decisions.js';

export function listTopics(state: ClusterState): ListTopicsResponse {
  const topics = Array.from(state.topics.values(), (view) => view.topic);
  return { topics: topics.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

export function describeTopic(state: ClusterState, name: string): DescribeTopicResponse {
  const { topic, partitions } = existingTopic(state, name);
  return {
    topic,
    partitions: [...partitions],
    liveBrokerIds: state.liveBrokers().map((broker) => broker.id),
  };
}

export function describeCluster(state: ClusterState): DescribeClusterResponse {
  return {
    clusterId: state.cluster.id,
    brokers: [...state.brokers.values()]
      .sort((a, b) => a.id - b.id)
      .map((broker) => ({ broker, shardReplicas: state.shardReplicas(broker) })),
    topicCount: state.topics.size,
    partitionCount: state.partitionCount,
  };
}
