export type { Header } from '@tailrace/records';
export * from './consumer.js';
export * from './errors.js';
export type {
  BatchesOptions,
  ConsumerCallOptions,
  ConsumerOptions,
  PartitionSelector,
  SeekTarget,
  TopicChoice,
  TopicPartition,
} from './options.js';
export { DEAD_LETTER_HEADERS } from './run/dead-letter-headers.js';
