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
