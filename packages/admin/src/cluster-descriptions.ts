import { formatAddress } from '@tailrace/platform';
import type {
  Broker,
  DescribeClusterResponse,
  ElectLeaderResponse,
  PartitionSample as WireSample,
} from '@tailrace/rpc';
import { present } from './descriptions.js';
import type { PartitionName } from './options.js';

export interface ClusterDescription {
  readonly id: string;
  /** The address of the active controller. */
  readonly controller: string;
  /** Every broker is live, every replica is in sync, and no recovery is needed. */
  readonly healthy: boolean;
  readonly brokers: readonly BrokerDescription[];
  /** Without internal topics. */
  readonly topicCount: number;
  /** With those of internal topics, as in the samples below. */
  readonly partitionCount: number;
  /** With no live leader. */
  readonly offline: PartitionSample;
  /** With too few replicas in sync to take writes. */
  readonly belowMinimum: PartitionSample;
  readonly underReplicated: PartitionSample;
  readonly movingPartitionCount: number;
  /** The brokers know of metadata that the store has lost. `recoverCluster` rebuilds it. */
  readonly needsRecovery: boolean;
  /** The brokers that are waiting for that. */
  readonly waitingBrokers: readonly number[];
}

export interface BrokerState {
  readonly id: number;
  readonly live: boolean;
  readonly draining: boolean;
  readonly rack: string | null;
}

export interface BrokerDescription extends BrokerState {
  readonly replicaCount: number;
  readonly leaderCount: number;
  readonly shards: readonly {
    readonly address: string;
    readonly externalAddress: string | null;
    readonly replicaCount: number;
  }[];
}

export interface PartitionSample {
  readonly count: number;
  /** The first 100. */
  readonly partitions: readonly PartitionName[];
}

export interface Removal {
  /** False when there was no such broker. */
  readonly removed: boolean;
  /** Partitions that are getting a replica on another broker. */
  readonly replacedCount: number;
  /** Partitions that stay a replica short until a broker joins. */
  readonly shrunkCount: number;
  /** Partitions that may have lost acknowledged records. */
  readonly lost: PartitionSample;
}

export interface Election {
  /** Whether this call chose the leader. */
  readonly elected: boolean;
  /** Null while the partition has no live leader. */
  readonly leader: number | null;
  /** As they were before any election. */
  readonly replicas: readonly {
    readonly broker: number;
    readonly live: boolean;
    /** It is known to hold every committed record, unless it is `unsure`. */
    readonly eligible: boolean;
    /** It may have lost the end of its log. */
    readonly unsure: boolean;
    /** The leader epoch of its last batch, or -1. This and the end are null until the replica reports them. */
    readonly lastEpoch: number | null;
    readonly endOffset: number | null;
  }[];
}

export interface Recovery {
  /** False when no recovery was needed. */
  readonly recovered: boolean;
  /** Those whose knowledge was used. */
  readonly brokers: readonly number[];
  /** Those that hold replicas and did not take part. */
  readonly missingBrokers: readonly number[];
  readonly topicCount: number;
  readonly partitionCount: number;
}

export function brokerStateOf({ id, live, draining, rack }: Broker): BrokerState {
  return { id, live, draining, rack: rack || null };
}

export function sampleOf(sample: WireSample | undefined): PartitionSample {
  return sample ?? { count: 0, partitions: [] };
}

export function clusterOf(response: DescribeClusterResponse): ClusterDescription {
  const brokers = response.brokers.map(({ broker, shardReplicas, replicaCount, leaderCount }) => ({
    ...brokerStateOf(present(broker)),
    replicaCount,
    leaderCount,
    shards: present(broker).shards.map(({ main, external }, shard) => ({
      address: formatAddress(present(main)),
      externalAddress: external ? formatAddress(external) : null,
      replicaCount: present(shardReplicas[shard]),
    })),
  }));
  const troubled = {
    offline: sampleOf(response.offline),
    belowMinimum: sampleOf(response.belowMinimum),
    underReplicated: sampleOf(response.underReplicated),
  };
  const { topicCount, partitionCount, movingPartitionCount, needsRecovery } = response;
  const allLive = brokers.length > 0 && brokers.every(({ live }) => live);
  return {
    id: response.clusterId,
    controller: response.activeController,
    healthy: allLive && !needsRecovery && Object.values(troubled).every(({ count }) => count === 0),
    brokers,
    topicCount,
    partitionCount,
    ...troubled,
    movingPartitionCount,
    needsRecovery,
    waitingBrokers: response.waitingBrokerIds,
  };
}

export function electionOf({ elected, partition, replicas }: ElectLeaderResponse): Election {
  const { leader } = present(partition);
  return {
    elected,
    leader: replicas.some(({ brokerId, live }) => brokerId === leader && live) ? leader : null,
    replicas: replicas.map(({ brokerId, live, eligible, unsure, lastEpoch, endOffset }) => ({
      broker: brokerId,
      live,
      eligible,
      unsure,
      lastEpoch: lastEpoch ?? null,
      endOffset: endOffset ?? null,
    })),
  };
}
