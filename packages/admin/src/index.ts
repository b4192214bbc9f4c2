export type { Acl, Quota, UserDescription } from './access-descriptions.js';
export type {
  AclFilter,
  AclListOptions,
  AclOperation,
  AclResourceType,
  AclSpec,
  QuotaChange,
  QuotaSubject,
  UserChanges,
  UserSpec,
} from './access-options.js';
export { Admin } from './admin.js';
export type { ClusterChange } from './changes.js';
export type {
  BrokerDescription,
  BrokerState,
  ClusterDescription,
  Election,
  PartitionSample,
  Recovery,
  Removal,
} from './cluster-descriptions.js';
export type {
  OffsetsDescription,
  PartitionDescription,
  PartitionState,
  TopicDescription,
  TopicSummary,
} from './descriptions.js';
export type {
  GroupDescription,
  GroupPartition,
  GroupReset,
  GroupSummary,
  MemberDescription,
  OffsetChange,
  StuckRecord,
} from './group-descriptions.js';
export type { Replay, ReplayCounts, ReplayOptions, ReplaySpec, ResetSpec } from './group-options.js';
export { IncompleteListError, partialList } from './incomplete-list.js';
export type { Move } from './moves.js';
export type {
  AdminCallOptions,
  AdminOptions,
  MoveProgress,
  MoveWaitOptions,
  PartitionName,
  TopicChanges,
  TopicSpec,
} from './options.js';
export type {
  OpenTransaction,
  TransactionDescription,
  TransactionSummary,
} from './transaction-descriptions.js';
