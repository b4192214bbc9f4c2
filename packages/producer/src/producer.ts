import { checkOptions, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Field } from '@tailrace/records';
import { Intake } from './intake.js';
import {
  type ProducerOptions,
  type ProducerStreamOptions,
  producerSettings,
  type SendManyOptions,
  signalOf,
  type TransactionOptions,
  type WaitOptions,
} from './options.js';
import type { Receipts } from './receipts.js';
import type { ProducerRecord, TopicRecord } from './record.js';
import { RecordStream, type RecordWritable } from './record-stream.js';
import type { Receipt } from './send-error.js';
import type { SendCallback } from './send-results.js';
import { Sender } from './sender.js';
import type { TransactionBody } from './transactions/transaction.js';
import { Transactor } from './transactions/transactor.js';

/** Writes records to topics: in order for each partition, and exactly once through its own retries. */
export class Producer<K = Field, V = Field> implements AsyncDisposable {
  readonly #sender: Sender;
  /** For sends outside transactions. Those inside have an intake of their own. */
  readonly #intake: Intake<K, V>;
  readonly #transactor: Transactor<K, V> | undefined;
  #closed: TailraceError | undefined;

  /** Connects on first use. Throws `INVALID_ARGUMENT`. */
  constructor(options: ProducerOptions<K, V>) {
    const settings = producerSettings(options);
    this.#sender = new Sender(settings);
    this.#intake = new Intake(this.#sender, options.serde);
    if (settings.transactionalId === undefined) return;
    this.#transactor = new Transactor(settings, settings.transactionalId, options.serde);
    this.#intake.bar = new TailraceError(
      'INVALID_TRANSACTION_STATE',
      'A producer with a transactionalId writes only in transactions: producer.transaction((tx) => tx.send(…)).',
    );
  }

  /** Copies the record now, and resolves once it has been acknowledged. Fails with a `SendError`. */
  send(record: TopicRecord<K, V>, options?: WaitOptions): Promise<Receipt>;
  /** With a callback in place of the promise, which costs more than all the rest of a small record's way. */
  send(record: TopicRecord<K, V>, callback: SendCallback): void;
  send(record: TopicRecord<K, V>, options?: WaitOptions | SendCallback): Promise<Receipt> | undefined {
    return this.#intake.send(record, options);
  }

  /**
   * Like `send` for each record, with one promise for all. It is not atomic, except with `expectedOffset`: a
   * `SendManyError` has each outcome.
   */
  sendMany(
    topic: string,
    records: readonly ProducerRecord<K, V>[],
    options?: SendManyOptions,
  ): Promise<Receipts> {
    return this.#intake.sendMany(topic, records, options);
  }

  /**
   * Runs `body` in a transaction, after those that were asked for earlier, and resolves with its value once that has
   * committed. It aborts if the body throws or any send fails. Every rejection but `COMMIT_UNKNOWN` means that it
   * certainly did not commit. After `PRODUCER_FENCED`, this producer can commit nothing more.
   */
  transaction<Result>(body: TransactionBody<K, V, Result>, options?: TransactionOptions): Promise<Result> {
    if (this.#transactor) return this.#transactor.run(body, options);
    const message = 'Transactions need a producer that was made with the option transactionalId.';
    return Promise.reject(new TailraceError('INVALID_ARGUMENT', message));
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
    const accept = (record: TopicRecord<K, V>) => this.#intake.accept(topic ?? record?.topic, record);
    return new RecordStream({ sender: this.#sender, accept, ready: () => this.ready() }, signal);
  }

  /** Resolves when there is room for more records. A loop that awaits it goes at the broker's pace. */
  ready(options?: WaitOptions): Promise<void> {
    return this.#intake.ready(options);
  }

  /** Sends what is lingering and waits for every record that is outstanding now. Fails if any of them does. */
  async flush(options?: WaitOptions): Promise<void> {
    const signal = signalOf('flush', options);
    const intakes = this.#transactor?.intakes ?? [this.#intake];
    const failure = (await Promise.all(intakes.map((intake) => intake.flush(signal)))).find(Boolean);
    if (failure) throw failure;
  }

  /**
   * Flushes, or waits for the transactions that were asked for, and then disconnects, whether or not they succeeded.
   * An abort fails what is left.
   */
  async close(options?: WaitOptions): Promise<void> {
    this.#closed ??= new TailraceError('CLOSED', 'The producer has been closed.');
    this.#intake.bar = this.#closed;
    try {
      await (this.#transactor ? this.#transactor.close(this.#closed, options) : this.flush(options));
    } finally {
      this.#intake.close(this.#closed);
      this.#sender.router.close();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
