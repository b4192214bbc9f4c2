export { Admin } from './admin.js';
export type {
  BrokerDescription,
  ClusterDescription,
  PartitionDescription,
  TopicDescription,
  TopicSummary,
} from './descriptions.js';
export type { AdminCallOptions, AdminOptions, TopicChanges, TopicSpec } from './options.js';
