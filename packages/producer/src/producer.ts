import { checkValue, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, repeat, type Timer } from '@tailrace/platform';
import type { RecordInput } from '@tailrace/records';
import { type ProducerOptions, producerSettings, signalOf, type WaitOptions } from './options.js';
import { type Outcome, Placements, worstFailure } from './outcome.js';
import { Receipts } from './receipts.js';
import { asTailraceError, type Receipt } from './send-error.js';
import { type SendCallback, SendResults } from './send-results.js';
import { Sender } from './sender.js';
import { TopicWriter } from './topic-writer.js';

/** A missing key or value is null, and a missing timestamp is the time of the call. */
export interface ProducerRecord extends RecordInput {
  /** Overrides the key's partition and the partitioner. */
  readonly partition?: number | undefined;
}

export interface TopicRecord extends ProducerRecord {
  readonly topic: string;
}

/** Counted for each record besides its content, so that empty and refused ones also end a turn. */
const RECORD_OVERHEAD_BYTES = 32;
const PARTITION_RULE = is.integer(0);
const RECORDS_RULE = { expected: 'an array', accepts: Array.isArray };

/** Writes records to topics: in order for each partition, and exactly once through its own retries. */
export class Producer implements AsyncDisposable {
  readonly #sender: Sender;
  readonly #writers = new Map<string, TopicWriter>();
  readonly #results = new SendResults();
  #lastWriter: TopicWriter | undefined;
  #sweeper: Timer | undefined;
  #closed: TailraceError | undefined;

  /** Connects on first use. Throws `INVALID_ARGUMENT`. */
  constructor(options: ProducerOptions) {
    this.#sender = new Sender(producerSettings(options));
    this.#sender.router.watchRoutes(() => {
      for (const writer of this.#writers.values()) writer.catchUp();
    });
  }

  /** Copies the record now, and resolves once it has been acknowledged. Fails with a `SendError`. */
  send(record: TopicRecord, options?: WaitOptions): Promise<Receipt>;
  /** With a callback in place of the promise, which costs more than all the rest of a small record's way. */
  send(record: TopicRecord, callback: SendCallback): void;
  send(record: TopicRecord, options?: WaitOptions | SendCallback): Promise<Receipt> | undefined {
    if (typeof options === 'function') {
      this.#results.callBack(this.#accept(record?.topic, record), options);
      return undefined;
    }
    try {
      const signal = signalOf('send', options);
      return abortable(this.#results.promise(this.#accept(record?.topic, record)), signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Like `send` for each record, with one promise for all. It is not atomic: a `SendManyError` has each outcome. */
  sendMany(topic: string, records: readonly ProducerRecord[], options?: WaitOptions): Promise<Receipts> {
    try {
      const signal = signalOf('sendMany', options);
      checkValue('The records of sendMany', records, RECORDS_RULE);
      const { length } = records;
      const placements = new Placements(length);
      for (let index = 0; index < length; index++) {
        placements.setNewest(index, this.#accept(topic, records[index] as ProducerRecord));
      }
      return abortable(Receipts.of(placements), signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Resolves when there is room for more records. A loop that awaits it goes at the broker's pace. */
  async ready(options?: WaitOptions): Promise<void> {
    const signal = signalOf('ready', options);
    const sender = this.#sender;
    if (sender.isTurnLong) await abortable(sender.turnEnd, signal);
    while (sender.pool.isFull) await abortable(sender.pool.room, signal);
    if (this.#closed) throw this.#closed;
  }

  /** Sends what is lingering and waits for every record that is outstanding now. Fails if any of them does. */
  async flush(options?: WaitOptions): Promise<void> {
    const signal = signalOf('flush', options);
    const sender = this.#sender;
    const outcomes = [...this.#writers.values()].flatMap((writer) => [...writer.outcomes()]);
    sender.flushCount++;
    sender.wake();
    try {
      const failure = await abortable(worstFailure([...outcomes, ...sender.refusals]), signal);
      await this.#results.caughtUp;
      if (failure) throw failure;
    } finally {
      sender.flushCount--;
    }
  }

  /** Flushes, then disconnects, whether or not the flush succeeded. An abort fails the records that are left. */
  async close(options?: WaitOptions): Promise<void> {
    this.#closed ??= new TailraceError('CLOSED', 'The producer has been closed.');
    try {
      await this.flush(options);
    } finally {
      this.#sweeper?.cancel();
      for (const writer of this.#writers.values()) writer.close(this.#closed);
      this.#sender.router.close();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** The record is the newest of the outcome that this returns. */
  #accept(topic: string, record: ProducerRecord): Outcome {
    const sender = this.#sender;
    const isFirstOfTurn = sender.turnBytes === 0;
    if (isFirstOfTurn) sender.wake();
    sender.turnBytes += RECORD_OVERHEAD_BYTES;
    if (this.#closed) return sender.refuse(this.#closed);
    if (sender.pool.isExhausted) return sender.refuseOverflow();
    try {
      if (typeof record !== 'object' || record === null) checkValue('A record', record, is.object);
      const { key = null, value = null, headers, timestamp = sender.recordClock.now(), partition } = record;
      if (partition !== undefined) checkValue("A record's partition", partition, PARTITION_RULE);
      const last = this.#lastWriter;
      const writer = last && last.name === topic && !isFirstOfTurn ? last : this.#writerOf(topic);
      return writer.append(key, value, headers, timestamp, partition);
    } catch (error) {
      return sender.refuse(asTailraceError(error));
    }
  }

  #writerOf(topic: string): TopicWriter {
    let writer = this.#writers.get(topic);
    if (!writer) {
      checkValue("A record's topic", topic, is.text);
      writer = new TopicWriter(this.#sender, topic);
      this.#writers.set(topic, writer);
      const { platform, deliveryTimeoutMs } = this.#sender.settings;
      this.#sweeper ??= repeat(platform.clock, Math.min(1000, deliveryTimeoutMs / 10), () => this.#sweep());
    }
    writer.catchUp();
    this.#lastWriter = writer;
    return writer;
  }

  #sweep(): void {
    const nowMs = this.#sender.settings.platform.clock.monotonic();
    this.#lastWriter = undefined;
    for (const writer of this.#writers.values()) {
      if (writer.isVacant) this.#writers.delete(writer.name);
      else writer.expire(nowMs);
    }
  }
}
