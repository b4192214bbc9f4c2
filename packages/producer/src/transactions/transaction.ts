import type { Field } from '@tailrace/records';
import type { GroupCommitRequest } from '@tailrace/rpc';
import type { SendManyOptions, WaitOptions } from '../options.js';
import type { Receipts } from '../receipts.js';
import type { ProducerRecord, TopicRecord } from '../record.js';
import type { Receipt } from '../send-error.js';
import type { SendCallback } from '../send-results.js';

/** A group member's progress, as a consumer gives it. It holds the member's claim to the partitions too. */
export interface GroupOffsets {
  readonly group: string;
  readonly request: GroupCommitRequest;
}

/**
 * What a transaction's body writes with. No call needs to be awaited: the commit waits for them all, and one that fails
 * aborts the transaction, whether or not its error is caught.
 */
export interface Transaction<K = Field, V = Field> {
  /** As the producer's own. The receipt says where the record is, not that it has committed. */
  send(record: TopicRecord<K, V>, options?: WaitOptions): Promise<Receipt>;
  send(record: TopicRecord<K, V>, callback: SendCallback): void;
  sendMany(
    topic: string,
    records: readonly ProducerRecord<K, V>[],
    options?: SendManyOptions,
  ): Promise<Receipts>;
  /** As the producer's own. It fails once the transaction cannot commit, which ends a loop of sends. */
  ready(options?: WaitOptions): Promise<void>;
  /** The group takes these offsets if, and when, the transaction commits. */
  commitOffsets(offsets: GroupOffsets): Promise<void>;
}

export type TransactionBody<K, V, Result> = (tx: Transaction<K, V>) => Result | PromiseLike<Result>;
