import { checkValue, currentTracing, is, type Tracing } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, repeat, type Timer } from '@tailrace/platform';
import type { HeadersInput } from '@tailrace/records';
import { encodeField, type RecordSerdes } from '@tailrace/serde';
import { checkSendManyOptions, type SendManyOptions, signalOf, type WaitOptions } from './options.js';
import { type Outcome, Placements, worstFailure } from './outcome.js';
import { Receipts } from './receipts.js';
import type { PlainRecord, ProducerRecord, TopicRecord } from './record.js';
import { asTailraceError, type Receipt, type SendError } from './send-error.js';
import { type SendCallback, SendResults } from './send-results.js';
import type { Sender } from './sender.js';
import { TopicWriter } from './topic-writer.js';

/** Counted for each record besides its content: taking a record is about as much work as copying this. */
const RECORD_OVERHEAD_BYTES = 512;
const INDEX_RULE = is.integer(0);
const RECORDS_RULE = { expected: 'an array', accepts: Array.isArray };

/** Checks and encodes the application's records, and gives them to their topics' writers. */
export class Intake<K, V> {
  /** While this is set, every record is refused with it. */
  bar: TailraceError | undefined;

  readonly #sender: Sender;
  readonly #serdes: RecordSerdes<K, V> | undefined;
  readonly #writers = new Map<string, TopicWriter>();
  readonly #results = new SendResults();
  #lastWriter: TopicWriter | undefined;
  /** Looked for once a turn, so that records pay nothing for it. */
  #tracing: Tracing | undefined;
  #sweeper: Timer | undefined;

  constructor(sender: Sender, serdes: RecordSerdes<K, V> | undefined) {
    this.#sender = sender;
    this.#serdes = serdes;
    sender.router.watchRoutes(() => {
      for (const writer of this.#writers.values()) writer.catchUp();
    });
  }

  /** Resolves once every result that is known has been given to its caller. */
  get caughtUp(): Promise<void> | undefined {
    return this.#results.caughtUp;
  }

  send(record: TopicRecord<K, V>, options?: WaitOptions | SendCallback): Promise<Receipt> | undefined {
    if (typeof options === 'function') {
      const outcome = this.accept(record?.topic, record);
      this.#results.callBack(outcome, this.#tracing === undefined ? options : this.#tracing.bind(options));
      return undefined;
    }
    try {
      const signal = signalOf('send', options);
      return abortable(this.#results.promise(this.accept(record?.topic, record)), signal);
    } catch (error) {
      return this.#refuseCall(error);
    }
  }

  /** As `send` without options, for a caller who hears of a failure in another way too. */
  sendQuietly(record: TopicRecord<K, V>): Promise<Receipt> {
    const result = this.#results.promise(this.accept(record?.topic, record));
    this.#results.excuse(result);
    return result;
  }

  sendMany(
    topic: string,
    records: readonly ProducerRecord<K, V>[],
    options?: SendManyOptions,
  ): Promise<Receipts> {
    try {
      const { signal, partition, expectedOffset } = checkSendManyOptions(options);
      checkValue('The records of sendMany', records, RECORDS_RULE);
      const placements =
        expectedOffset === undefined
          ? this.#acceptEach(topic, records, partition)
          : this.#acceptTogether(topic, records, partition, expectedOffset);
      return abortable(Receipts.of(placements), signal);
    } catch (error) {
      return this.#refuseCall(error);
    }
  }

  /** The record is the newest of the outcome that this returns. */
  accept(topic: string, record: ProducerRecord<K, V>, defaultPartition?: number): Outcome {
    const sender = this.#sender;
    if (sender.turnBytes === 0) this.#beginTurn();
    sender.turnBytes += RECORD_OVERHEAD_BYTES;
    if (this.bar !== undefined || sender.pool.isExhausted) return this.#refuse();
    try {
      if (typeof record !== 'object' || record === null) checkValue('A record', record, is.object);
      if (record.expectedOffset !== undefined) return this.#acceptAlone(topic, record, defaultPartition);
      const fields = this.#serdes === undefined ? (record as ProducerRecord) : encode(record, this.#serdes);
      const { key = null, value = null, headers, timestamp = sender.recordClock.now() } = fields;
      const { partition = defaultPartition } = fields;
      if (partition !== undefined) checkValue("A record's partition", partition, INDEX_RULE);
      const last = this.#lastWriter;
      const writer = last !== undefined && last.name === topic ? last : this.#writerOf(topic);
      return writer.append(key, value, this.#traced(headers), timestamp, partition);
    } catch (error) {
      return sender.refuse(asTailraceError(error));
    }
  }

  async ready(options: WaitOptions | undefined): Promise<void> {
    const signal = signalOf('ready', options);
    const sender = this.#sender;
    if (sender.isTurnLong) await abortable(sender.turnEnd, signal);
    while (sender.pool.isFull) await abortable(sender.pool.room, signal);
    if (this.bar) throw this.bar;
  }

  /** Sends what is lingering, waits for every record that is outstanding now, and gives the worst failure. */
  async flush(signal?: AbortSignal): Promise<SendError | undefined> {
    const sender = this.#sender;
    const outcomes = [...this.#writers.values()].flatMap((writer) => [...writer.outcomes()]);
    const failure = await sender.hurry(abortable(worstFailure([...outcomes, ...sender.refusals]), signal));
    await this.caughtUp;
    return failure;
  }

  /** Fails every undelivered record, and wants no news of the requests that are under way. */
  drop(cause: TailraceError): void {
    for (const writer of this.#writers.values()) writer.drop(cause);
    this.#sender.forgetRequests();
  }

  close(cause: TailraceError): void {
    this.#sweeper?.cancel();
    for (const writer of this.#writers.values()) writer.close(cause);
  }

  #acceptEach(topic: string, records: readonly ProducerRecord<K, V>[], partition?: number): Placements {
    const { length } = records;
    const placements = new Placements(length);
    for (let index = 0; index < length; index++) {
      placements.setNewest(index, this.accept(topic, records[index] as ProducerRecord<K, V>, partition));
    }
    return placements;
  }

  #acceptAlone(topic: string, record: ProducerRecord<K, V>, partition: number | undefined): Outcome {
    const { expectedOffset } = record;
    checkValue("A record's expectedOffset", expectedOffset, INDEX_RULE);
    return this.#writerOf(topic).appendAt([this.#plain(record, partition)], expectedOffset as number);
  }

  #acceptTogether(
    topic: string,
    records: readonly ProducerRecord<K, V>[],
    partition: number | undefined,
    expectedOffset: number,
  ): Placements {
    const { length } = records;
    if (length === 0) {
      throw new TailraceError('INVALID_ARGUMENT', 'With expectedOffset, sendMany needs at least one record.');
    }
    const sender = this.#sender;
    if (sender.turnBytes === 0) this.#beginTurn();
    sender.turnBytes += length * RECORD_OVERHEAD_BYTES;
    if (this.bar !== undefined || sender.pool.isExhausted) return Placements.all(length, this.#refuse());
    try {
      const plain = Array.from(records, (record) => {
        checkValue('A record', record, is.object);
        if (record.expectedOffset === undefined) return this.#plain(record, partition);
        throw new TailraceError('INVALID_ARGUMENT', 'Both sendMany and a record have an expectedOffset.');
      });
      return Placements.all(length, this.#writerOf(topic).appendAt(plain, expectedOffset));
    } catch (error) {
      return Placements.all(length, sender.refuse(asTailraceError(error)));
    }
  }

  /** What `accept` does for other records without making an object. */
  #plain(record: ProducerRecord<K, V>, defaultPartition: number | undefined): PlainRecord {
    const fields = this.#serdes === undefined ? (record as ProducerRecord) : encode(record, this.#serdes);
    const { key = null, value = null, headers, timestamp = this.#sender.recordClock.now() } = fields;
    const { partition = defaultPartition } = fields;
    if (partition !== undefined) checkValue("A record's partition", partition, INDEX_RULE);
    return { key, value, headers: this.#traced(headers), timestamp, partition };
  }

  #traced(headers: HeadersInput | undefined): HeadersInput | undefined {
    return this.#tracing === undefined ? headers : this.#tracing.inject(headers);
  }

  #beginTurn(): void {
    this.#sender.wake();
    this.#tracing = this.#sender.settings.traceContext ? currentTracing() : undefined;
    // Its next record looks the writer up again, which brings its routes up to date.
    this.#lastWriter = undefined;
  }

  #refuse(): Outcome {
    return this.bar ? this.#sender.refuse(this.bar) : this.#sender.refuseOverflow();
  }

  #refuseCall(error: unknown): Promise<never> {
    this.#sender.transaction?.fail(error);
    return Promise.reject(error);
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
