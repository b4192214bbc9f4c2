export type { Header } from '@tailrace/records';
export * from './consumer.js';
export * from './errors.js';
export type { Committable } from './group/commits.js';
export type { GroupOptions } from './group/options.js';
export type { ConsumerBatch } from './loops/batches.js';
export type {
  BatchesOptions,
  CloseOptions,
  ConsumerCallOptions,
  ConsumerOptions,
  PartitionSelector,
  ReadOptions,
  SeekTarget,
  TopicChoice,
  TopicPartition,
} from './options.js';
export { DEAD_LETTER_HEADERS, type Death, deathOf } from './run/dead-letter-headers.js';
export { DeadLetterError, RunError } from './run/errors.js';
export type {
  ExactlyOnceContext,
  ExactlyOnceHandler,
  ExactlyOnceOptions,
  Handler,
  HandlerContext,
  RunOptions,
} from './run/options.js';
export { withTraceContext } from './trace-context.js';
