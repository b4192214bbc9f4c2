import {
  checkValue,
  is,
  leaderOf,
  RetryTimer,
  type RoutedTopic,
  routeOf,
  worthRetrying,
} from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { PRODUCE_ENTRY_OVERHEAD_BYTES } from '@tailrace/protocol';
import {
  BatchBuilder,
  type Field,
  type HeadersInput,
  MAX_BATCH_BYTES,
  partitionOfKey,
  RecordDraft,
} from '@tailrace/records';
import { Batch } from './batch.js';
import { reportRetry } from './events.js';
import { HeldRecords } from './held-records.js';
import type { Partitioner } from './options.js';
import type { Outcome } from './outcome.js';
import { PartitionQueue, type PartitionRoute } from './partition-queue.js';
import type { PlainRecord } from './record.js';
import { asTailraceError } from './send-error.js';
import type { Sender } from './sender.js';

/** More than a batch of one record takes besides that record's content. */
const MAX_FRAMING_BYTES = 128;
const ACKS_RULE = is.oneOf('all');

/** One topic: it gives each record a partition, and keeps the partitions' routes up to date. */
export class TopicWriter {
  readonly name: string;
  readonly #sender: Sender;
  readonly #draft = new RecordDraft();
  readonly #held: HeldRecords;
  readonly #stalled = new Set<PartitionQueue>();
  readonly #requestLimitBytes: number;
  /** While this is undefined there are no queues, and records are held. */
  #routes: RoutedTopic | undefined;
  #queues: PartitionQueue[] = [];
  /** The largest batch that both the topic and a request can take. */
  #maxBatchBytes: number;
  #stickyIndex = 0;
  readonly #lookUps: RetryTimer;
  #lookUpFailureCount = 0;
  /** What held records imply. A record can name a partition that was added since the last look-up. */
  #expectedPartitionCount = 1;
  #lookUpFailure: TailraceError | undefined;

  constructor(sender: Sender, name: string) {
    this.name = name;
    this.#sender = sender;
    this.#held = new HeldRecords(sender, name);
    this.#lookUps = new RetryTimer(sender.settings.platform, () => this.#lookUpAndResume());
    this.#requestLimitBytes = sender.settings.requestRoomBytes - PRODUCE_ENTRY_OVERHEAD_BYTES;
    this.#maxBatchBytes = Math.min(this.#requestLimitBytes, MAX_BATCH_BYTES);
  }

  /** Whether it has nothing worth keeping, as after a send to a mistyped name. */
  get isVacant(): boolean {
    return !this.#routes && this.#lookUps.isIdle;
  }

  /** Copies the record, as the newest of the outcome that it returns. Throws if it is refused. */
  append(
    key: Field,
    value: Field,
    headers: HeadersInput | undefined,
    timestamp: number,
    partition: number | undefined,
  ): Outcome {
    const draft = this.#draft;
    draft.load(key, value, headers, timestamp);
    if (draft.contentBytes + MAX_FRAMING_BYTES > this.#maxBatchBytes)
      this.#checkSize(BatchBuilder.sizeOfOne(draft));
    const sender = this.#sender;
    sender.turnBytes += draft.contentBytes;

    const queues = this.#queues;
    const isByKey = key !== null && partition === undefined && sender.settings.partitioner === undefined;
    if (!isByKey || queues.length === 0) return this.#placeOtherwise(key, value, headers, partition);
    return (queues[partitionOfKey(key, queues.length)] as PartitionQueue).append(draft);
  }

  /** Copies at least one record into a batch of their own, which is written only at this offset. Throws if refused. */
  appendAt(records: readonly PlainRecord[], expectedOffset: number): Outcome {
    checkValue('With expectedOffset, the Producer option acks', this.#sender.settings.acks, ACKS_RULE);
    const partition = this.#routes ? this.#onePartitionOf(records) : undefined;
    const queue = partition === undefined ? undefined : this.#queues[partition];
    const batch = this.#wholeBatch(records, queue ? partition : undefined);
    batch.expectedOffset = expectedOffset;
    if (queue) {
      queue.appendConditional(batch);
    } else {
      this.#seek(partition ?? records[0]?.partition);
      this.#held.addConditional(
        batch,
        records.map((record) => record.partition),
      );
    }
    return batch.outcome;
  }

  /** Takes up what the router has learned by itself. */
  catchUp(): void {
    const routes = this.#sender.router.cachedTopic(this.name);
    if (routes === this.#routes) return;
    if (routes) this.#adopt(routes);
    else this.#forget();
  }

  expire(nowMs: number): void {
    if (nowMs >= this.#held.deadlineMs)
      this.#held.failAll(this.#sender.overdue(this.name, this.#lookUpFailure));
    for (const queue of this.#queues) queue.expire(nowMs);
  }

  close(cause: TailraceError): void {
    this.#lookUps.close();
    this.#held.failAll(cause);
    for (const queue of this.#queues) queue.failAll(cause);
  }

  drop(cause: TailraceError): void {
    this.#held.failAll(cause);
    for (const queue of this.#queues) queue.drop(cause);
  }

  *outcomes(): Generator<Outcome> {
    yield* this.#held.outcomes;
    for (const queue of this.#queues) yield* queue.outcomes();
  }

  /** The record is in the draft. */
  #placeOtherwise(
    key: Field,
    value: Field,
    headers: HeadersInput | undefined,
    partition: number | undefined,
  ): Outcome {
    const draft = this.#draft;
    if (!this.#routes) return this.#hold(draft, partition);
    if (key === null && this.#routes.isCompacted) throw this.#keyless();
    if (partition !== undefined)
      return this.#queues[partition]?.append(draft) ?? this.#hold(draft, partition);
    const { partitioner } = this.#sender.settings;
    if (!partitioner) return this.#appendSticky(draft);
    // The partitioner may itself send, which loads the draft with another record.
    const { timestamp } = draft;
    return this.append(key, value, headers, timestamp, this.#ask(partitioner, key, value));
  }

  #onePartitionOf(records: readonly PlainRecord[]): number {
    const [partition, other] = new Set(records.map((record) => this.#definitePartitionOf(record)));
    if (other === undefined) return partition as number;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `Records that share an expectedOffset must share a partition, but these go to ${partition} and ${other} of ${this.name}.`,
    );
  }

  #definitePartitionOf({ key, value, partition }: PlainRecord): number {
    if (key === null && this.#routes?.isCompacted) throw this.#keyless();
    if (partition !== undefined) return partition;
    const { length } = this.#queues;
    const { partitioner } = this.#sender.settings;
    if (partitioner) return this.#ask(partitioner, key, value);
    if (key !== null) return partitionOfKey(key, length);
    if (length === 1) return 0;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `With expectedOffset it needs a partition or a key, since ${this.name} has ${length} partitions.`,
    );
  }

  #wholeBatch(records: readonly PlainRecord[], partition: number | undefined): Batch {
    const draft = this.#draft;
    const sender = this.#sender;
    let batch: Batch | undefined;
    try {
      for (const { key, value, headers, timestamp } of records) {
        draft.load(key, value, headers, timestamp);
        sender.turnBytes += draft.contentBytes;
        this.#checkSize(BatchBuilder.sizeOfOne(draft));
        if (batch) batch.tryAppend(draft, Infinity);
        else batch = new Batch(sender.pool, sender.newOutcome(this.name, partition), draft);
        this.#checkSize(
          batch.sizeBytes,
          'Records that share an expectedOffset must fit one batch, but take at least',
        );
      }
      return batch as Batch;
    } catch (error) {
      batch?.release();
      throw error;
    }
  }

  #ask(partitioner: Partitioner, key: Field, value: Field): number {
    const partitionCount = this.#queues.length;
    const partition = partitioner({
      topic: this.name,
      key: bytesOf(key),
      value: bytesOf(value),
      partitionCount,
    });
    if (Number.isInteger(partition) && partition >= 0 && partition < partitionCount) return partition;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `The partitioner returned ${String(partition)}, but the partitions of ${this.name} are 0 to ${partitionCount - 1}.`,
    );
  }

  /** Records without a key fill one batch, then move on to the next partition that is able to take them. */
  #appendSticky(draft: RecordDraft): Outcome {
    return this.#queues[this.#stickyIndex]?.tryAppend(draft) ?? this.#nextSticky().append(draft);
  }

  #nextSticky(): PartitionQueue {
    const queues = this.#queues;
    for (let left = queues.length; left >= 0; left--) {
      this.#stickyIndex = (this.#stickyIndex + 1) % queues.length;
      if (queues[this.#stickyIndex]?.isHealthy) break;
    }
    return queues[this.#stickyIndex] as PartitionQueue;
  }

  /** The broker would refuse the record's whole batch. */
  #keyless(): TailraceError {
    return new TailraceError(
      'INVALID_ARGUMENT',
      `It has no key, and ${this.name} is compacted (cleanup.policy). Give every record a key.`,
    );
  }

  #checkSize(sizeBytes: number, subject = 'It is too large:'): void {
    if (sizeBytes <= this.#maxBatchBytes) return;
    const limits: string[] = [];
    const topicLimitBytes = this.#routes?.maxMessageBytes ?? MAX_BATCH_BYTES;
    if (sizeBytes > topicLimitBytes) {
      const bound = this.#routes ? '' : 'at most ';
      limits.push(`the max.message.bytes of topic ${this.name} (${bound}${topicLimitBytes})`);
    }
    if (sizeBytes > this.#requestLimitBytes) {
      limits.push(`what fits the producer's maxRequestBytes (${this.#sender.settings.maxRequestBytes})`);
    }
    throw new TailraceError(
      'RECORD_TOO_LARGE',
      `${subject} ${sizeBytes} bytes as a batch, which is more than ${limits.join(' and ')}. ` +
        'Raise the limit or send less.',
    );
  }

  #hold(draft: RecordDraft, partition: number | undefined): Outcome {
    this.#seek(partition);
    return this.#held.add(draft, partition);
  }

  /** For a record that is about to be held. */
  #seek(partition: number | undefined): void {
    if (this.#held.deadlineMs === Infinity) this.#lookUps.request(0);
    this.#expectedPartitionCount = Math.max(this.#expectedPartitionCount, (partition ?? 0) + 1);
  }

  readonly #onStall = (queue: PartitionQueue): void => {
    this.#stalled.add(queue);
    this.#lookUps.request(queue.failureCount);
    if (queue === this.#queues[this.#stickyIndex]) this.#nextSticky();
  };

  async #lookUpAndResume(): Promise<void> {
    if (this.#stalled.size === 0 && this.#held.deadlineMs === Infinity) return;
    await this.#lookUp();
    if (this.#held.deadlineMs < Infinity) this.#lookUps.request(this.#lookUpFailureCount);
    // Without new routes the old ones get another try: a leader can be up while metadata is not to be had.
    const stalled = [...this.#stalled];
    this.#stalled.clear();
    for (const queue of stalled) queue.resume();
  }

  async #lookUp(): Promise<void> {
    const expectedCount = this.#expectedPartitionCount;
    try {
      await this.#sender.router.refreshTopic(this.name, expectedCount);
      this.#lookUpFailure = undefined;
      this.#lookUpFailureCount = 0;
      this.catchUp();
      this.#placeHeld(expectedCount);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#lookUpFailure = error;
      this.#lookUpFailureCount++;
      if (hasCode(error, 'UNKNOWN_TOPIC')) this.#forget();
      if (worthRetrying(error)) {
        reportRetry(this.#sender.settings, { topic: this.name }, error);
        return;
      }
      this.#held.failAll(error);
      for (const queue of this.#stalled) queue.failAll(error);
    }
  }

  #adopt(routes: RoutedTopic): void {
    if (routes.id !== this.#routes?.id) {
      this.#forget();
      const { random } = this.#sender.settings.platform;
      this.#stickyIndex = Math.floor(random.fraction() * routes.partitions.length);
    }
    this.#routes = routes;
    this.#maxBatchBytes = Math.min(this.#requestLimitBytes, routes.maxMessageBytes);
    for (const partition of routes.partitions.keys()) {
      const route = this.#routeTo(routes, partition);
      const queue = this.#queues[partition];
      if (queue) queue.reroute(route);
      else
        this.#queues.push(
          new PartitionQueue(this.#sender, { topic: this.name, partition }, route, this.#onStall),
        );
    }
    this.#placeHeld(0);
  }

  /** A record for a partition that the routes lack is refused if it is below `soughtCount`, or else held again. */
  #placeHeld(soughtCount: number): void {
    const routes = this.#routes;
    if (!routes) return;
    this.#expectedPartitionCount = 1;
    this.#held.moveAll((records, expectedOffset) => {
      const { key, value, headers, timestamp, partition } = records[0] as PlainRecord;
      try {
        if (partition !== undefined && partition < soughtCount) routeOf(routes, partition);
        if (expectedOffset !== undefined) return this.appendAt(records, expectedOffset);
        return this.append(key, value, headers, timestamp, partition);
      } catch (error) {
        return this.#sender.refuse(asTailraceError(error));
      }
    });
  }

  #routeTo(routes: RoutedTopic, partition: number): PartitionRoute {
    let lanes: PartitionRoute['lanes'];
    try {
      lanes = this.#sender.lanesTo(leaderOf(routes, partition).leader);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      lanes = error;
    }
    const { leaderEpoch, brokerId } = routeOf(routes, partition);
    return {
      topicId: routes.id,
      leaderEpoch,
      brokerId,
      lanes,
      batchLimitBytes: Math.min(this.#sender.settings.batchBytes, this.#maxBatchBytes),
    };
  }

  /** The topic that the queues were for is gone. Later records go to whichever topic has the name then. */
  #forget(): void {
    if (!this.#routes) return;
    const gone = new TailraceError('UNKNOWN_TOPIC', `Topic ${this.name} has been deleted.`);
    for (const queue of this.#queues) queue.failAll(gone);
    if (this.#queues.some((queue) => queue.isInTransaction)) this.#sender.transaction?.fail(gone);
    this.#queues = [];
    this.#routes = undefined;
    this.#maxBatchBytes = Math.min(this.#requestLimitBytes, MAX_BATCH_BYTES);
    // If the news was wrong, new queues under the old id would repeat sequences, and be taken for retries.
    this.#sender.producerId.current = undefined;
  }
}

function bytesOf(field: Field): Buffer | null {
  if (field === null) return null;
  return typeof field === 'string'
    ? Buffer.from(field)
    : Buffer.from(field.buffer, field.byteOffset, field.length);
}
