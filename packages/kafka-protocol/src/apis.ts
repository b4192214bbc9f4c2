import { alterConfigs } from './admin/alter-configs.js';
import { createPartitions } from './admin/create-partitions.js';
import { createTopics } from './admin/create-topics.js';
import { deleteRecords } from './admin/delete-records.js';
import { deleteTopics } from './admin/delete-topics.js';
import { describeCluster } from './admin/describe-cluster.js';
import { describeConfigs } from './admin/describe-configs.js';
import { describeLogDirs } from './admin/describe-log-dirs.js';
import { incrementalAlterConfigs } from './admin/incremental-alter-configs.js';
import { listPartitionReassignments } from './admin/list-partition-reassignments.js';
import { deleteGroups } from './classic-groups/delete-groups.js';
import { describeGroups } from './classic-groups/describe-groups.js';
import { findCoordinator } from './classic-groups/find-coordinator.js';
import { heartbeat } from './classic-groups/heartbeat.js';
import { joinGroup } from './classic-groups/join-group.js';
import { leaveGroup } from './classic-groups/leave-group.js';
import { listGroups } from './classic-groups/list-groups.js';
import { offsetCommit } from './classic-groups/offset-commit.js';
import { offsetDelete } from './classic-groups/offset-delete.js';
import { offsetFetch } from './classic-groups/offset-fetch.js';
import { syncGroup } from './classic-groups/sync-group.js';
import { Codec } from './codec/codec.js';
import type { Field } from './codec/schema.js';
import { consumerGroupDescribe } from './consumer-groups/consumer-group-describe.js';
import { consumerGroupHeartbeat } from './consumer-groups/consumer-group-heartbeat.js';
import { apiVersions } from './data/api-versions.js';
import { fetch } from './data/fetch.js';
import { initProducerId } from './data/init-producer-id.js';
import { listOffsets } from './data/list-offsets.js';
import { metadata } from './data/metadata.js';
import { offsetForLeaderEpoch } from './data/offset-for-leader-epoch.js';
import { produce } from './data/produce.js';
import { createAcls, deleteAcls, describeAcls } from './security/acls.js';
import { alterClientQuotas, describeClientQuotas } from './security/client-quotas.js';
import { saslAuthenticate, saslHandshake } from './security/sasl.js';
import { alterUserScramCredentials, describeUserScramCredentials } from './security/scram-credentials.js';
import { addOffsetsToTxn } from './transactions/add-offsets-to-txn.js';
import { addPartitionsToTxn } from './transactions/add-partitions-to-txn.js';
import { describeProducers } from './transactions/describe-producers.js';
import { describeTransactions } from './transactions/describe-transactions.js';
import { endTxn } from './transactions/end-txn.js';
import { listTransactions } from './transactions/list-transactions.js';
import { txnOffsetCommit } from './transactions/txn-offset-commit.js';
import { writeTxnMarkers } from './transactions/write-txn-markers.js';

export interface Api<
  Name extends string = ApiName,
  Request extends Field = Field,
  Response extends Field = Field,
> {
  readonly key: number;
  readonly name: Name;
  readonly minVersion: number;
  readonly maxVersion: number;
  readonly firstFlexibleVersion: number;
  readonly request: Codec<Request>;
  readonly response: Codec<Response>;
}

function api<Name extends string, Request extends Field, Response extends Field>(
  key: number,
  name: Name,
  [minVersion, maxVersion]: readonly [number, number],
  firstFlexibleVersion: number,
  schemas: { readonly request: Request; readonly response: Response },
): Api<Name, Request, Response> {
  const request = new Codec(schemas.request, firstFlexibleVersion);
  const response = new Codec(schemas.response, firstFlexibleVersion);
  return { key, name, minVersion, maxVersion, firstFlexibleVersion, request, response };
}

const NEVER = Infinity;

/**
 * Key, name, versions, first flexible version and schemas. The versions are those that can be encoded and decoded:
 * every stable one that Kafka 4.4's clients send. Which of them a broker serves and advertises is for its handlers to say.
 */
export const APIS = {
  Produce: api(0, 'Produce', [3, 13], 9, produce),
  Fetch: api(1, 'Fetch', [4, 18], 12, fetch),
  ListOffsets: api(2, 'ListOffsets', [1, 11], 6, listOffsets),
  Metadata: api(3, 'Metadata', [0, 13], 9, metadata),
  ApiVersions: api(18, 'ApiVersions', [0, 5], 3, apiVersions),
  InitProducerId: api(22, 'InitProducerId', [0, 5], 2, initProducerId),
  OffsetForLeaderEpoch: api(23, 'OffsetForLeaderEpoch', [2, 4], 4, offsetForLeaderEpoch),

  SaslHandshake: api(17, 'SaslHandshake', [0, 1], NEVER, saslHandshake),
  SaslAuthenticate: api(36, 'SaslAuthenticate', [0, 2], 2, saslAuthenticate),

  OffsetCommit: api(8, 'OffsetCommit', [2, 10], 8, offsetCommit),
  OffsetFetch: api(9, 'OffsetFetch', [1, 10], 6, offsetFetch),
  FindCoordinator: api(10, 'FindCoordinator', [0, 6], 3, findCoordinator),
  JoinGroup: api(11, 'JoinGroup', [0, 9], 6, joinGroup),
  Heartbeat: api(12, 'Heartbeat', [0, 4], 4, heartbeat),
  LeaveGroup: api(13, 'LeaveGroup', [0, 5], 4, leaveGroup),
  SyncGroup: api(14, 'SyncGroup', [0, 5], 4, syncGroup),
  DescribeGroups: api(15, 'DescribeGroups', [0, 6], 5, describeGroups),
  ListGroups: api(16, 'ListGroups', [0, 5], 3, listGroups),
  DeleteGroups: api(42, 'DeleteGroups', [0, 3], 2, deleteGroups),
  OffsetDelete: api(47, 'OffsetDelete', [0, 0], NEVER, offsetDelete),

  ConsumerGroupHeartbeat: api(68, 'ConsumerGroupHeartbeat', [0, 1], 0, consumerGroupHeartbeat),
  ConsumerGroupDescribe: api(69, 'ConsumerGroupDescribe', [0, 1], 0, consumerGroupDescribe),

  AddPartitionsToTxn: api(24, 'AddPartitionsToTxn', [0, 3], 3, addPartitionsToTxn),
  AddOffsetsToTxn: api(25, 'AddOffsetsToTxn', [0, 4], 3, addOffsetsToTxn),
  EndTxn: api(26, 'EndTxn', [0, 5], 3, endTxn),
  WriteTxnMarkers: api(27, 'WriteTxnMarkers', [1, 2], 1, writeTxnMarkers),
  TxnOffsetCommit: api(28, 'TxnOffsetCommit', [0, 6], 3, txnOffsetCommit),
  DescribeProducers: api(61, 'DescribeProducers', [0, 0], 0, describeProducers),
  DescribeTransactions: api(65, 'DescribeTransactions', [0, 0], 0, describeTransactions),
  ListTransactions: api(66, 'ListTransactions', [0, 2], 0, listTransactions),

  DescribeAcls: api(29, 'DescribeAcls', [1, 3], 2, describeAcls),
  CreateAcls: api(30, 'CreateAcls', [1, 3], 2, createAcls),
  DeleteAcls: api(31, 'DeleteAcls', [1, 3], 2, deleteAcls),
  DescribeClientQuotas: api(48, 'DescribeClientQuotas', [0, 1], 1, describeClientQuotas),
  AlterClientQuotas: api(49, 'AlterClientQuotas', [0, 1], 1, alterClientQuotas),
  DescribeUserScramCredentials: api(
    50,
    'DescribeUserScramCredentials',
    [0, 0],
    0,
    describeUserScramCredentials,
  ),
  AlterUserScramCredentials: api(51, 'AlterUserScramCredentials', [0, 0], 0, alterUserScramCredentials),

  CreateTopics: api(19, 'CreateTopics', [2, 7], 5, createTopics),
  DeleteTopics: api(20, 'DeleteTopics', [1, 6], 4, deleteTopics),
  DeleteRecords: api(21, 'DeleteRecords', [0, 2], 2, deleteRecords),
  DescribeConfigs: api(32, 'DescribeConfigs', [1, 4], 4, describeConfigs),
  AlterConfigs: api(33, 'AlterConfigs', [0, 2], 2, alterConfigs),
  DescribeLogDirs: api(35, 'DescribeLogDirs', [1, 5], 2, describeLogDirs),
  CreatePartitions: api(37, 'CreatePartitions', [0, 3], 2, createPartitions),
  IncrementalAlterConfigs: api(44, 'IncrementalAlterConfigs', [0, 1], 1, incrementalAlterConfigs),
  ListPartitionReassignments: api(46, 'ListPartitionReassignments', [0, 0], 0, listPartitionReassignments),
  DescribeCluster: api(60, 'DescribeCluster', [0, 2], 0, describeCluster),
};

export type ApiName = keyof typeof APIS;

const BY_KEY = new Map<number, Api>(Object.values(APIS).map((each) => [each.key, each]));

export function apiByKey(key: number): Api | undefined {
  return BY_KEY.get(key);
}

export function hasVersion({ minVersion, maxVersion }: Api, version: number): boolean {
  return version >= minVersion && version <= maxVersion;
}
