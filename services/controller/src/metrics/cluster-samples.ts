import { type Sample, samplesOf } from '@tailrace/metrics';
import { describeCluster } from '../admin/descriptions.js';
import type { ClusterState } from '../metadata/cluster-state.js';

export function clusterSamples(state: ClusterState): Sample[] {
  const cluster = describeCluster(state);
  const liveCount = state.liveBrokers().length;
  return [
    ...samplesOf({ state: 'live' }, { tailrace_cluster_brokers: liveCount }),
    ...samplesOf({ state: 'down' }, { tailrace_cluster_brokers: state.brokers.size - liveCount }),
    ...samplesOf(
      {},
      {
        tailrace_cluster_topics: cluster.topicCount,
        tailrace_cluster_partitions: cluster.partitionCount,
        tailrace_cluster_offline_partitions: cluster.offline?.count,
        tailrace_cluster_below_minimum_partitions: cluster.belowMinimum?.count,
        tailrace_cluster_under_replicated_partitions: cluster.underReplicated?.count,
        tailrace_cluster_moving_partitions: cluster.movingPartitionCount,
        tailrace_cluster_leader_changes_total: state.leaderChangeCount,
        tailrace_cluster_needs_recovery: state.cluster.behind !== undefined,
      },
    ),
  ];
}
