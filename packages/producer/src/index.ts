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
  SendManyOptions,
  TransactionOptions,
  WaitOptions,
} from './options.js';
export { Producer } from './producer.js';
export type { Receipts } from './receipts.js';
export type { ProducerRecord, TopicRecord } from './record.js';
export type { RecordWritable } from './record-stream.js';
export { type Receipt, SendError, SendManyError } from './send-error.js';
export type { SendCallback } from './send-results.js';
export type { GroupOffsets, Transaction, TransactionBody } from './transactions/transaction.js';
