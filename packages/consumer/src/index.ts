export type { Header } from '@tailrace/records';
export * from './consumer.js';
export * from './errors.js';
export type {
  BatchesOptions,
  ConsumerOptions,
  PartitionSelector,
  SeekTarget,
  TopicChoice,
  TopicPartition,
  WaitOptions,
} from './options.js';
