import { checkOptions, checkValue, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, repeat, type Timer } from '@tailrace/platform';
import type { Field, RecordInput } from '@tailrace/records';
import type { RecordSerdes } from '@tailrace/serde';
import { encodeField } from './encode-field.js';
import {
  type ProducerOptions,
  type ProducerStreamOptions,
  producerSettings,
  signalOf,
  type WaitOptions,
} from './options.js';
import { type Outcome, Placements, worstFailure } from './outcome.js';
import { Receipts } from './receipts.js';
import { RecordStream, type RecordWritable } from './record-stream.js';
import { asTailraceError, type Receipt } from './send-error.js';
import { type SendCallback, SendResults } from './send-results.js';
import { Sender } from './sender.js';
import { TopicWriter } from './topic-writer.js';

/** A missing key is null, and a missing timestamp is the time of the call. */
export interface ProducerRecord<K = Field, V = Field> extends Omit<RecordInput, 'key' | 'value'> {
  readonly key?: K | null | undefined;
  /** Null is a tombstone. So is a missing value, except under a value serde, which refuses it. */
  readonly value?: V | null | undefined;
  /** Overrides the key's partition and the partitioner. */
  readonly partition?: number | undefined;
}

export interface TopicRecord<K = Field, V = Field> extends ProducerRecord<K, V> {
  readonly topic: string;
}

/** Counted for each record besides its content: taking a record is about as much work as copying this. */
const RECORD_OVERHEAD_BYTES = 512;
const PARTITION_RULE = is.integer(0);
const RECORDS_RULE = { expected: 'an array', accepts: Array.isArray };

/** Writes records to topics: in order for each partition, and exactly once through its own retries. */
export class Producer<K = Field, V = Field> implements AsyncDisposable {
  readonly #sender: Sender;
  readonly #serdes: RecordSerdes<K, V> | undefined;
  readonly #writers = new Map<string, TopicWriter>();
  readonly #results = new SendResults();
  #lastWriter: TopicWriter | undefined;
  #sweeper: Timer | undefined;
  #closed: TailraceError | undefined;

  /** Connects on first use. Throws `INVALID_ARGUMENT`. */
  constructor(options: ProducerOptions<K, V>) {
    this.#sender = new Sender(producerSettings(options));
    this.#serdes = options.serde;
    this.#sender.router.watchRoutes(() => {
      for (const writer of this.#writers.values()) writer.catchUp();
    });
  }

  /** Copies the record now, and resolves once it has been acknowledged. Fails with a `SendError`. */
  send(record: TopicRecord<K, V>, options?: WaitOptions): Promise<Receipt>;
  /** With a callback in place of the promise, which costs more than all the rest of a small record's way. */
  send(record: TopicRecord<K, V>, callback: SendCallback): void;
  send(record: TopicRecord<K, V>, options?: WaitOptions | SendCallback): Promise<Receipt> | undefined {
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
  sendMany(
    topic: string,
    records: readonly ProducerRecord<K, V>[],
    options?: WaitOptions,
  ): Promise<Receipts> {
    try {
      const signal = signalOf('sendMany', options);
      checkValue('The records of sendMany', records, RECORDS_RULE);
      const { length } = records;
      const placements = new Placements(length);
      for (let index = 0; index < length; index++) {
        placements.setNewest(index, this.#accept(topic, records[index] as ProducerRecord<K, V>));
      }
      return abortable(Receipts.of(placements), signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /**
   * A Writable of records, which goes at the broker's pace. It finishes once all of them are acknowledged, and the first
   * `SendError` destroys it. The producer stays open either way.
   */
  stream(options: ProducerStreamOptions & { readonly topic: string }): RecordWritable<ProducerRecord<K, V>>;
  stream(options?: ProducerStreamOptions): RecordWritable<TopicRecord<K, V>>;
  stream(options: ProducerStreamOptions = {}): RecordWritable<TopicRecord<K, V>> {
    checkOptions('stream', options, { topic: is.text, signal: is.signal });
    const { topic, signal } = options;
    const accept = (record: TopicRecord<K, V>) => this.#accept(topic ?? record?.topic, record);
    return new RecordStream({ sender: this.#sender, accept, ready: () => this.ready() }, signal);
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
    const failure = await sender.hurry(abortable(worstFailure([...outcomes, ...sender.refusals]), signal));
    await this.#results.caughtUp;
    if (failure) throw failure;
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
  #accept(topic: string, record: ProducerRecord<K, V>): Outcome {
    const sender = this.#sender;
    if (sender.turnBytes === 0) this.#beginTurn();
    sender.turnBytes += RECORD_OVERHEAD_BYTES;
    if (this.#closed !== undefined || sender.pool.isExhausted) return this.#refuse();
    try {
      if (typeof record !== 'object' || record === null) checkValue('A record', record, is.object);
      const fields = this.#serdes === undefined ? (record as ProducerRecord) : encode(record, this.#serdes);
      const { key = null, value = null, headers, timestamp = sender.recordClock.now(), partition } = fields;
      if (partition !== undefined) checkValue("A record's partition", partition, PARTITION_RULE);
      const last = this.#lastWriter;
      const writer = last !== undefined && last.name === topic ? last : this.#writerOf(topic);
      return writer.append(key, value, headers, timestamp, partition);
    } catch (error) {
      return sender.refuse(asTailraceError(error));
    }
  }

  #beginTurn(): void {
    this.#sender.wake();
    // Its next record looks the writer up again, which brings its routes up to date.
    this.#lastWriter = undefined;
  }

  #refuse(): Outcome {
    return this.#closed ? this.#sender.refuse(this.#closed) : this.#sender.refuseOverflow();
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

function encode<K, V>(record: ProducerRecord<K, V>, serdes: RecordSerdes<K, V>): ProducerRecord {
  const { headers, timestamp, partition } = record;
  const key = encodeField('key', record.key, serdes.key);
  return { key, value: encodeField('value', record.value, serdes.value), headers, timestamp, partition };
}
