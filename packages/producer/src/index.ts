export type { Acks } from '@tailrace/protocol';
export {
  type Compression,
  type Field,
  type HeaderInput,
  type HeadersInput,
  partitionOfKey,
} from '@tailrace/records';
export type {
  Partitioner,
  PartitionerInput,
  ProducerOptions,
  ProducerStreamOptions,
  WaitOptions,
} from './options.js';
export { Producer, type ProducerRecord, type TopicRecord } from './producer.js';
export type { Receipts } from './receipts.js';
export type { RecordWritable } from './record-stream.js';
export { type Receipt, SendError, SendManyError } from './send-error.js';
export type { SendCallback } from './send-results.js';
